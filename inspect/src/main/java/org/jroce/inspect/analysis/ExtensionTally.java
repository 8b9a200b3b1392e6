package org.jroce.inspect.analysis;

import java.util.HashSet;
import java.util.Set;
import org.jroce.core.wire.Jeth;
import org.jroce.core.wire.Packet;
import org.jspecify.annotations.Nullable;

/** Adds up one connection's {@link ExtensionResult}. */
final class ExtensionTally {
    long feedbackPackets;
    long reorderedPackets;
    long trimmedPackets;
    long resentAcks;
    long uncapturedPackets;
    long missingPackets;

    private final Set<Integer> requestPorts = new HashSet<>();
    private final Set<Integer> responsePorts = new HashSet<>();
    private boolean isSelective;
    private long numberedPackets;
    private int hops;
    private long maxQueueBytes;

    void onNumbered(Packet packet, int joined) {
        numberedPackets += joined;
        isSelective |= packet.isSelective();
        if (packet.framing().hasUdp()) {
            (packet.opcode().operation().isResponse() ? responsePorts : requestPorts)
                    .add(packet.udp().sourcePort());
        }
        addHops(packet.jeth());
    }

    /** A capture at the sender sees the hop records only when feedback brings them back. */
    void addHops(Jeth jeth) {
        for (int hop = 0; hop < jeth.filledHops(); hop++) {
            hops = Math.max(hops, jeth.hopsPassed());
            maxQueueBytes = Math.max(maxQueueBytes, jeth.hop(hop).queueBytes());
        }
    }

    /** Null for a standard connection. */
    @Nullable
    ExtensionResult result() {
        return numberedPackets + feedbackPackets == 0
                ? null
                : new ExtensionResult(
                        isSelective,
                        numberedPackets,
                        feedbackPackets,
                        Math.max(requestPorts.size(), responsePorts.size()),
                        reorderedPackets,
                        trimmedPackets,
                        resentAcks,
                        uncapturedPackets,
                        missingPackets,
                        hops == 0 ? null : hops,
                        hops == 0 ? null : maxQueueBytes);
    }
}
