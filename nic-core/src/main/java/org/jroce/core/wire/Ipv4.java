package org.jroce.core.wire;

import org.jroce.core.address.Gid;

/** The IPv4 header, without options: RoCE allows none. */
public final class Ipv4 extends Header {
    public static final int LENGTH = 20;

    static final int TRAFFIC_CLASS = 1;
    static final int ID = 4;
    static final int TTL = 8;
    static final int CHECKSUM = 10;
    private static final int VERSION_AND_WORDS = 0;
    private static final int TOTAL_LENGTH = 2;

    private static final int FRAGMENT = 6;
    private static final int PROTOCOL = 9;
    private static final int SOURCE = 12;
    private static final int DESTINATION = 16;

    private static final int VERSION_4_FIVE_WORDS = 0x45;
    private static final int DONT_FRAGMENT = 0x4000;
    private static final long CHECKSUM_IN_ITS_WORD = 0xFFFFL << 32;

    public int trafficClass() {
        return get8(TRAFFIC_CLASS);
    }

    public int totalLength() {
        return get16(TOTAL_LENGTH);
    }

    public int id() {
        return get16(ID);
    }

    public int ttl() {
        return get8(TTL);
    }

    public int source() {
        return get32(SOURCE);
    }

    public int destination() {
        return get32(DESTINATION);
    }

    public int checksum() {
        return get16(CHECKSUM);
    }

    public boolean hasValidChecksum() {
        return onesComplementSum(get64(TTL)) == 0xFFFF;
    }

    /** True for a whole, unfragmented UDP datagram with no IP options. */
    boolean isPlainUdp() {
        return !hasOptions() && carries(Udp.PROTOCOL);
    }

    boolean hasOptions() {
        return get8(VERSION_AND_WORDS) != VERSION_4_FIVE_WORDS;
    }

    /** False for a fragment. */
    boolean carries(int protocol) {
        return get8(PROTOCOL) == protocol && (get16(FRAGMENT) & ~DONT_FRAGMENT) == 0;
    }

    void write(int source, int destination, int trafficClass, int ttl) {
        put8(VERSION_AND_WORDS, VERSION_4_FIVE_WORDS);
        put8(TRAFFIC_CLASS, trafficClass);
        put16(FRAGMENT, DONT_FRAGMENT);
        put8(TTL, ttl);
        put8(PROTOCOL, Udp.PROTOCOL);
        put32(SOURCE, source);
        put32(DESTINATION, destination);
    }

    void trafficClass(int trafficClass) {
        put8(TRAFFIC_CLASS, trafficClass);
    }

    void totalLength(int length) {
        put16(TOTAL_LENGTH, length);
    }

    void id(int id) {
        put16(ID, id);
    }

    void updateChecksum() {
        put16(CHECKSUM, ~onesComplementSum(get64(TTL) & ~CHECKSUM_IN_ITS_WORD));
    }

    /** @param middleWord the eight bytes from the TTL on */
    private int onesComplementSum(long middleWord) {
        long firstWord = get64(0);
        long sum = (firstWord >>> 32) + (firstWord & 0xFFFF_FFFFL) + (middleWord >>> 32) + (middleWord & 0xFFFF_FFFFL);
        sum += Integer.toUnsignedLong(get32(DESTINATION));
        sum = (sum & 0xFFFF) + (sum >>> 16);
        sum = (sum & 0xFFFF) + (sum >>> 16);
        return (int) ((sum & 0xFFFF) + (sum >>> 16));
    }

    @Override
    public String toString() {
        return describe(
                LENGTH,
                () -> String.format(
                        "IPv4 %s > %s %s id %d ttl %d",
                        Gid.ofIpv4(source()),
                        Gid.ofIpv4(destination()),
                        TrafficClass.describe(trafficClass()),
                        id(),
                        ttl()));
    }
}
