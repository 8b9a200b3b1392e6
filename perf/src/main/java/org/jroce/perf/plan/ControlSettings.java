package org.jroce.perf.plan;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The settings of the control connection, which carries the handshake.
 *
 * @param server the host to connect to; null to be the server
 * @param stayUp whether a server waits for another client after each
 * @param peerTimeout how long a silent peer is waited for
 * @param version the perftest version to announce; null to choose
 */
public record ControlSettings(
        @Nullable String server,
        int port,
        boolean stayUp,
        Duration peerTimeout,
        @Nullable String version,
        Block parameterBlock) {
    /** Whether to exchange the parameter block of newer perftests. */
    public enum Block {
        /** As the versions call for. */
        AUTO,
        ON,
        /** In the form of a build without mlx5's extensions. */
        SHORT,
        OFF
    }

    public boolean isClient() {
        return server != null;
    }
}
