package org.jroce.core.wire;

import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import org.agrona.concurrent.UnsafeBuffer;
import org.jroce.core.address.Gid;

/**
 * A RoCE packet, seen in place inside a frame. One instance serves packet after packet.
 *
 * <pre>
 * Ethernet | IP | UDP | BTH | (JETH) | extension headers | payload | pad | ICRC
 * </pre>
 *
 * <p>{@link #parse} checks every length once. After it succeeds no accessor throws for a header that the opcode has,
 * however little sense the fields make.
 */
public final class Packet {
    /** What {@link #parse} found. */
    public enum Shape {
        ROCE,
        NOT_ROCE,
        /** The frame ends before its headers say that it does. */
        TRUNCATED,
        /** Its lengths contradict each other or its opcode. */
        MALFORMED
    }

    private final Ethernet ethernet = new Ethernet();
    private final Ipv4 ipv4 = new Ipv4();
    private final Ipv6 ipv6 = new Ipv6();
    private final Udp udp = new Udp();
    private final Bth bth = new Bth();
    private final Reth reth = new Reth();
    private final Aeth aeth = new Aeth();
    private final AtomicEth atomicEth = new AtomicEth();
    private final Deth deth = new Deth();
    private final Feth feth = new Feth();
    private final Jeth jeth = new Jeth();
    private final SackEth sackEth = new SackEth();

    private Frame frame = Frame.of(new byte[0]);
    private Framing framing = Framing.ROCE_V2_IPV4;
    private Opcode opcode = Opcode.UNKNOWN;
    private int networkOffset;
    private int bthOffset;
    private int jethLength;
    private int payloadLength;
    private int icrcOffset;
    private boolean isPayloadPlaced;

    public Shape parse(Frame frame) {
        if (frame.storedLength() < Ethernet.LENGTH + Ethernet.VLAN_TAG_LENGTH) {
            return Shape.TRUNCATED;
        }
        ethernet.wrap(frame.bytes(), 0);
        Framing found = Framing.ofEtherType(ethernet.type());
        if (found == null) {
            return Shape.NOT_ROCE;
        }
        locateHeaders(frame, found, ethernet.length());
        if (frame.storedLength() < bthOffset) {
            return Shape.TRUNCATED;
        }
        return isRoce() ? parseTransport() : Shape.NOT_ROCE;
    }

    private boolean isRoce() {
        return switch (framing) {
            case ROCE_V2_IPV4 -> ipv4.isPlainUdp() && udp.destinationPort() == Udp.ROCE_PORT;
            case ROCE_V2_IPV6 -> ipv6.carries(Udp.PROTOCOL) && udp.destinationPort() == Udp.ROCE_PORT;
            case ROCE_V1 -> ipv6.carries(Ipv6.NEXT_HEADER_BTH);
        };
    }

    private Shape parseTransport() {
        // The end comes from the IP length, since Ethernet pads short frames after the ICRC.
        int end = networkOffset + (isIpv4() ? ipv4.totalLength() : Ipv6.LENGTH + ipv6.payloadLength());
        int transportLength = end - bthOffset;
        if (end > frame.wireLength()) {
            return Shape.TRUNCATED;
        }
        if (transportLength < Bth.LENGTH + Icrc.LENGTH
                || transportLength % 4 != 0
                || (framing.hasUdp() && udp.datagramLength() != Udp.LENGTH + transportLength)) {
            return Shape.MALFORMED;
        }
        if (frame.storedLength() < bthOffset + Bth.LENGTH) {
            return Shape.TRUNCATED;
        }
        opcode = Opcode.of(bth.opcode());
        if (opcode == Opcode.UNKNOWN && startsJeth(Math.min(end, frame.storedLength()))) {
            opcode = jeth().opcode();
            jethLength = jeth().length();
        }
        icrcOffset = end - Icrc.LENGTH;
        payloadLength = icrcOffset - bth.padCount() - payloadOffset();
        if (payloadLength < 0) {
            return Shape.MALFORMED;
        }
        return frame.storedLength() < payloadOffset() ? Shape.TRUNCATED : Shape.ROCE;
    }

