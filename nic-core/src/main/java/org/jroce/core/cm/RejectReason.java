package org.jroce.core.cm;

/** The reasons that a {@link Rej} gives, in words. */
public final class RejectReason {
    public static final int NO_QP = 1;
    public static final int TIMEOUT = 4;
    public static final int UNSUPPORTED = 5;
    public static final int NO_LISTENER = 8;
    public static final int BAD_TRANSPORT = 9;
    public static final int STALE_CONNECTION = 10;
    public static final int BAD_GID = 12;
    public static final int BAD_MTU = 26;
    public static final int APPLICATION = 28;

    private RejectReason() {}

    public static String describe(int reason) {
        String words = switch (reason) {
            case NO_QP -> "it has no QP for the connection";
            case 2, 11 -> "it has no context for reliable datagrams";
            case 3 -> "it is out of resources";
            case TIMEOUT -> "it grew tired of waiting";
            case UNSUPPORTED -> "it does not support the request";
            case 6, 7 -> "it does not know the communication ID";
            case NO_LISTENER -> "nobody listens on that port";
            case BAD_TRANSPORT -> "it does not offer that transport";
            case STALE_CONNECTION -> "it still has an older connection to the same QP";
            case BAD_GID -> "the addresses give it no usable path; check the RoCE version and the VLAN";
            case 13, 14, 15, 16, 17 -> "it cannot use the path's LID, service level, traffic class, hop limit or rate";
            case 18, 19, 20, 21, 22, 23, 33 -> "it cannot use the alternate path";
            case 24, 25 -> "it wants the request sent to another port";
            case BAD_MTU -> "it cannot use that path MTU; try a smaller one";
            case 27 -> "it takes fewer READs and atomics at once than were asked for";
            case APPLICATION -> "its application refused";
            case 29 -> "it cannot use that RNR retry count";
            case 30 -> "the communication ID is already in use";
            case 31 -> "it speaks another version of the CM protocol";
            case 32 -> "it cannot use the flow label";
            default -> "it gave a reason that is not known";
        };
        return words + " (reason " + reason + ")";
    }
}
