package org.jroce.core.wire;

import org.jroce.core.address.Gid;

/** The IPv6 header. RoCEv1's global route header (GRH) has the same layout, with the BTH as its next header. */
public final class Ipv6 extends Header {
    public static final int LENGTH = 40;

    static final int NEXT_HEADER_BTH = 0x1B;
    static final int HOP_LIMIT = 7;
    private static final int VERSION_CLASS_FLOW = 0;
    private static final int PAYLOAD_LENGTH = 4;
    private static final int NEXT_HEADER = 6;
    private static final int SOURCE = 8;
    private static final int DESTINATION = 24;

    private static final int VERSION = 6;
    private static final int CLASS_SHIFT = 20;

    public int trafficClass() {
        return get32(VERSION_CLASS_FLOW) >>> CLASS_SHIFT & 0xFF;
    }

    public int flowLabel() {
        return get32(VERSION_CLASS_FLOW) & 0xF_FFFF;
    }

    public int payloadLength() {
        return get16(PAYLOAD_LENGTH);
    }

    public int hopLimit() {
        return get8(HOP_LIMIT);
    }

    public Gid source() {
        return new Gid(get64(SOURCE), get64(SOURCE + Long.BYTES));
    }

    public Gid destination() {
        return new Gid(get64(DESTINATION), get64(DESTINATION + Long.BYTES));
    }

    boolean isBetween(Gid source, Gid destination) {
        return holds(SOURCE, source) && holds(DESTINATION, destination);
    }

    boolean isFor(Gid destination) {
        return holds(DESTINATION, destination);
    }

    boolean carries(int nextHeader) {
        return get8(VERSION_CLASS_FLOW) >>> 4 == VERSION && get8(NEXT_HEADER) == nextHeader;
    }

    void write(Gid source, Gid destination, int trafficClass, int flowLabel, int hopLimit, int nextHeader) {
        put32(VERSION_CLASS_FLOW, VERSION << 28 | trafficClass << CLASS_SHIFT | flowLabel);
        put8(NEXT_HEADER, nextHeader);
        put8(HOP_LIMIT, hopLimit);
        put64(SOURCE, source.high());
        put64(SOURCE + Long.BYTES, source.low());
        put64(DESTINATION, destination.high());
        put64(DESTINATION + Long.BYTES, destination.low());
    }

    void trafficClass(int trafficClass) {
        put32(VERSION_CLASS_FLOW, VERSION << 28 | trafficClass << CLASS_SHIFT | flowLabel());
    }

    void payloadLength(int length) {
        put16(PAYLOAD_LENGTH, length);
    }

    private boolean holds(int field, Gid gid) {
        return get64(field) == gid.high() && get64(field + Long.BYTES) == gid.low();
    }

    @Override
    public String toString() {
        return describe(
                LENGTH,
                () -> String.format(
                        "IPv6 %s > %s %s hop limit %d",
                        source(), destination(), TrafficClass.describe(trafficClass()), hopLimit()));
    }
}
