package org.jroce.core.wire;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.zip.CRC32;
import org.agrona.BitUtil;

/**
 * The invariant CRC: Ethernet's CRC-32 over the packet from the IP header to the pad, with ones in place of every field
 * that a switch or router may change. It therefore survives routing and ECN marks, but not NAT. Not thread-safe.
 */
public final class Icrc {
    public static final int LENGTH = 4;

    /** The CRC begins with ones in place of InfiniBand's local route header, which RoCE does not have. */
    private static final int LRH_LENGTH = 8;

    private static final long[] IPV4_MASK = variantFields(Framing.ROCE_V2_IPV4);
    private static final long[] IPV6_MASK = variantFields(Framing.ROCE_V2_IPV6);
    private static final long[] GRH_MASK = variantFields(Framing.ROCE_V1);
    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

    /** Copying this much is cheaper than a second call of the CRC. */
    private static final int SHORT_PACKET_BYTES = 128;

    private final CRC32 crc = new CRC32();
    private final byte[] masked = new byte[LRH_LENGTH + SHORT_PACKET_BYTES];

    public Icrc() {
        Arrays.fill(masked, 0, LRH_LENGTH, (byte) 0xFF);
    }

    public int compute(Packet packet) {
        long[] mask = switch (packet.framing()) {
            case ROCE_V2_IPV4 -> IPV4_MASK;
            case ROCE_V2_IPV6 -> IPV6_MASK;
            case ROCE_V1 -> GRH_MASK;
        };
        int start = packet.networkOffset();
        int length = packet.icrcOffset() - start;
        int copiedBytes = length <= SHORT_PACKET_BYTES && !packet.isExtended()
                ? length
                : packet.framing().length() + Bth.LENGTH;
        packet.frame().bytes().getBytes(start, masked, LRH_LENGTH, copiedBytes);
        for (int i = 0; i < mask.length; i++) {
            int at = LRH_LENGTH + i * Long.BYTES;
            WORD.set(masked, at, (long) WORD.get(masked, at) | mask[i]);
        }
        crc.reset();
        crc.update(masked, 0, LRH_LENGTH + copiedBytes);
        if (packet.isExtended()) {
            // Switches write the hop records, so they are left out.
            int jethOffset = start + copiedBytes;
            packet.frame().feed(crc, jethOffset, jethOffset + Jeth.FIXED_LENGTH);
            packet.frame().feed(crc, jethOffset + packet.jeth().length(), packet.icrcOffset());
        } else if (copiedBytes < length) {
            packet.frame().feed(crc, start + copiedBytes, packet.icrcOffset());
        }
        return (int) crc.getValue();
    }

    /** Soft-RoCE in Linux 6.12 gives a FLUSH this wrong ICRC, which covers the transport headers a second time. */
    public int computeWithHeadersTwice(Packet packet) {
        compute(packet);
        packet.frame().feed(crc, packet.networkOffset() + packet.framing().length(), packet.icrcOffset());
        return (int) crc.getValue();
    }

    public boolean isValid(Packet packet) {
        return compute(packet) == packet.icrc();
    }

    /** A mask over the headers up to the end of the BTH, with ones where the fields vary in flight. */
    private static long[] variantFields(Framing framing) {
        ByteBuffer mask = ByteBuffer.allocate(BitUtil.align(framing.length() + Bth.LENGTH, Long.BYTES));
        byte ones = (byte) 0xFF;
        if (framing == Framing.ROCE_V2_IPV4) {
            mask.put(Ipv4.TRAFFIC_CLASS, ones).put(Ipv4.TTL, ones).putShort(Ipv4.CHECKSUM, ones);
        } else {
            int trafficClassAndFlowLabel = 0x0FFF_FFFF;
            mask.putInt(0, trafficClassAndFlowLabel).put(Ipv6.HOP_LIMIT, ones);
        }
        if (framing.hasUdp()) {
            mask.putShort(framing.networkHeaderLength() + Udp.CHECKSUM, ones);
        }
        mask.put(framing.length() + Bth.CONGESTION, ones);
        long[] words = new long[mask.capacity() / Long.BYTES];
        mask.order(ByteOrder.nativeOrder()).asLongBuffer().get(words);
        return words;
    }
}
