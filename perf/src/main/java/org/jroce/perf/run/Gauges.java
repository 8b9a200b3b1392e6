package org.jroce.perf.run;

import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Supplier;
import org.jroce.perf.measure.CpuTimes;
import org.jroce.perf.plan.Output;
import org.jroce.perf.report.Readings;
import org.jspecify.annotations.Nullable;

/** Takes the readings of {@code --cpu_util} and {@code -W}, each over the time since the one before. */
final class Gauges {
    private static final String OWN_FOLDER = "hw_counters/";

    /** The InfiniBand port counters that we have a count for. Those for data are in words of four bytes. */
    private static final Map<String, PortCounter> PORT_COUNTERS = Map.of(
            "counters/port_xmit_data", new PortCounter("tx_bytes", 4),
            "counters/port_rcv_data", new PortCounter("rx_bytes", 4),
            "counters/port_xmit_packets", new PortCounter("tx_packets", 1),
            "counters/port_rcv_packets", new PortCounter("rx_packets", 1),
            "counters/unicast_xmit_packets", new PortCounter("tx_packets", 1),
            "counters/unicast_rcv_packets", new PortCounter("rx_packets", 1),
            "counters/link_downed", new PortCounter("link_downed", 1));

    private final Output output;
    private final Supplier<Map<String, Long>> deviceCounters;
    private Map<String, Long> countersBefore = Map.of();
    private @Nullable CpuTimes cpuBefore;

    private record PortCounter(String source, int unit) {}

    Gauges(Output output, Supplier<Map<String, Long>> deviceCounters) {
        this.output = output;
        this.deviceCounters = deviceCounters;
    }

    Readings take() {
        CpuTimes cpu = output.shows(Output.Extra.CPU_UTILISATION) ? CpuTimes.now() : null;
        OptionalDouble percent = cpu == null || cpuBefore == null
                ? OptionalDouble.empty()
                : OptionalDouble.of(cpu.percentSince(cpuBefore));
        cpuBefore = cpu;
        Map<String, Long> counters = output.watchedCounters().isEmpty() ? Map.of() : deviceCounters.get();
        Map<String, Long> changes = new LinkedHashMap<>();
        for (String path : output.watchedCounters()) {
            PortCounter counter = PORT_COUNTERS.getOrDefault(path, new PortCounter(path.replace(OWN_FOLDER, ""), 1));
            Long value = counters.get(counter.source);
            if (value == null) {
                throw new IllegalArgumentException("-W: there is no counter '" + path + "'. It takes " + OWN_FOLDER
                        + "NAME for any name that --counters prints, and "
                        + String.join(
                                ", ", PORT_COUNTERS.keySet().stream().sorted().toList()));
            }
            changes.put(path, (value - countersBefore.getOrDefault(counter.source, 0L)) / counter.unit);
        }
        countersBefore = counters;
        return new Readings(Instant.now(), percent, changes);
    }
}
