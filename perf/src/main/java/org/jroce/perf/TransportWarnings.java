package org.jroce.perf;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/** Says when a run did not have the congestion control or the recovery that was asked for, so that nobody is misled. */
public final class TransportWarnings {
    private static final int ENOUGH_ACKS = 5;

    private TransportWarnings() {}

    public static List<String> of(Map<String, Long> counters) {
        ToLongFunction<String> count = name -> counters.getOrDefault(name, 0L);
        List<String> warnings = new ArrayList<>();
        long wanted = count.applyAsLong("ext_wanted");
        long refused = wanted - count.applyAsLong("ext_agreed");
        long acks = count.applyAsLong("rp_acks");
        if (refused > 0 && count.applyAsLong("rx_packets") > 0) {
            warnings.add("warning: the peer did not agree to jroce's extension on " + refused + " of " + wanted
                    + " connections. Selective repeat needs jroce with --recovery selective at both ends;"
                    + " otherwise Go-Back-N runs. A peer that is not jroce gives --cc round-trip times, but no"
                    + " ECN echo and no telemetry");
        } else if (acks >= ENOUGH_ACKS && count.applyAsLong("rp_acks_without_telemetry") == acks) {
            warnings.add("warning: no switch added the telemetry that the congestion control needs. Only"
                    + " 'jroce switch' and 'jroce net' do");
        }
        if (acks >= ENOUGH_ACKS && count.applyAsLong("rp_acks_slow") == acks) {
            warnings.add("warning: every round trip took more than three times the base RTT, which the congestion"
                    + " control may have taken for a queue. Give the idle path's time with --base-rtt");
        }
        return warnings;
    }
}
