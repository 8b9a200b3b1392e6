package org.jroce.transport.engine;

import org.jroce.transport.cm.CmHost;
import org.jspecify.annotations.Nullable;

/**
 * How an engine is driven. It is fixed when the engine is built.
 *
 * @param postsDuringPass whether another thread or process may post while a pass runs
 * @param repliesBeforeAcks whether a pass sends before it receives, so that the application can answer a message before
 *     the ACK for that message leaves
 * @param hasPostRing false if only the engine's own thread posts, by calling {@link Engine#post}
 * @param cmHost null for an engine without a connection manager, and so without QP 1
 * @param externalPosts null unless other processes use the engine
 */
public record EngineMode(
        boolean postsDuringPass,
        boolean repliesBeforeAcks,
        boolean hasPostRing,
        @Nullable CmHost cmHost,
        @Nullable ExternalPosts externalPosts) {
    /** One thread posts and runs the engine, and connects its QPs without RDMA CM. */
    public static final EngineMode PLAIN = new EngineMode(false, false, true, null, null);

    /** The same without a ring, because thousands of rings would push all else out of the processor's cache. */
    public static final EngineMode SIMULATED = new EngineMode(false, false, false, null, null);
}
