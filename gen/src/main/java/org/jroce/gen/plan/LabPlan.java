package org.jroce.gen.plan;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jroce.cc.Algorithm;
import org.jroce.core.units.Time;
import org.jroce.core.wire.PathMtu;
import org.jroce.core.wire.TrafficClass;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.Values;
import org.jroce.fabric.document.YamlReader;
import org.jroce.fabric.host.HostSettings;
import org.jroce.fabric.host.Marking;
import org.jroce.fabric.host.QpPair;
import org.jroce.fabric.job.Job;
import org.jroce.fabric.scenario.Nodes;
import org.jroce.fabric.scenario.Scenario;
import org.jroce.fabric.traffic.FlowShape;
import org.jroce.fabric.traffic.Messages;
import org.jroce.fabric.traffic.Workload;
import org.jroce.gen.protocol.FlowCensus;
import org.jroce.gen.protocol.HostJob;
import org.jroce.transport.schedule.Arbiter;
import org.jspecify.annotations.Nullable;

/**
 * One case of a plan, checked against what its hosts can do.
 *
 * @param hasTopology if not, the scenario has a made-up one, whose rates mean nothing
 * @param durationNs 0 to run until the flows that have an end have reached it
 */
public record LabPlan(List<PlanHost> hosts, Scenario scenario, boolean hasTopology, boolean hasMtu, long durationNs) {
    private static final int MAX_HOSTS = 512;
    private static final int MAX_QPS_PER_HOST = 8192;
    private static final int MAX_PERFTESTS_PER_HOST = 128;
    private static final int FEWEST_PERFTEST_MESSAGES = 5;
    private static final int MOST_PERFTEST_MESSAGES = 100_000_000;
    private static final String MADE_UP = "the defaults";

    /**
     * Gives a plan what a scenario must have and a real network need not be told.
     *
     * @param hasDuration whether the command line gives one
     */
    public static Entry complete(Entry root, boolean hasDuration) {
        int hosts = Nodes.hostNames(root).size();
        if (hosts < 2 || hosts > MAX_HOSTS) {
            throw root.section("hosts")
                    .refuse("a plan needs from 2 to " + MAX_HOSTS + " real hosts, as in hosts: [lab1, lab2]");
        }
        Entry whole = root;
        // Imported settings describe links, but no network.
        if (root.section("topology")
                .without("link", "uplink", "cable", "uplink_cable")
                .asMapping()
                .isEmpty()) {
            Entry star = YamlReader.readValue(MADE_UP, "{kind: star, link: 100G, hosts: " + hosts + "}");
            whole = whole.with("topology", star.mergedWith(root.section("topology")));
            if (!root.section("nic").has("mtu")) {
                whole = whole.with("nic.mtu", YamlReader.readValue(MADE_UP, String.valueOf(PathMtu.MAX_BYTES)));
            }
        }
        return hasDuration ? whole.with("duration", YamlReader.readValue("-D", Values.MAX_TIME_NS + "ns")) : whole;
    }

    /**
     * @param document as {@link #complete} gave it, with a case's changes
     * @param duration that of the command line, which may be longer than a simulation's
     * @param flagCheck throws if some flags are not a NIC's
     */
    public static LabPlan of(Entry document, @Nullable Duration duration, Consumer<List<String>> flagCheck) {
        Scenario scenario = Scenario.of(document);
        refuseFiles(document);
        List<Entry> entries = document.get("hosts").asList();
        List<String> names = Nodes.hostNames(document);
        String shell = document.read("shell", Entry::text, "ssh -o BatchMode=yes");
        List<PlanHost> hosts = IntStream.range(0, names.size())
                .mapToObj(i -> PlanHost.of(entries.get(i), names.get(i), shell))
                .toList();
        if (hosts.size() != scenario.topology().hosts()) {
            throw document.get("hosts")
                    .refuse("lists " + hosts.size() + " hosts, and the topology has "
                            + scenario.topology().hosts());
        }
        LabPlan plan = new LabPlan(
                hosts,
                scenario,
                document.get("topology").read("link", link -> !link.origin().equals(MADE_UP), true),
                document.section("nic")
                        .find("mtu")
                        .map(mtu -> !mtu.origin().equals(MADE_UP))
                        .orElse(true),
                duration == null ? scenario.durationNs() : duration.toNanos());
        if (duration != null && plan.durationNs <= scenario.warmupNs()) {
            throw document.get("warmup").refuse("must be less than -D");
        }
        refuseWhatOnlyASimulationHas(document);
        Set<String> addresses = new HashSet<>();
        for (int i = 0; i < hosts.size(); i++) {
            if (hosts.get(i).address() != null && !addresses.add(hosts.get(i).address())) {
                throw entries.get(i)
                        .refuse("another host has the address " + hosts.get(i).address());
            }
            plan.checkFlags(entries.get(i), i, flagCheck);
        }
        plan.checkTraffic(document);
        return plan;
    }

