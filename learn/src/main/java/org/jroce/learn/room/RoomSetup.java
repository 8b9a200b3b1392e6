package org.jroce.learn.room;

import java.util.function.UnaryOperator;
import org.jroce.core.link.Link;
import org.jroce.core.units.Time;
import org.jroce.verbs.Dcqcn;
import org.jroce.verbs.DeviceOptions;
import org.jspecify.annotations.Nullable;

/** What a {@link Classroom} is built from. Change the fields that matter, and leave the others. */
public final class RoomSetup {
    /** For both hosts. */
    public final DeviceOptions.Builder device = DeviceOptions.builder().congestionControl(Dcqcn.preset("paper"));

    public int pathMtuBytes = 1024;

    /** From one host to the other. A switch stands half way. */
    public long delayNs = 2 * Time.MICROSECOND_NS;

    /** About a millisecond. */
    public int ackTimeoutCode = 8;

    public boolean isIpv6;

    /** Of A's first QP. */
    public int firstPsn = 100;

    /** Null for a plain cable. */
    public @Nullable SwitchSetup switches;

    /** Stands between A's engine and its port. */
    public UnaryOperator<Link> linkOfA = UnaryOperator.identity();

    public UnaryOperator<Link> linkOfB = UnaryOperator.identity();
}
