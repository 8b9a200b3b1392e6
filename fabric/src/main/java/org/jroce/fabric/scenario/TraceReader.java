package org.jroce.fabric.scenario;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jroce.core.units.Time;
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
     * @param markings for each of the file's priorities
     */
    static FlowTrace read(
            Entry name, Topology topology, Workload.Common common, List<Marking> markings, List<SimFinding> notices) {
        Map<Integer, FlowTrace.TraceSender> senders = new TreeMap<>();
        try (FlowFile file = new FlowFile(name, topology)) {
            for (FlowFile.FlowLine row = file.next(); row != null; row = file.next()) {
                long startNs = common.startNs() + row.startNs();
                if (startNs < common.stopNs()) {
                    Marking marking = markings.get(row.priority());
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
                markings,
                List.copyOf(senders.values()));
    }
}
