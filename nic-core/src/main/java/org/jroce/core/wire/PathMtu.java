package org.jroce.core.wire;

/** The most payload that one packet carries. Headers do not count, and only five sizes exist. */
public final class PathMtu {
    public static final int MIN_BYTES = 256;
    public static final int MAX_BYTES = 4096;

    /** What Linux sets aside for headers, so that both ends of a link reach the same answer. */
    private static final int HEADER_ALLOWANCE_BYTES = 96;

    private PathMtu() {}

    public static int require(int bytes) {
        if (bytes < MIN_BYTES || bytes > MAX_BYTES || Integer.bitCount(bytes) != 1) {
            throw new IllegalArgumentException("a path MTU is 256, 512, 1024, 2048 or 4096, not " + bytes);
        }
        return bytes;
    }

    /** The largest path MTU that a link carries, or 0 if it carries none. */
    public static int forLinkMtu(int linkMtuBytes) {
        int room = Math.min(linkMtuBytes - HEADER_ALLOWANCE_BYTES, MAX_BYTES);
        return room < MIN_BYTES ? 0 : Integer.highestOneBit(room);
    }

    public static int linkMtuNeeded(int pathMtuBytes) {
        return pathMtuBytes + HEADER_ALLOWANCE_BYTES;
    }

    /** For the links that jroce makes itself, so that any of its packets fits. */
    public static int linkMtuWithExtension(int pathMtuBytes) {
        return linkMtuNeeded(pathMtuBytes) + Jeth.MAX_LENGTH;
    }

    /** A message of no bytes still takes a packet. */
    public static int packetsFor(long messageBytes, int pathMtuBytes) {
        return (int) Math.max(1, (messageBytes + pathMtuBytes - 1) / pathMtuBytes);
    }
}
