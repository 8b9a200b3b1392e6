package org.jroce.fabric.scenario;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jroce.core.units.Units;
import org.jroce.core.wire.DscpMap;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.ScenarioError;
import org.jroce.fabric.document.Values;
import org.jroce.fabric.document.YamlReader;
import org.jroce.fabric.host.HostSettings;
import org.jroce.fabric.result.SimFinding;
import org.jroce.fabric.topology.Topology;
import org.jroce.fabric.traffic.FlowTrace;
import org.jroce.fabric.traffic.Workload;

/**
 * One simulation, with nothing left to look up or check.
 *
 * @param durationNs 0 to run until the flows that have an end have reached it
 * @param warmupNs at least {@link #idleNs}
 * @param notices of what its files have and the run leaves out
 */
public record Scenario(
        Topology topology,
        List<SwitchSettings> switches,
        List<HostSettings> hosts,
        List<Workload> traffic,
        List<ScheduledFault> faults,
        long durationNs,
        long warmupNs,
        long seed,
        List<SimFinding> notices) {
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
        root.without(CongestionReader.PLUGIN_KEY).allowing(KEYS);
        long seed = root.read("seed", entry -> Values.number(entry, 0, Long.MAX_VALUE), 1L);
        TopologyReader.NetworkLayout layout = TopologyReader.read(root.get("topology"));
        Topology topology = layout.topology();
        List<SimFinding> notices = new ArrayList<>(layout.notices());
        Nodes nodes = new Nodes(topology, Nodes.hostNames(root));
        NicReader nics = new NicReader(withMtuOf(layout, root), nodes);
        List<SwitchSettings> switches = SwitchReader.readAll(root, topology, nics.longestFrameBytes());
        List<HostSettings> hosts = nics.readAll(switches);
        List<Workload> traffic =
                new TrafficReader(nodes, new MarkingReader(nodes, hosts), seed, notices).readAll(root.get("traffic"));

        long durationNs = root.read("duration", entry -> Values.timeNs(entry, 1), 0L);
        long warmupNs = root.read("warmup", entry -> Values.timeNs(entry, 0), 0L);
        long idleNs = idleNs(traffic);
        if (durationNs == 0 && traffic.stream().allMatch(Workload::isEndless)) {
            throw root.refuse("needs a duration, since none of its traffic ends");
        }
        if (durationNs > 0 && warmupNs >= durationNs) {
            throw root.get("warmup").conflict("must be less than the duration, " + Units.formatTime(durationNs));
        }
        if (durationNs > 0
                && traffic.stream().allMatch(workload -> workload.common().startNs() >= durationNs)) {
            throw root.get("duration")
                    .conflict("ends before any traffic starts" + (idleNs == 0 ? "" : ". " + clockOfTrace(idleNs)));
        }
        if (warmupNs > 0 && warmupNs < idleNs) {
            notices.add(new SimFinding(
                    "warmup", "The warm-up leaves no flow out. " + clockOfTrace(idleNs) + ".", List.of()));
        }
        List<ScheduledFault> faults = Stream.concat(
                        layout.losses().stream(),
                        root.listOf("faults").stream().map(entry -> ScheduledFault.of(entry, nodes)))
                .toList();
        return new Scenario(
                topology, switches, hosts, traffic, faults, durationNs, Math.max(warmupNs, idleNs), seed, notices);
    }

    /** The files of topology, flows, sizes and a plug-in that a valid scenario names. */
    public static List<Path> filesOf(Entry root) {
        Stream<Entry> ofTraffic = root.listOf("traffic").stream()
                .flatMap(
                        entry -> entry.find("file").or(() -> entry.find("sizes").filter(SizesReader::isFile)).stream());
        return Stream.of(
                        root.section("topology").find("file").stream(),
                        ofTraffic,
                        root.find(CongestionReader.PLUGIN_KEY).stream())
                .flatMap(files -> files)
                .map(Values::path)
                .toList();
    }

    private static Entry withMtuOf(TopologyReader.NetworkLayout layout, Entry root) {
        return layout.mtuBytes() == 0 || root.section("nic").has("mtu")
                ? root
                : root.with("nic.mtu", YamlReader.readValue("the defaults", String.valueOf(layout.mtuBytes())));
    }

    private static String clockOfTrace(long idleNs) {
        return "Times count from 0, and the first flow starts at " + Units.formatTime(idleNs);
    }

    /** Each NIC's map, under the name of its host. */
    public Map<String, DscpMap> dscpMapsBy(IntFunction<String> nameOfHost) {
        return IntStream.range(0, hosts.size())
                .boxed()
                .collect(Collectors.toMap(
                        nameOfHost::apply, host -> hosts.get(host).dscpMap()));
    }

    /** How long nothing happens at the start of a scenario with a trace. The averages and the plots leave it out. */
    public long idleNs() {
        return idleNs(traffic);
    }

    private static long idleNs(List<Workload> traffic) {
        return traffic.stream().anyMatch(FlowTrace.class::isInstance)
                ? traffic.stream()
                        .mapToLong(workload -> workload.common().startNs())
                        .min()
                        .orElseThrow()
                : 0;
    }
}
