package org.jroce.inspect.analysis;

import java.util.ArrayList;
import java.util.List;
import org.jroce.core.wire.Bth;
import org.jroce.core.wire.Extension;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.PathMtu;
import org.jroce.core.wire.Psn;

/** How many PSNs a packet stands for. That depends on the path MTU, which a capture shows only gradually. */
final class Segmentation {
    private static final int MAX_SKIPS = 256;
    private static final int MAX_BATCH_PACKETS = 128;

    private final List<Skip> skips = new ArrayList<>(0);
    private int leastMtuBytes = PathMtu.MIN_BYTES;
    private int mostMtuBytes = PathMtu.MAX_BYTES;

    /** A READ, and the request after it. */
    record Skip(long read, long readBytes, long next, long frame, long timeNs) {}

    /** Narrows down the path MTU, and returns the number of packets: more than one for a truncated GSO batch. */
    int onPacket(Packet packet) {
        Opcode opcode = packet.opcode();
        int bytes = packet.payloadLength();
        if (opcode.position().endsMessage()) {
            // A snap length that suits standard packets cuts off a RETH that lies behind hop records.
            long ownBytes = opcode.operation() == Operation.WRITE
                            && opcode.has(Extension.RETH)
                            && !(packet.isExtended() && packet.reth().dmaLength() == 0)
                    ? Math.min(packet.reth().dmaLength(), mostMtuBytes)
                    : mostMtuBytes;
            if (bytes > ownBytes && !packet.isWhole()) {
                return packetsIn(packet, (int) ownBytes);
            }
            while (leastMtuBytes < Math.min(bytes, mostMtuBytes)) {
                leastMtuBytes *= 2;
            }
            return 1;
        }
        for (int mtu = PathMtu.MAX_BYTES; mtu >= PathMtu.MIN_BYTES; mtu /= 2) {
            if (bytes == mtu || (!packet.isWhole() && leastMtuBytes < mostMtuBytes && isBatchOf(packet, mtu))) {
                leastMtuBytes = mtu;
                mostMtuBytes = mtu;
                break;
            }
        }
        return packet.isWhole() ? 1 : packetsIn(packet, mostMtuBytes);
    }

    /** All segments of a GSO batch are as long as the first, except that the last may be shorter. */
    private static boolean isBatchOf(Packet packet, int mtuBytes) {
        int rest = packet.payloadLength() - mtuBytes;
        int segmentBytes = overheadBytes(packet) + mtuBytes;
        return rest > 0 && (rest % segmentBytes == 0 || rest % segmentBytes == leastOverheadBytes(packet) + mtuBytes);
    }

    private static int packetsIn(Packet batch, int payloadBytes) {
        int segmentBytes = overheadBytes(batch) + (payloadBytes + 3 & ~3);
        int packets = (batch.payloadLength() + overheadBytes(batch) + segmentBytes - 1) / segmentBytes;
        return Math.max(1, Math.min(MAX_BATCH_PACKETS, packets));
    }

    private static int overheadBytes(Packet packet) {
        return packet.payloadOffset() - packet.bthOffset() + Icrc.LENGTH;
    }

    /** That of a packet in the middle of the same message. */
    private static int leastOverheadBytes(Packet packet) {
        return Bth.LENGTH + (packet.isExtended() ? packet.jeth().length() : 0) + Icrc.LENGTH;
    }

    /** Returns the payload of a GSO batch, without the headers of the packets after the first. */
    static long payloadBytes(Packet packet, int packets) {
        int between = packet.opcode().position().endsMessage() ? overheadBytes(packet) : leastOverheadBytes(packet);
        return Math.max(0, packet.payloadLength() - (packets - 1L) * between);
    }

    long fewestPsns(long readBytes) {
        return psns(readBytes, mostMtuBytes);
    }

    long mostPsns(long readBytes) {
        return psns(readBytes, leastMtuBytes);
    }

    private static long psns(long readBytes, int mtuBytes) {
        return Math.max(1, Math.min(Psn.MAX / 2, (readBytes + mtuBytes - 1) / mtuBytes));
    }

    /** Keeps a skip until the MTU is known. Only then can we tell whether a request is missing after the READ. */
    void defer(Skip skip) {
        if (skips.size() < MAX_SKIPS) {
            skips.add(skip);
        }
    }

    /** Reports the gaps that lay behind those READs whose number of PSNs is now known. */
    void judgeSkips(ObservedStream requests) {
        for (int i = 0; i < skips.size(); i++) {
            Skip skip = skips.get(i);
            long psns = mostPsns(skip.readBytes);
            if (psns == fewestPsns(skip.readBytes)) {
                skips.remove(i--);
                if (skip.next > skip.read + psns) {
                    requests.addEarlierGap(skip.read + psns, skip.next, skip.frame, skip.timeNs);
                }
            }
        }
    }
}
