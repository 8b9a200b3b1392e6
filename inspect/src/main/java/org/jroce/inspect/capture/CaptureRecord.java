package org.jroce.inspect.capture;

/** One record of a capture. The same object serves record after record. */
public final class CaptureRecord {
    public static final long NO_TUNNEL_ID = -1;

    long number;
    long timeNs;
    long capturePoint;
    long tunnelId;
    boolean isTunnelMarked;
    boolean endsInHeaders;
    int linkType;
    int offset;
    int storedBytes;
    int wireBytes;

    /** Returns a record that stays valid when this one moves on. */
    public CaptureRecord copy() {
        CaptureRecord copy = new CaptureRecord();
        copy.number = number;
        copy.timeNs = timeNs;
        copy.capturePoint = capturePoint;
        copy.tunnelId = tunnelId;
        copy.endsInHeaders = endsInHeaders;
        return copy;
    }

    /** Whether the snap length cut into the headers after the BTH, whose missing fields then read as zeros. */
    public boolean endsInHeaders() {
        return endsInHeaders;
    }

    /** From 1, as in Wireshark. */
    public long number() {
        return number;
    }

    /** Since 1970. */
    public long timeNs() {
        return timeNs;
    }

    /** Identifies where the record was captured: the interface, the direction and the depth of tunnels. */
    public long capturePoint() {
        return capturePoint;
    }

    /** The VNI, GRE key or I-SID of the innermost tunnel that has one. */
    public long tunnelId() {
        return tunnelId;
    }
}
