package org.jroce.inspect.capture;

/** One record of a capture. The same object serves record after record. */
public final class Captured {
    public static final long NO_TUNNEL_ID = -1;

    long number;
    long timeNs;
    long vantage;
    long tunnelId;
    boolean isTunnelMarked;
    int linkType;
    int offset;
    int storedBytes;
    int wireBytes;

    /** From 1, as in Wireshark. */
    public long number() {
        return number;
    }

    /** Since 1970. */
    public long timeNs() {
        return timeNs;
    }

    /** Differs between the interfaces and directions of a capture that has several, and inside and outside a tunnel. */
    public long vantage() {
        return vantage;
    }

    /** The VNI, GRE key or I-SID of the innermost tunnel that has one. */
    public long tunnelId() {
        return tunnelId;
    }
}
