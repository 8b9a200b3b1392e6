package org.jroce.core.fault;

import java.util.Locale;
import org.jroce.core.observe.Counter;

/** What a fault does to a packet. */
public enum Action {
    DROP(Counter.FAULT_DROPS),
    DUPLICATE(Counter.FAULT_DUPLICATES),
    DELAY(Counter.FAULT_DELAYS),
    REORDER(Counter.FAULT_REORDERS),
    CORRUPT(Counter.FAULT_CORRUPTIONS),
    MARK(Counter.FAULT_MARKS),
    CNP(Counter.FAULT_CNPS),
    PAUSE(Counter.FAULT_PAUSES);

    final Counter counter;

    Action(Counter counter) {
        this.counter = counter;
    }

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