    private boolean startsJeth(int end) {
        return end >= bthOffset + Bth.LENGTH + Jeth.FIXED_LENGTH && jeth().isPresent();
    }

    /**
     * Starts a packet in an empty frame: the envelope, the lengths, the BTH and the pad. The caller fills in the
     * extension headers and the payload, and {@link #seal} finishes it.
     */
    public Packet layOut(Frame frame, Envelope envelope, Opcode opcode, int destinationQp, int psn, int payloadLength) {
        UnsafeBuffer bytes = frame.bytes();
        envelope.copyTo(bytes);
        ethernet.wrap(bytes, 0);
        locateHeaders(frame, envelope.framing(), envelope.networkOffset());
        int padCount = -payloadLength & 3;
        this.opcode = opcode;
        this.payloadLength = payloadLength;
        setLengths(padCount);
        bth.write(opcode, padCount, destinationQp, psn);
        if (opcode.has(Extension.CNP_RESERVED)) {
            bytes.setMemory(offsetOf(Extension.CNP_RESERVED), Extension.CNP_RESERVED.length(), (byte) 0);
        }
        // Zeroes the pad. What spills over is room for the ICRC, which comes later.
        bytes.putInt(icrcOffset - padCount, 0);
        return this;
    }

    private void setLengths(int padCount) {
        icrcOffset = payloadOffset() + payloadLength + padCount;
        int end = icrcOffset + Icrc.LENGTH;
        frame.length(end);
        if (isIpv4()) {
            ipv4.totalLength(end - networkOffset);
        } else {
            ipv6.payloadLength(end - networkOffset - Ipv6.LENGTH);
        }
        if (framing.hasUdp()) {
            udp.datagramLength(Udp.LENGTH + end - bthOffset);
        }
    }

    /** Puts an empty JETH into a packet that is not yet sealed. A simulated packet has no payload to move. */
    public Jeth extend(int hopRecords, boolean movesPayload) {
        int start = bthOffset + Bth.LENGTH;
        int end = movesPayload ? icrcOffset : payloadOffset();
        jethLength = Jeth.lengthWith(hopRecords);
        frame.bytes().putBytes(start + jethLength, frame.bytes(), start, end - start);
        setLengths(bth.padCount());
        bth.opcode(Jeth.BTH_OPCODE);
        jeth().write(opcode, hopRecords);
        return jeth;
    }

    /** Cuts the payload off a packet with a JETH, as a switch does whose queue is full. */
    public void trim(Icrc icrc) {
        payloadLength = 0;
        bth.padCount(0);
        jeth().setTrimmed();
        setLengths(0);
        seal(isIpv4() ? ipv4.id() : 0, icrc);
    }

    /** Sets the IP ID without the checksums, for a link on which no byte can be corrupted. */
    public void number(int ipId) {
        if (isIpv4()) {
            ipv4.id(ipId);
        }
    }

    /** Fills in what depends on all the rest. The ICRC covers the IPv4 ID, so the ID comes first. */
    public void seal(int ipId, Icrc icrc) {
        if (isIpv4()) {
            ipv4.id(ipId);
            ipv4.updateChecksum();
        }
        frame.bytes().putInt(icrcOffset, icrc.compute(this), LITTLE_ENDIAN);
    }

    private void locateHeaders(Frame frame, Framing framing, int networkOffset) {
        this.frame = frame;
        this.framing = framing;
        this.networkOffset = networkOffset;
        this.bthOffset = networkOffset + framing.length();
        this.jethLength = 0;
        this.isPayloadPlaced = false;
        ipv4.wrap(frame.bytes(), networkOffset);
        ipv6.wrap(frame.bytes(), networkOffset);
        udp.wrap(frame.bytes(), bthOffset - Udp.LENGTH);
        bth.wrap(frame.bytes(), bthOffset);
    }

