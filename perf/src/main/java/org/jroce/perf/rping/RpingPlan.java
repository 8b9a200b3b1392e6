package org.jroce.perf.rping;

import java.net.InetAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What the command line asks of {@code rping}.
 *
 * @param address the server's; for a server, the one to serve on, or null for all
 * @param source the client's own address; null to choose
 * @param count how many pings; 0 for no end
 */
public record RpingPlan(
        @Nullable InetAddress address,
        @Nullable InetAddress source,
        int port,
        int messageBytes,
        long count,
        boolean validate,
        boolean verbose,
        boolean persistent,
        Duration peerTimeout) {
    /** As in rping: the smallest size that holds the longest "rdma-ping-N: " prefix. */
    public static final int MIN_MESSAGE_BYTES = 26;

    public static final int MAX_MESSAGE_BYTES = 65_535;
}
