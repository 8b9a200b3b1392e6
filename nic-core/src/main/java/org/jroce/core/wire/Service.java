package org.jroce.core.wire;

/** The transport service, which the top three bits of an opcode name. */
public enum Service {
    /** Reliable connection. */
    RC,
    /** Unreliable connection. */
    UC,
    /** Unreliable datagram. */
    UD,
    /** Congestion notification, and the services that RoCE leaves out. */
    OTHER;

    static Service ofOpcode(int code) {
        return switch (code >>> 5) {
            case 0 -> RC;
            case 1 -> UC;
            case 3 -> UD;
            default -> OTHER;
        };
    }

    public boolean isConnected() {
        return this == RC || this == UC;
    }
}
