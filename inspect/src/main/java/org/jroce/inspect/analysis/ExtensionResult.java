package org.jroce.inspect.analysis;

import org.jspecify.annotations.Nullable;

/**
 * What one connection did with jroce's extension. The components are keys of the JSON.
 *
 * @param numberedPackets its requests and responses that have a JETH
 * @param sourcePorts how many UDP source ports they came from, in the direction that used more
 * @param reorderedPackets first sendings that came after a packet that was sent later
 * @param resentAcks ACKs and NAKs, which are not among the connection's resent packets
 * @param uncapturedPackets sequence numbers that never come, although feedback says that they arrived
 * @param missingPackets sequence numbers that never come, and of which no feedback tells
 * @param hops the most switches that a packet had passed; null, like the next, without hop records
 * @param maxQueueBytes the longest queue in a hop record
 */
public record ExtensionResult(
        boolean selectiveRepeat,
        long numberedPackets,
        long feedbackPackets,
        int sourcePorts,
        long reorderedPackets,
        long trimmedPackets,
        long resentAcks,
        long uncapturedPackets,
        long missingPackets,
        @Nullable Integer hops,
        @Nullable Long maxQueueBytes) {}
