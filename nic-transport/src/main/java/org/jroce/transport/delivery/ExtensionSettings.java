package org.jroce.transport.delivery;

import java.util.Locale;

/**
 * What a NIC does beyond standard RoCE, on the RC connections whose peers agree.
 *
 * @param isSelective whether to repeat only the packets that are lost
 * @param sprayPorts over how many UDP source ports a QP spreads its packets; 1 for none. It needs selective repeat
 * @param expectsReordering whether packets are known to overtake each other, so that a gap is not yet a loss
 */
public record ExtensionSettings(boolean isSelective, int sprayPorts, boolean expectsReordering) {
    public static final ExtensionSettings NONE = new ExtensionSettings(false, 1, false);
    public static final int MAX_SPRAY_PORTS = 1024;

    /** Reads the name of a way to recover from loss. */
    public static boolean isSelective(String recovery) {
        return switch (recovery.strip().toLowerCase(Locale.ROOT).replace('_', '-')) {
            case "selective", "selective-repeat" -> true;
            case "go-back-n", "gbn" -> false;
            default -> throw new IllegalArgumentException("'" + recovery + "' is neither go-back-n nor selective");
        };
    }
}