    private static void refuseFiles(Entry document) {
        if (document.get("topology").has("file")) {
            throw document.get("topology")
                    .refuse("only sim reads kind: ns3. Describe the real hosts' links with another kind");
        }
        for (Entry traffic : document.listOf("traffic")) {
            if (traffic.has("file")) {
                throw traffic.refuse("only sim replays a trace. On real hosts, use pattern: poisson with sizes: FILE");
            }
        }
    }

    private static void refuseWhatOnlyASimulationHas(Entry document) {
        if (!document.listOf("faults").isEmpty()) {
            throw document.get("faults")
                    .refuse("only sim has these. Leave them out with --set"
                            + " 'faults=[]', or give a host flags: --fault RULE");
        }
        Stream.concat(Stream.of(document.section("nic")), document.section("nics").asMapping().values().stream())
                .flatMap(nic -> Stream.of("receive_rate", "receive_buffer", "storm_watchdog")
                        .flatMap(key -> nic.find(key).stream()))
                .forEach(key -> {
                    throw key.refuse("only sim has this key");
                });
    }

    private void checkFlags(Entry entry, int host, Consumer<List<String>> flagCheck) {
        try {
            if (!hosts.get(host).runsPerftest()) {
                flagCheck.accept(nicFlags(host));
            }
        } catch (IllegalArgumentException e) {
            throw entry.refuse(String.valueOf(e.getMessage()));
        }
    }

    private void checkTraffic(Entry document) {
        FlowCensus census = new FlowCensus(scenario.traffic(), labHosts());
        int[] qps = new int[hosts.size()];
        for (int flow = 0; flow < census.shapes().size(); flow++) {
            FlowShape shape = census.shapes().get(flow);
            Workload workload = census.partOf(flow).workload();
            Entry entry = document.get("traffic").asList().get(shape.common().entry());
            if (workload instanceof Job job && !job.isOneRing()) {
                throw entry.refuse("real hosts run ring-allreduce, allgather and reduce-scatter, with one QP."
                        + " Only sim runs jobs and other collectives");
            }
            if (shape.connectsPerMessage() && (!hasTopology || shape.common().op() == QpPair.Op.READ)) {
                throw entry.refuse("on real hosts, poisson cannot READ, and needs a topology for the link's rate");
            }
            for (int receiver : FlowCensus.hostsOf(shape).stream().skip(1).toList()) {
                perftestObstacle(workload, shape, receiver).ifPresent(obstacle -> {
                    throw entry.refuse(obstacle);
                });
                for (int end : List.of(shape.from(), receiver)) {
                    boolean isPerftest = hosts.get(end).runsPerftest();
                    qps[end] += isPerftest ? 1 : FlowCensus.connectionsOf(shape);
                    if (qps[end] > (isPerftest ? MAX_PERFTESTS_PER_HOST : MAX_QPS_PER_HOST)) {
                        throw entry.refuse(hosts.get(end).name() + " would need more than "
                                + (isPerftest
                                        ? MAX_PERFTESTS_PER_HOST + " perftest processes"
                                        : MAX_QPS_PER_HOST + " QPs"));
                    }
                }
            }
        }
    }

    /** A responder only has to be there, so perftest can serve nearly anything. As the requester it can do less. */
    private Optional<String> perftestObstacle(Workload workload, FlowShape shape, int receiver) {
        PlanHost requester = hosts.get(shape.requester(receiver));
        PlanHost responder = hosts.get(shape.responder(receiver));
        if (!requester.runsPerftest() && !responder.runsPerftest()) {
            return Optional.empty();
        }
        Marking marking = shape.common().marking();
        String obstacle = null;
        if (shape.common().op() == QpPair.Op.WRITE_IMM || marking.vlan() != null) {
            obstacle = "has no write_imm, collective or vlan";
        } else if (requester.runsPerftest()) {
            obstacle = workload instanceof Messages messages && !messages.probe() && marking.udpSourcePort() == 0
                    ? clientObstacle(messages, responder.runsPerftest())
                    : "cannot send probe or poisson traffic, or choose a source_port";
        }
        return Optional.ofNullable(obstacle)
                .map(text ->
                        (requester.runsPerftest() ? requester : responder).name() + " runs perftest, which " + text);
    }

