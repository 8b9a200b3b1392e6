package org.jroce.core.wire;

/** The flush extended transport header: how far the earlier WRITEs must have got before a FLUSH is answered. */
public final class Feth extends Header {
    public static final int LENGTH = 4;

    // The placement types, of which a FLUSH may ask for both.
    public static final int GLOBAL_VISIBILITY = 0x01;
    public static final int PERSISTENCE = 0x02;

    /** The selectivity level that covers the whole region, whatever range the RETH names. */
    public static final int WHOLE_REGION = 0x10;

    private static final int PLACEMENT_BITS = 0x0F;
    private static final int SELECTIVITY_BITS = 0x30;

    public int placement() {
        return get32(0) & PLACEMENT_BITS;
    }

    public boolean coversWholeRegion() {
        return (get32(0) & SELECTIVITY_BITS) == WHOLE_REGION;
    }

    public void write(int selectivityAndPlacement) {
        put32(0, selectivityAndPlacement & (SELECTIVITY_BITS | PLACEMENT_BITS));
    }

    /** For example, "global visibility of the range". */
    public String meaning() {
        String goal = switch (placement()) {
            case GLOBAL_VISIBILITY -> "global visibility";
            case PERSISTENCE -> "persistence";
            case GLOBAL_VISIBILITY | PERSISTENCE -> "global visibility and persistence";
            default -> "placement type " + placement();
        };
        return goal + (coversWholeRegion() ? " of the whole region" : " of the range");
    }

    @Override
    public String toString() {
        return describe(LENGTH, () -> "FETH " + meaning());
    }
}
