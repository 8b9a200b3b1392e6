package org.jroce.core.wire;

import java.nio.ByteOrder;
import org.agrona.concurrent.UnsafeBuffer;

/** The Ethernet, IP and UDP headers that the packets of a {@link GsoBatch} share. */
final class GsoHeaders {
    static final int MAX_LENGTH = Ethernet.LENGTH + Ethernet.VLAN_TAG_LENGTH + Ipv6.LENGTH + Udp.LENGTH;

    private final Ethernet ethernet = new Ethernet();
    private final Ipv4 ipv4 = new Ipv4();
    private final Ipv4 otherIpv4 = new Ipv4();
    private final Ipv6 ipv6 = new Ipv6();
    private final Udp udp = new Udp();
    private UnsafeBuffer memory = new UnsafeBuffer();
    private int start;
    private int networkOffset;
    private int length;
    private boolean isIpv4;

    /** Returns whether the frame that starts here is RoCEv2. Only RoCEv2 can be batched. */
    boolean locate(UnsafeBuffer memory, int start) {
        ethernet.wrap(memory, start);
        Framing framing = Framing.ofEtherType(ethernet.type());
        if (framing == null || !framing.hasUdp()) {
            return false;
        }
        this.memory = memory;
        this.start = start;
        this.networkOffset = ethernet.length();
        this.length = networkOffset + framing.length();
        this.isIpv4 = framing == Framing.ROCE_V2_IPV4;
        ipv4.wrap(memory, start + networkOffset);
        ipv6.wrap(memory, start + networkOffset);
        udp.wrap(memory, start + length - Udp.LENGTH);
        return true;
    }

    /** Whether the frame that starts here, with these headers, has jroce's extension. */
    boolean isExtended(int frameStart) {
        return (memory.getByte(frameStart + length) & 0xFF) == Jeth.BTH_OPCODE;
    }

    int length() {
        return length;
    }

    /** Whether another frame is for the same QP, with the headers that segmentation gives the segment at this index. */
    boolean matchSegment(int other, int index) {
        int ip = networkOffset;
        // All but the lengths, the IP ID and the checksums. The words overlap, so that they fit every framing.
        long difference = word(other, 0) | word(other, 8) | word(other, ip + (isIpv4 ? 2 : 4) - Long.BYTES);
        if (isIpv4) {
            otherIpv4.wrap(memory, other + ip);
            difference |= halfWord(other, ip + 6) | word(other, ip + 12);
            difference |= otherIpv4.id() ^ ((ipv4.id() + index) & 0xFFFF);
        } else {
            for (int at = ip + 6; at < ip + Ipv6.LENGTH; at += Long.BYTES) {
                difference |= word(other, Math.min(at, ip + Ipv6.LENGTH - Long.BYTES));
            }
        }
        // The ports, and the QP number, since a receiver's filter sees only the first packet's.
        return (difference | halfWord(other, length - Udp.LENGTH) | halfWord(other, length + Bth.CONGESTION)) == 0;
    }

    /** Sets the lengths of the whole batch. The kernel expects the UDP checksum to hold the pseudo-header's sum. */
    void describeBatch(int frameLength) {
        setLengths(frameLength);
        int addresses = start + networkOffset + (isIpv4 ? 12 : 8);
        int sum = Udp.PROTOCOL + udp.datagramLength();
        for (int word = addresses; word < start + length - Udp.LENGTH; word += Short.BYTES) {
            sum += memory.getShort(word, ByteOrder.BIG_ENDIAN) & 0xFFFF;
        }
        sum = (sum & 0xFFFF) + (sum >>> 16);
        udp.checksum(sum + (sum >>> 16));
    }

    /** Sets the lengths of a single packet, and adds the step to the IP ID. */
    void describePacket(int frameLength, int idStep) {
        if (isIpv4) {
            ipv4.id(ipv4.id() + idStep);
        }
        setLengths(frameLength);
        udp.checksum(0);
    }

    private void setLengths(int frameLength) {
        udp.datagramLength(frameLength - length + Udp.LENGTH);
        if (isIpv4) {
            ipv4.totalLength(frameLength - networkOffset);
            ipv4.updateChecksum();
        } else {
            ipv6.payloadLength(frameLength - length + Udp.LENGTH);
        }
    }

    /** The bits in which another frame differs from this one, in eight bytes. */
    private long word(int other, int at) {
        return memory.getLong(start + at) ^ memory.getLong(other + at);
    }

    private int halfWord(int other, int at) {
        return memory.getInt(start + at) ^ memory.getInt(other + at);
    }
}