    private @Nullable String clientObstacle(Messages messages, boolean toPerftest) {
        boolean isCounted = messages.count() != Workload.FOREVER;
        if (isCounted && (messages.count() < FEWEST_PERFTEST_MESSAGES || messages.count() > MOST_PERFTEST_MESSAGES)) {
            return "needs a repeat from " + FEWEST_PERFTEST_MESSAGES + " to " + MOST_PERFTEST_MESSAGES + ", or forever";
        }
        if (messages.burst() > messages.depth()) {
            return "needs a depth of at least the burst";
        }
        long lengthNs = endOf(messages.common()) == Time.NEVER
                ? 0
                : endOf(messages.common()) - messages.common().startNs();
        return toPerftest && !isCounted && lengthNs < 2 * Time.SECOND_NS
                ? "between two such hosts needs a repeat, or at least 2 s until the stop or the duration"
                : null;
    }

    /** When a flow begins no further message. */
    public long endOf(Workload.Common common) {
        return Math.min(common.stopNs(), durationNs == 0 ? Time.NEVER : durationNs);
    }

    public double linkRateBps(int host) {
        // A host has one cable.
        return scenario.topology().cables().stream()
                .filter(cable -> cable.a() == host || cable.b() == host)
                .findFirst()
                .orElseThrow()
                .rateBps();
    }

    /** As far as the plan knows them. */
    public List<HostJob.LabHost> labHosts() {
        return IntStream.range(0, hosts.size())
                .mapToObj(host -> labHost(host, hosts.get(host).address(), PathMtu.MAX_BYTES))
                .toList();
    }

    /** @param carriedBytes the largest path MTU that its interface carries */
    public HostJob.LabHost labHost(int host, @Nullable String address, int carriedBytes) {
        HostSettings nic = scenario.hosts().get(host);
        PlanHost own = hosts.get(host);
        return new HostJob.LabHost(
                own.name(),
                address,
                own.runsPerftest(),
                linkRateBps(host),
                Math.min(carriedBytes, nic.pathMtuBytes()),
                nic.timeoutCode(),
                nic.retries());
    }

    /** The section {@code nic} as a command line. The host's own flags come last, and so they win. */
    public List<String> nicFlags(int host) {
        HostSettings nic = scenario.hosts().get(host);
        PlanHost own = hosts.get(host);
        List<String> flags = new ArrayList<>(List.of("--window=" + nic.windowPackets()));
        if (!nic.algorithm().isNamed("dcqcn")) {
            flags.add("--cc=" + nic.algorithm().name());
        }
        if (!nic.algorithm().equals(Algorithm.NONE)) {
            nic.dcqcn().asText().forEach((name, value) -> flags.add("--dcqcn=" + name + "=" + value));
        }
        nic.algorithm().parameters().forEach((name, value) -> flags.add("--cc-param=" + name + "=" + value));
        if (nic.extension().isSelective()) {
            flags.addAll(
                    List.of("--recovery=selective", "--spray=" + nic.extension().sprayPorts()));
        }
        if (nic.longestJethBytes() > 0) {
            flags.add("--base-rtt=" + nic.baseRttNs() + "ns");
        }
        IntStream.range(0, TrafficClass.PRIORITIES)
                .filter(priority -> (nic.pfcPriorities() >> priority & 1) != 0)
                .forEach(priority -> flags.add("--pfc=" + priority));
        nic.dscpMap().exceptions().forEach((dscp, priority) -> flags.add("--dscp-map=" + dscp + "=" + priority));
        nic.weightsByPriority()
                .forEach((priority, weight) ->
                        flags.add("--weights=" + priority + "=" + (weight == Arbiter.STRICT ? "strict" : weight)));
        if (hasTopology) {
            flags.add("--line-rate=" + Math.round(linkRateBps(host)) + "bps");
        }
        if (hasMtu) {
            flags.add("--mtu=" + nic.pathMtuBytes());
        }
        if (own.address() != null) {
            flags.add("--source_ip=" + own.address());
        }
        flags.addAll(own.flags());
        return flags;
    }
}
