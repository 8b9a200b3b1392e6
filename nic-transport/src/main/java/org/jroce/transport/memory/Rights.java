package org.jroce.transport.memory;

/** What a region or a QP allows, as bits with the values of {@code ibv_access_flags}. Local reads need no right. */
public final class Rights {
    public static final int LOCAL_READ = 0;
    public static final int LOCAL_WRITE = 1;
    public static final int REMOTE_WRITE = 2;
    public static final int REMOTE_READ = 4;
    public static final int REMOTE_ATOMIC = 8;
    public static final int BIND_WINDOW = 1 << 4;

    /** A peer names the first byte of such a window by the address 0. */
    public static final int ZERO_BASED = 1 << 5;

    public static final int ON_DEMAND = 1 << 6;
    public static final int FLUSH_GLOBAL = 1 << 8;
    public static final int FLUSH_PERSISTENT = 1 << 9;

    private Rights() {}

    /** A region must allow local writes before it, or a window on it, may give a peer these rights. */
    public static boolean letPeerWrite(int rights) {
        return (rights & (REMOTE_WRITE | REMOTE_ATOMIC)) != 0;
    }

    public static boolean include(int granted, int needed) {
        return (granted & needed) == needed;
    }
}
