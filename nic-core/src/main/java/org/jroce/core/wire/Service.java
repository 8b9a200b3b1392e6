package org.jroce.core.wire;

/** The transport service, which the top three bits of an opcode name. */
public enum Service {
    /** Reliable connection. */
    RC,
    /** Unreliable connection. */
    UC,
    /** Unreliable datagram. */
    UD,
    /** Extended reliable connection: RC, with each request naming the shared receive queue that it is for. */
    XRC,
    /** Congestion notification, and the services that RoCE leaves out. */
    OTHER;

    static Service ofOpcode(int code) {
        return switch (code >>> 5) {
            case 0 -> RC;
            case 1 -> UC;
            case 3 -> UD;
            case 5 -> XRC;
            default -> OTHER;
        };
    }

    public boolean isConnected() {
        return isReliable() || this == UC;
    }

    public boolean isReliable() {
        return this == RC || this == XRC;
    }
}