    /** Returns a packet with its own copy of the frame, which stays valid when this one moves on. */
    public Packet copy() {
        Packet copy = new Packet();
        copy.parse(Frame.of(frame.toBytes()));
        return copy;
    }

    public Frame frame() {
        return frame;
    }

    public Framing framing() {
        return framing;
    }

    public boolean isIpv4() {
        return framing == Framing.ROCE_V2_IPV4;
    }

    /** False when a capture or a small buffer kept only the start of the frame. */
    public boolean isWhole() {
        return icrcOffset + Icrc.LENGTH <= frame.storedLength();
    }

    public Ethernet ethernet() {
        return ethernet;
    }

    public Ipv4 ipv4() {
        return ipv4;
    }

    public Ipv6 ipv6() {
        return ipv6;
    }

    public Udp udp() {
        return udp;
    }

    public Bth bth() {
        return bth;
    }

    public Opcode opcode() {
        return opcode;
    }

    public int psn() {
        return bth.psn();
    }

    /** Whether it has a JETH. {@link #opcode} is then the standard one that the JETH holds. */
    public boolean isExtended() {
        return jethLength > 0;
    }

    public Jeth jeth() {
        return jeth.at(frame.bytes(), bthOffset + Bth.LENGTH);
    }

    /** Whether its payload may reach memory before that of the packets ahead of it. */
    public boolean isSelective() {
        return isExtended() && jeth().has(Jeth.SELECTIVE);
    }

    /** Whether it came early and its payload was stored then. The frame no longer has that payload. */
    public boolean isPayloadPlaced() {
        return isPayloadPlaced;
    }

    public void isPayloadPlaced(boolean isPlaced) {
        isPayloadPlaced = isPlaced;
    }

    public SackEth sackEth() {
        sackEth.wrap(frame.bytes(), offsetOf(Extension.SACK_ETH));
        return sackEth;
    }

    public Reth reth() {
        reth.wrap(frame.bytes(), offsetOf(Extension.RETH));
        return reth;
    }

    public Aeth aeth() {
        aeth.wrap(frame.bytes(), offsetOf(Extension.AETH));
        return aeth;
    }

    public AtomicEth atomicEth() {
        atomicEth.wrap(frame.bytes(), offsetOf(Extension.ATOMIC_ETH));
        return atomicEth;
    }

    public Deth deth() {
        deth.wrap(frame.bytes(), offsetOf(Extension.DETH));
        return deth;
    }

    public Feth feth() {
        feth.wrap(frame.bytes(), offsetOf(Extension.FETH));
        return feth;
    }

    /** All that the XRCETH carries. */
    public int srqNumber() {
        return frame.bytes().getInt(offsetOf(Extension.XRCETH), BIG_ENDIAN) & Bth.MAX_QPN;
    }

    public void srqNumber(int number) {
        frame.bytes().putInt(offsetOf(Extension.XRCETH), number, BIG_ENDIAN);
    }

    /** All that the IETH carries. */
    public int keyToInvalidate() {
        return frame.bytes().getInt(offsetOf(Extension.IETH), BIG_ENDIAN);
    }

    public void keyToInvalidate(int rkey) {
        frame.bytes().putInt(offsetOf(Extension.IETH), rkey, BIG_ENDIAN);
    }

    /** What the word held before an atomic: all that its AtomicAckETH carries. */
    public long originalValue() {
        return frame.bytes().getLong(offsetOf(Extension.ATOMIC_ACK_ETH), BIG_ENDIAN);
    }

    public void originalValue(long value) {
        frame.bytes().putLong(offsetOf(Extension.ATOMIC_ACK_ETH), value, BIG_ENDIAN);
    }

    /** Does nothing for RoCEv1, which has no UDP header. */
    public void udpSourcePort(int port) {
        if (framing.hasUdp()) {
            udp.write(port);
        }
    }

