package org.jroce.cli;

import java.util.Map;
import java.util.TreeMap;
import org.jroce.core.wire.DscpMap;
import org.jroce.core.wire.TrafficClass;
import picocli.CommandLine.Option;

/** {@code --dscp-map}, of a NIC or a switch. */
final class DscpMapFlag {
    @Option(
            names = "--dscp-map",
            paramLabel = "DSCP=PRIORITY",
            split = ",",
            description = "These DSCPs have these priorities, such as 3=3,4=4 (default: an eighth of the DSCP).")
    private Map<Integer, Integer> prioritiesByDscp = new TreeMap<>();

    /** The priorities by DSCP, once they are checked. */
    Map<Integer, Integer> given() {
        prioritiesByDscp.forEach((dscp, priority) -> {
            Flags.range("--dscp-map: a DSCP", dscp.intValue(), 0, DscpMap.DSCPS - 1);
            Flags.range("--dscp-map: a priority", priority.intValue(), 0, TrafficClass.PRIORITIES - 1);
        });
        return prioritiesByDscp;
    }

    DscpMap map() {
        return DscpMap.DEFAULT.with(given());
    }
}
