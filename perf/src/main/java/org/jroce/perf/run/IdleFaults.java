package org.jroce.perf.run;

import java.util.Map;
import java.util.Optional;

/** A run that was meant to have faults and had none must not pass for one that survived them. */
public final class IdleFaults {
    private IdleFaults() {}

    public static Optional<String> warning(Map<String, Long> counters) {
        return counters.entrySet().stream().anyMatch(each -> each.getKey().startsWith("fault_") && each.getValue() > 0)
                ? Optional.empty()
                : Optional.of("warning: --fault struck no packet");
    }
}