    public int immediate() {
        return frame.bytes().getInt(offsetOf(Extension.IMMEDIATE), BIG_ENDIAN);
    }

    public void immediate(int value) {
        frame.bytes().putInt(offsetOf(Extension.IMMEDIATE), value, BIG_ENDIAN);
    }

    public int payloadOffset() {
        return bthOffset + jethLength + opcode.headersLength();
    }

    public int payloadLength() {
        return payloadLength;
    }

    public byte[] copyOfPayload() {
        byte[] payload = new byte[payloadLength];
        frame.bytes().getBytes(payloadOffset(), payload);
        return payload;
    }

    /** The ICRC that the packet carries. Unlike every other field, it travels least significant byte first. */
    public int icrc() {
        return frame.bytes().getInt(icrcOffset, LITTLE_ENDIAN);
    }

    public Gid source() {
        return isIpv4() ? Gid.ofIpv4(ipv4.source()) : ipv6.source();
    }

    public Gid destination() {
        return isIpv4() ? Gid.ofIpv4(ipv4.destination()) : ipv6.destination();
    }

    /** Whether this came from the far end of a route to its near end. */
    public boolean arrivedBy(Route route) {
        if (framing != route.framing() || ethernet.vlanId() != route.vlanId()) {
            return false;
        }
        return isIpv4()
                ? ipv4.source() == route.remoteGid().ipv4()
                        && ipv4.destination() == route.localGid().ipv4()
                : ipv6.isBetween(route.remoteGid(), route.localGid());
    }

    /** Returns the route for a reply, whose next hop is the packet's source MAC address. */
    public Route routeBack() {
        Vlan vlan = ethernet.isTagged() ? new Vlan(ethernet.vlanId(), ethernet.vlanPriority()) : null;
        return Route.roceV2(ethernet.destination(), ethernet.source(), destination(), source())
                .framedAs(framing, 0, vlan);
    }

    public boolean isAddressedTo(Gid gid) {
        return isIpv4() ? gid.isIpv4() && ipv4.destination() == gid.ipv4() : ipv6.isFor(gid);
    }

    /** Copies the IP header or GRH, with zeros before it if it is the shorter. */
    public void copyNetworkHeaderToEndOf(UnsafeBuffer area) {
        int length = framing.networkHeaderLength();
        area.setMemory(0, area.capacity() - length, (byte) 0);
        area.putBytes(area.capacity() - length, frame.bytes(), networkOffset, length);
    }

    public int trafficClass() {
        return isIpv4() ? ipv4.trafficClass() : ipv6.trafficClass();
    }

    /** RoCEv1 is not IP, so no switch marks it. */
    public boolean isCongestionMarked() {
        return framing.hasUdp() && TrafficClass.ecn(trafficClass()) == TrafficClass.CE;
    }

    /** Sets CE as a switch does: only on an ECN-capable packet. The ICRC stays valid, since it masks these bits. */
    public void markCongestion() {
        if (!framing.hasUdp() || TrafficClass.ecn(trafficClass()) == TrafficClass.NOT_ECT) {
            return;
        }
        int marked = trafficClass() | TrafficClass.CE;
        if (isIpv4()) {
            ipv4.trafficClass(marked);
            ipv4.updateChecksum();
        } else {
            ipv6.trafficClass(marked);
        }
    }

    int networkOffset() {
        return networkOffset;
    }

    public int bthOffset() {
        return bthOffset;
    }

    int icrcOffset() {
        return icrcOffset;
    }

    int offsetOf(Extension extension) {
        if (!opcode.has(extension)) {
            throw new IllegalStateException(opcode + " has no " + extension);
        }
        return bthOffset + jethLength + opcode.offsetOf(extension);
    }

    /** A debugger may call it at any time, even in the middle of {@link #parse}, so it moves no flyweight. */
    @Override
    public String toString() {
        if (bthOffset == 0 || frame.bytes().capacity() < payloadOffset()) {
            return "no Packet";
        }
        return PacketText.of(this);
    }
}
