package org.jroce.core.wire;

/** The UDP header. RoCEv2 leaves its checksum 0, because the ICRC covers more. */
public final class Udp extends Header {
    public static final int LENGTH = 8;
    public static final int PROTOCOL = 17;

    /** The destination port in both directions. */
    public static final int ROCE_PORT = 4791;

    static final int CHECKSUM = 6;
    private static final int SOURCE_PORT = 0;
    private static final int DESTINATION_PORT = 2;
    private static final int DATAGRAM_LENGTH = 4;

    /**
     * The source port that Linux gives a connection. It identifies nothing, and only lets switches spread connections
     * over paths, while each one keeps to a single path and so stays in order.
     */
    public static int sourcePortFor(int localQpn, int remoteQpn) {
        long hash = (long) localQpn * remoteQpn;
        hash ^= hash >>> 20;
        hash ^= hash >>> 40;
        return sourcePortFor((int) hash & 0xF_FFFF);
    }

    static int sourcePortFor(int flowLabel) {
        return 0xC000 | ((flowLabel & 0x3FFF) ^ (flowLabel >>> 14));
    }

    public int sourcePort() {
        return get16(SOURCE_PORT);
    }

    public int destinationPort() {
        return get16(DESTINATION_PORT);
    }

    public int datagramLength() {
        return get16(DATAGRAM_LENGTH);
    }

    void write(int sourcePort) {
        put16(SOURCE_PORT, sourcePort);
        put16(DESTINATION_PORT, ROCE_PORT);
    }

    public int checksum() {
        return get16(CHECKSUM);
    }

    public void checksum(int sum) {
        put16(CHECKSUM, sum);
    }

    void datagramLength(int length) {
        put16(DATAGRAM_LENGTH, length);
    }

    @Override
    public String toString() {
        return describe(
                LENGTH, () -> "UDP " + sourcePort() + " > " + destinationPort() + " length " + datagramLength());
    }
}
