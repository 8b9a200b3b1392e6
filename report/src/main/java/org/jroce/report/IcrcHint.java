package org.jroce.report;

import static java.nio.ByteOrder.BIG_ENDIAN;

import java.util.Optional;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.jroce.core.wire.GsoBatch;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Packet;

/** Tries the usual mistakes on a packet whose ICRC is bad. */
public final class IcrcHint {
    private static final int IP_ID = 4;
    private static final int LRH_BYTES = 8;
    private static final int BTH_VARIANT_BYTE = 4;

    private IcrcHint() {}

    /** Completes "it has a bad ICRC: ...". */
    public static String of(Packet packet) {
        Icrc icrc = new Icrc();
        int right = icrc.compute(packet);
        int carried = packet.icrc();
        if (carried == 0 || carried == -1) {
            return "it was never filled in, as when a NIC that adds it is captured on its own host";
        }
        if (carried == Integer.reverseBytes(right)) {
            return "its bytes are in the wrong order, since the least significant must come first";
        }
        if (carried == ~right || carried == Integer.reverseBytes(~right)) {
            return "the CRC's final inversion is missing";
        }
        if (Integer.bitCount(carried ^ right) == 1) {
            return "one bit of the ICRC itself is flipped";
        }
        if (carried == icrc.computeWithHeadersTwice(packet)) {
            return "it covers the transport headers twice, as Soft-RoCE's does on a FLUSH";
        }
        int unmasked = unmaskedCrc(packet, LRH_BYTES);
        Packet maskedBth = packet.copy();
        maskedBth.frame().bytes().putByte(packet.bthOffset() + BTH_VARIANT_BYTE, (byte) 0xFF);
        if (carried == unmasked || carried == unmaskedCrc(maskedBth, LRH_BYTES)) {
            return "it takes the TTL, the traffic class and the checksums as they are, and not as ones";
        }
        // A CRC is linear, so leaving the start out changes it by the same bits with or without the mask.
        if (carried == (right ^ unmasked ^ unmaskedCrc(packet, 0))) {
            return "it does not begin with the eight bytes of ones that stand for InfiniBand's local route header";
        }
        if (packet.isIpv4() && !packet.ipv4().hasValidChecksum()) {
            return "the IP checksum is wrong too, so the header was changed on the way";
        }
        return (packet.isIpv4() ? otherIpId(packet, icrc) : Optional.<String>empty())
                .orElse("the packet was changed after it was computed, by corruption or"
                        + " NAT, or the wrong fields were masked");
    }

    private static int unmaskedCrc(Packet packet, int leadingOnes) {
        CRC32 crc = new CRC32();
        IntStream.range(0, leadingOnes).forEach(i -> crc.update(0xFF));
        int start = packet.ethernet().length();
        int end = packet.payloadOffset() + packet.payloadLength() + packet.bth().padCount();
        crc.update(packet.frame().toBytes(), start, end - start);
        return (int) crc.getValue();
    }

    private static Optional<String> otherIpId(Packet packet, Icrc icrc) {
        Packet copy = packet.copy();
        int id = packet.ipv4().id();
        return IntStream.concat(
                        IntStream.of(0),
                        IntStream.rangeClosed(1, GsoBatch.MAX_PACKETS).map(step -> (id - step) & 0xFFFF))
                .filter(other -> {
                    copy.frame().bytes().putShort(copy.ethernet().length() + IP_ID, (short) other, BIG_ENDIAN);
                    return icrc.isValid(copy);
                })
                .mapToObj(other -> "it is right for IP ID " + other + ", not " + id
                        + ", so the ID was set after it, as a UDP socket or segmentation offload does")
                .findFirst();
    }
}
