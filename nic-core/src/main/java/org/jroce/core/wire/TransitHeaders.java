package org.jroce.core.wire;

/** What a switch reads and changes in a frame of any kind. The ICRC masks exactly the fields that it may change. */
public final class TransitHeaders {
    private static final int TCP = 6;
    private static final long GOLDEN_RATIO = 0x9E37_79B9_7F4A_7C15L;

    private final Ethernet ethernet = new Ethernet();
    private final Ipv4 ipv4 = new Ipv4();
    private final Ipv6 ipv6 = new Ipv6();
    private final Udp ports = new Udp();
    private final Jeth jeth = new Jeth();
    private int portsOffset;
    private boolean isIpv4;
    private boolean isIpv6;
    private boolean hasPorts;

    /** The frame must hold an Ethernet header with a tag. IPv4 with options passes as if it were not IP. */
    public TransitHeaders locate(Frame frame) {
        ethernet.wrap(frame.bytes(), 0);
        int offset = ethernet.length();
        int leftBytes = frame.storedLength() - offset;
        ipv4.wrap(frame.bytes(), offset);
        ipv6.wrap(frame.bytes(), offset);
        isIpv4 = ethernet.type() == Ethernet.TYPE_IPV4 && leftBytes >= Ipv4.LENGTH && !ipv4.hasOptions();
        isIpv6 = ethernet.type() == Ethernet.TYPE_IPV6 && leftBytes >= Ipv6.LENGTH;
        int ipBytes = isIpv4 ? Ipv4.LENGTH : Ipv6.LENGTH;
        portsOffset = offset + ipBytes;
        ports.wrap(frame.bytes(), portsOffset);
        hasPorts = leftBytes >= ipBytes + Udp.LENGTH && (carries(Udp.PROTOCOL) || carries(TCP));
        return this;
    }

    public Ethernet ethernet() {
        return ethernet;
    }

    /** 0 if it is not IP. */
    public int trafficClass() {
        return isIpv4 ? ipv4.trafficClass() : isIpv6 ? ipv6.trafficClass() : 0;
    }

    /** 0 if it is not IPv4. */
    public int ipv4Destination() {
        return isIpv4 ? ipv4.destination() : 0;
    }

    /** The same for all frames with the same addresses, protocol and ports. Only IPv4's addresses count. */
    public long fiveTupleHash() {
        return hash(
                isIpv4 ? ipv4.source() : 0,
                isIpv4 ? ipv4.destination() : 0,
                carries(TCP) ? TCP : 0,
                hasPorts ? ports.sourcePort() << 16 | ports.destinationPort() : 0);
    }

    /** What {@link #fiveTupleHash} gives for the RoCE packets between two IPv4 addresses. */
    public static long fiveTupleHashOfRoce(int source, int destination, int udpSourcePort) {
        return hash(source, destination, 0, udpSourcePort << 16 | Udp.ROCE_PORT);
    }

    private static long hash(int source, int destination, int protocol, int bothPorts) {
        long hash = ((long) source << Integer.SIZE) + destination;
        hash = (hash ^ hash >>> 29) * GOLDEN_RATIO + protocol;
        return (hash ^ hash >>> 29) * GOLDEN_RATIO + bothPorts;
    }

    /**
     * Where the frame that was located has a whole JETH, or 0 if it has none. A frame with a UDP checksum counts as
     * having none, since a change would spoil that.
     */
    public int jethOffset(Frame frame) {
        int offset = portsOffset + Udp.LENGTH + Bth.LENGTH;
        boolean isThere = offset + Jeth.FIXED_LENGTH <= frame.storedLength()
                && jeth.at(frame.bytes(), offset).isPresent()
                && offset + jeth.length() <= frame.storedLength()
                && carries(Udp.PROTOCOL)
                && ports.destinationPort() == Udp.ROCE_PORT
                && ports.checksum() == 0;
        return isThere ? offset : 0;
    }

    /** Leaves the frame as it is after this many routers, which have given it this traffic class. */
    public void rewrite(int trafficClass, int routers) {
        if (isIpv4 && (routers > 0 || trafficClass != ipv4.trafficClass())) {
            ipv4.trafficClass(trafficClass);
            ipv4.put8(Ipv4.TTL, ipv4.ttl() - routers);
            ipv4.updateChecksum();
        } else if (isIpv6) {
            ipv6.trafficClass(trafficClass);
            ipv6.put8(Ipv6.HOP_LIMIT, ipv6.hopLimit() - routers);
        }
    }

    private boolean carries(int protocol) {
        return isIpv4 ? ipv4.carries(protocol) : isIpv6 && ipv6.carries(protocol);
    }
}
