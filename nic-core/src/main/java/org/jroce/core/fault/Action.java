package org.jroce.core.fault;

import java.util.Locale;
import org.jroce.core.observe.Counter;
import org.jspecify.annotations.Nullable;

/** What a fault does to a packet. Some actions take an amount, whose meaning is given here. */
public enum Action {
    NONE(null),
    DROP(Counter.FAULT_DROPS),
    /** A copy follows the packet. The amount is the copy's delay in nanoseconds. */
    DUPLICATE(Counter.FAULT_DUPLICATES),
    /** The amount is the delay in nanoseconds. */
    DELAY(Counter.FAULT_DELAYS),
    /** The amount is the number of packets for the same QP that overtake the packet. */
    REORDER(Counter.FAULT_REORDERS),
    /** The amount is the bit to flip, counted from the start of the payload, or of the ICRC if there is no payload. */
    CORRUPT(Counter.FAULT_CORRUPTIONS),
    MARK(Counter.FAULT_MARKS),
    CNP(Counter.FAULT_CNPS),
    /** The sender gets a PFC frame. The amount is the pause time in quanta. */
    PAUSE(Counter.FAULT_PAUSES);

    final @Nullable Counter counter;

    Action(@Nullable Counter counter) {
        this.counter = counter;
    }

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    boolean stopsPacket() {
        return this == DROP || this == DELAY || this == REORDER;
    }

    boolean needsRocePacket() {
        return this != DROP && this != DUPLICATE && this != DELAY;
    }
}
