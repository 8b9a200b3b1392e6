package org.jroce.transport.memory;

/** What a region or a QP allows, as bits with the values of {@code ibv_access_flags}. Local reads need no right. */
public final class Rights {
    public static final int LOCAL_READ = 0;
    public static final int LOCAL_WRITE = 1;
    public static final int REMOTE_WRITE = 2;
    public static final int REMOTE_READ = 4;
    public static final int REMOTE_ATOMIC = 8;

    private Rights() {}

    public static boolean include(int granted, int needed) {
        return (granted & needed) == needed;
    }
}
