package org.jroce.fabric.scenario;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jroce.core.units.Time;
import org.jroce.core.wire.TrafficClass;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.host.Marking;
import org.jroce.fabric.result.SimFinding;
import org.jroce.fabric.topology.Topology;
import org.jroce.fabric.traffic.FlowFile;
import org.jroce.fabric.traffic.FlowTrace;
import org.jroce.fabric.traffic.Workload;

/** Checks a whole flow file before the run, and keeps only what each sender has to do. */
final class TraceReader {
    private TraceReader() {}

    /**
     * @param common its start is added to the file's times
     * @param markingOf a priority of the file. It is asked only for those in use, since another may have no DSCP
     */
    static FlowTrace read(
            Entry name,
            Topology topology,
            Workload.Common common,
            IntFunction<Marking> markingOf,
            List<SimFinding> notices) {
        Map<Integer, FlowTrace.TraceSender> senders = new TreeMap<>();
        Map<Integer, Marking> markings = new HashMap<>();
        try (FlowFile file = new FlowFile(name, topology)) {
            for (FlowFile.FlowLine row = file.next(); row != null; row = file.next()) {
                long startNs = common.startNs() + row.startNs();
                if (startNs < common.stopNs()) {
                    Marking marking = markings.computeIfAbsent(row.priority(), markingOf::apply);
                    senders.merge(
                            FlowTrace.keyOf(row.from(), marking),
                            new FlowTrace.TraceSender(row.from(), row.to(), marking, startNs, 1, row.bytes()),
                            FlowTrace.TraceSender::followedBy);
                }
            }
            file.uncounted()
                    .map(place ->
                            "The flows from " + place + " on are left out, since the first line does not count them.")
                    .ifPresent(text -> notices.add(new SimFinding("left_out", text, List.of())));
        }
        long firstNs = senders.values().stream()
                .mapToLong(FlowTrace.TraceSender::startNs)
                .min()
                .orElseThrow(() -> name.refuse("the file has no flow"
                        + (common.stopNs() == Time.NEVER ? "" : " that starts before the stop")));
        return new FlowTrace(
                common.with(common.marking(), firstNs),
                name,
                topology,
                common.startNs(),
                IntStream.range(0, TrafficClass.PRIORITIES)
                        .mapToObj(priority -> markings.getOrDefault(priority, common.marking()))
                        .toList(),
                List.copyOf(senders.values()));
    }
}
