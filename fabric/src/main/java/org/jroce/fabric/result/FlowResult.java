package org.jroce.fabric.result;

import org.jspecify.annotations.Nullable;

/**
 * One flow.
 *
 * @param bytes payload delivered over the whole run, each byte once
 * @param completionUs from its start until its last message completed; null if that has not happened
 */
public record FlowResult(
        String name,
        String tenant,
        String from,
        String to,
        int priority,
        double goodputGbps,
        long bytes,
        @Nullable Double completionUs,
        @Nullable MessageLatency latency,
        long cnps,
        long retransmittedPackets,
        long timeouts,
        @Nullable String failure) {}
