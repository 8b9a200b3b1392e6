package org.jroce.fabric.scenario;

import java.util.List;
import org.jroce.core.units.Units;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.ScenarioError;
import org.jroce.fabric.document.Values;
import org.jroce.fabric.host.HostSettings;
import org.jroce.fabric.topology.Topology;
import org.jroce.fabric.traffic.Workload;

/**
 * One simulation, with nothing left to look up or check.
 *
 * @param durationNs 0 to run until the flows that have an end have reached it
 */
public record Scenario(
        Topology topology,
        List<SwitchSettings> switches,
        List<HostSettings> hosts,
        List<Workload> traffic,
        List<ScheduledFault> faults,
        long durationNs,
        long warmupNs,
        long seed) {
    public static final List<String> KEYS = List.of(
            "topology",
            "switch",
            "switches",
            "nic",
            "nics",
            "traffic",
            "faults",
            "duration",
            "warmup",
            "seed",
            "hosts",
            "shell");

    /** @throws ScenarioError for the first mistake */
    public static Scenario of(Entry root) {
        root.allowing(KEYS);
        long seed = root.read("seed", entry -> Values.number(entry, 0, Long.MAX_VALUE), 1L);
        Topology topology = TopologyReader.read(root.get("topology"));
        Nodes nodes = new Nodes(topology, Nodes.hostNames(root));
        NicReader nics = new NicReader(root, nodes);
        List<SwitchSettings> switches = SwitchReader.readAll(root, topology, nics.longestFrameBytes());
        List<Workload> traffic = new TrafficReader(nodes, seed).readAll(root.get("traffic"));

        long durationNs = root.read("duration", entry -> Values.timeNs(entry, 1), 0L);
        long warmupNs = root.read("warmup", entry -> Values.timeNs(entry, 0), 0L);
        if (durationNs == 0 && traffic.stream().allMatch(Workload::isEndless)) {
            throw root.refuse("needs a duration, since none of its traffic ends");
        }
        if (durationNs > 0 && warmupNs >= durationNs) {
            throw root.get("warmup").conflict("must be less than the duration, " + Units.formatTime(durationNs));
        }
        if (durationNs > 0
                && traffic.stream().allMatch(workload -> workload.common().startNs() >= durationNs)) {
            throw root.get("duration").conflict("ends before any traffic starts");
        }
        List<ScheduledFault> faults = root.listOf("faults").stream()
                .map(entry -> ScheduledFault.of(entry, nodes))
                .toList();
        return new Scenario(topology, switches, nics.readAll(switches), traffic, faults, durationNs, warmupNs, seed);
    }
}
