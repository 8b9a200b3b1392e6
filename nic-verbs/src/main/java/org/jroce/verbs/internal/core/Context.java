package org.jroce.verbs.internal.core;

import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jroce.core.address.Gid;
import org.jroce.transport.engine.Engine;

/** One application's use of a device: an {@code ibv_context}. Every other object uses one, directly or through a PD. */
public final class Context extends VerbsObject {
    public final Engine engine;
    public final int pathMtuBytes;

    final Supplier<List<Gid>> gids;
    final Function<Gid, AutoCloseable> joinGroup;

    /**
     * @param pathMtuBytes the largest that the port carries
     * @param gids the port's present addresses
     * @param joinGroup has the port take a multicast group's frames, until the result is closed
     */
    public Context(Engine engine, int pathMtuBytes, Supplier<List<Gid>> gids, Function<Gid, AutoCloseable> joinGroup) {
        super("device");
        this.engine = engine;
        this.pathMtuBytes = pathMtuBytes;
        this.gids = gids;
        this.joinGroup = joinGroup;
    }
}
