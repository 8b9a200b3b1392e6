package org.jroce.core.wire;

import org.jroce.core.units.Units;

/** The first byte of an AETH. Its top three bits say ACK, RNR NAK or NAK; the other five say more. */
public final class Syndrome {
    /** An ACK whose credit code means "I do not count receive credits". */
    public static final int ACK = 0x1F;

    public static final int NAK_SEQUENCE_ERROR = 0x60;
    public static final int NAK_INVALID_REQUEST = 0x61;
    public static final int NAK_REMOTE_ACCESS_ERROR = 0x62;
    public static final int NAK_REMOTE_OPERATIONAL_ERROR = 0x63;

    private static final int KIND_MASK = 0xE0;
    private static final int RNR_NAK = 0x20;
    private static final long RNR_UNIT_NS = 10_000;

    private Syndrome() {}

    /** Whatever its credit code: hardware sends 0 there. */
    public static boolean isAck(int syndrome) {
        return (syndrome & KIND_MASK) == 0;
    }

    public static boolean isRnrNak(int syndrome) {
        return (syndrome & KIND_MASK) == RNR_NAK;
    }

    public static boolean isReserved(int syndrome) {
        return !isAck(syndrome)
                && !isRnrNak(syndrome)
                && (syndrome < NAK_SEQUENCE_ERROR || syndrome > NAK_REMOTE_OPERATIONAL_ERROR);
    }

    public static int rnrNak(int timerCode) {
        return RNR_NAK | timerCode;
    }

    /** The least wait that an RNR NAK asks for: 1, 2, 3, 4, 6, 8, 12, ... times 10 us. Code 0 stands for 32. */
    public static long rnrDelayNs(int syndrome) {
        int timerCode = syndrome & ~KIND_MASK;
        if (timerCode == 1) {
            return RNR_UNIT_NS;
        }
        int step = timerCode == 0 ? 32 : timerCode;
        return (RNR_UNIT_NS * (2 + step % 2)) << (step / 2 - 1);
    }

    public static String describe(int syndrome) {
        if (isAck(syndrome)) {
            return "ACK";
        }
        if (isRnrNak(syndrome)) {
            return "RNR NAK (wait " + Units.formatTime(rnrDelayNs(syndrome)) + ")";
        }
        return switch (syndrome) {
            case NAK_SEQUENCE_ERROR -> "NAK (PSN sequence error)";
            case NAK_INVALID_REQUEST -> "NAK (invalid request)";
            case NAK_REMOTE_ACCESS_ERROR -> "NAK (remote access error)";
            case NAK_REMOTE_OPERATIONAL_ERROR -> "NAK (remote operational error)";
            default -> String.format("reserved syndrome 0x%02x", syndrome);
        };
    }
}
