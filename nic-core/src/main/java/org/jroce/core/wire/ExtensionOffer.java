package org.jroce.core.wire;

/**
 * How two ends agree on jroce's extension. An offer is a standard ACK for a PSN that was never sent, which every RC
 * requester drops in silence (IBA C9-138). Its MSN says what the sender wishes for, and is far higher than that of any
 * true ACK early in a connection.
 */
public final class ExtensionOffer {
    /** The sender's congestion control wants feedback for each packet. */
    public static final int FEEDBACK = 1;

    /** The sender wants selective repeat. It is used only if both ends do. */
    public static final int SELECTIVE = 2;

    /** It answers an offer, and needs no answer itself. */
    public static final int ANSWER = 4;

    /** Until a QP has sent this many packets, no true ACK to it can have an offer's MSN. */
    public static final int EARLY_PACKETS = 1 << 23;

    private static final int MSN = 0xEA_5E10;
    private static final int FLAG_BITS = 0xF;

    private ExtensionOffer() {}

    public static boolean isOffer(Packet packet) {
        return packet.opcode().operation() == Operation.ACK
                && packet.aeth().syndrome() == Syndrome.ACK
                && (packet.aeth().msn() & ~FLAG_BITS) == MSN;
    }

    public static int flagsOf(Packet offer) {
        return offer.aeth().msn() & FLAG_BITS;
    }

    public static void write(Packet ack, int flags) {
        ack.aeth().write(Syndrome.ACK, MSN | flags);
    }

    public static String describe(int flags) {
        String wishes = switch (flags & (FEEDBACK | SELECTIVE)) {
            case 0 -> "nothing";
            case FEEDBACK -> "feedback";
            case SELECTIVE -> "selective repeat";
            default -> "feedback and selective repeat";
        };
        return ((flags & ANSWER) == 0 ? "extension offer" : "extension answer") + ", asking for " + wishes;
    }
}
