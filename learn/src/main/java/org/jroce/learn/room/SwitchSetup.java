package org.jroce.learn.room;

import org.jroce.fabric.switching.Ecn;
import org.jroce.fabric.switching.QueueSettings;
import org.jspecify.annotations.Nullable;

/**
 * The way from A to B: one switch with one port towards B, or two switches with several paths between them.
 *
 * @param skewNs how much longer each path is than the one before it
 * @param ecn null to mark nothing
 * @param pfc for priority 3; null to pause nothing
 */
public record SwitchSetup(
        int paths,
        double pathRateBps,
        long skewNs,
        @Nullable Ecn ecn,
        QueueSettings.@Nullable Pfc pfc) {
    public static final int LOSSLESS_PRIORITY = 3;

    /** Every packet is marked that leaves more than this behind it. Real switches begin with a small chance. */
    public static Ecn markingAbove(long queueBytes) {
        return new Ecn(queueBytes, queueBytes, 1);
    }
}
