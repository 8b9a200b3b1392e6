package org.jroce.core.wire;

/** Where a packet stands in its message. */
public enum Position {
    FIRST,
    MIDDLE,
    LAST,
    ONLY;

    public static Position of(int packetIndex, int packets) {
        return of(packetIndex == 0, packetIndex == packets - 1);
    }

    public static Position of(boolean first, boolean last) {
        if (first) {
            return last ? ONLY : FIRST;
        }
        return last ? LAST : MIDDLE;
    }

    public boolean startsMessage() {
        return this == FIRST || this == ONLY;
    }

    public boolean endsMessage() {
        return this == LAST || this == ONLY;
    }
}
