package org.jroce.fabric.network;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jroce.cc.PauseRequests;
import org.jroce.core.address.MacAddress;
import org.jroce.fabric.cable.PacketPool;
import org.jroce.fabric.cable.Wire;
import org.jroce.fabric.clock.EventQueue;
import org.jroce.fabric.clock.Timeline;
import org.jroce.fabric.host.Host;
import org.jroce.fabric.host.HostSettings;
import org.jroce.fabric.scenario.Scenario;
import org.jroce.fabric.scenario.SwitchSettings;
import org.jroce.fabric.switching.PortSettings;
import org.jroce.fabric.switching.Switch;
import org.jroce.fabric.switching.SwitchPort;
import org.jroce.fabric.topology.FlowKey;
import org.jroce.fabric.topology.Partitioning;
import org.jroce.fabric.topology.Routes;
import org.jroce.fabric.topology.Topology;
import org.jroce.fabric.traffic.Workload;

/** The hosts, switches and wires of one simulation. */
public final class Network {
    private static final long FIRST_SWITCH_MAC = 0x0200_0001_0000L;

    private final Topology topology;
    private final Partitioning partitioning;
    private final Timeline timeline;
    private final List<List<Topology.CableEnd>> ends;
    private final List<Topology.HostPort> hostPorts;
    private final Routes intactRoutes;
    private Routes routes;
    private final List<EventQueue> clocks = new ArrayList<>();

    /** One for each partition. */
    private final List<PacketPool> pools;

    private final List<Host> nics = new ArrayList<>();
    private final List<List<Host>> nicsByHost = new ArrayList<>();
    private final List<Switch> switches = new ArrayList<>();
    private final List<Router> routers = new ArrayList<>();
    private final List<DirectedLink> links = new ArrayList<>();
    private final Map<Wire, DirectedLink> linksByWire = new HashMap<>();
    private final Map<SwitchPort, SwitchPort> peers = new HashMap<>();

    /** Two for each cable: from its first end, and then from its second. */
    private final List<Wire> wires = new ArrayList<>();

    /**
     * One direction of a cable.
     *
     * @param name such as {@code leaf0>spine1/2}
     * @param pausedNs by priority: how long its far end has paused it, in all
     */
    public record DirectedLink(String name, int from, int to, Wire wire, IntToLongFunction pausedNs) {}

    public Network(Scenario scenario, SplittableRandom random) {
        this.topology = scenario.topology();
        this.ends = topology.ends();
        this.hostPorts = topology.hostPorts(ends);
        this.intactRoutes = new Routes(topology, cable -> true);
        this.routes = intactRoutes;
        this.partitioning = scenario.traffic().stream().anyMatch(Workload::connectsAtAnyTime)
                ? Partitioning.whole(topology)
                : Partitioning.of(topology);
        this.timeline = new Timeline(partitioning.count(), partitioning.windowNs(), partitioning.apart());
        this.pools = Stream.generate(PacketPool::ofHeadersOnly)
                .limit(partitioning.count())
                .toList();
        for (int node = 0; node < topology.nodes(); node++) {
            clocks.add(timeline.addClock(partitioning.partitionOf(node), shortestDelayNs(node)));
        }
        for (Topology.Cable cable : topology.cables()) {
            EventQueue clockA = clocks.get(cable.a());
            EventQueue clockB = clocks.get(cable.b());
            wires.add(new Wire(clockA, clockB, poolOf(cable.a()), cable.rateBps(), cable.delayNs()));
            wires.add(new Wire(clockB, clockA, poolOf(cable.b()), cable.rateBps(), cable.delayNs()));
        }
        for (Topology.HostPort port : hostPorts) {
            addNic(port.host(), scenario.hosts().get(port.host()), port.end(), random.split());
        }
        Map<Integer, SwitchPort> loneEnds = new HashMap<>();
        for (int node = topology.hosts(); node < topology.nodes(); node++) {
            Switch added = addSwitch(node, scenario.switches().get(switches.size()), random.split());
            for (SwitchPort port : added.ports()) {
                SwitchPort peer = loneEnds.put(ends.get(node).get(port.number()).cable(), port);
                if (peer != null) {
                    peers.put(port, peer);
                    peers.put(peer, port);
                }
            }
        }
        links.forEach(link -> linksByWire.put(link.wire, link));
    }

    /** Cables from other partitions do not count, since a window is short enough for them. */
    private long shortestDelayNs(int node) {
        boolean hasNeighbours = topology.isHost(node) && topology.servers().hostsEach() > 1;
        return ends.get(node).stream()
                .filter(end -> partitioning.partitionOf(end.peer()) == partitioning.partitionOf(node))
                .mapToLong(end -> topology.cables().get(end.cable()).delayNs())
                .reduce(hasNeighbours ? topology.servers().delayNs() : Timeline.MAX_LEAD_NS, Math::min);
    }

    private PacketPool poolOf(int node) {
        return pools.get(partitioning.partitionOf(node));
    }

    private void addNic(int node, HostSettings settings, Topology.CableEnd end, SplittableRandom random) {
        Wire out = wire(end.cable(), node);
        long delayNs = topology.cables().get(end.cable()).delayNs();
        Host host = new Host(
                nics.size(), topology.nameOf(node), settings, out, delayNs, clocks.get(node), poolOf(node), random);
        wire(end.cable(), end.peer()).connectTo(host::receive);
        nics.add(host);
        if (node == nicsByHost.size()) {
            nicsByHost.add(new ArrayList<>());
        }
        nicsByHost.get(node).add(host);
        links.add(new DirectedLink(host.name() + ">" + end.name(), node, end.peer(), out, host::pausedNs));
    }

    private Switch addSwitch(int node, SwitchSettings settings, SplittableRandom random) {
        Switch added =
                new Switch(topology.nameOf(node), settings.bufferBytes(), clocks.get(node), poolOf(node), random);
        Router router = new Router(added, switches.size(), routes, settings, clocks.get(node), random);
        MacAddress mac = new MacAddress(FIRST_SWITCH_MAC + switches.size());
        for (Topology.CableEnd end : ends.get(node)) {
            Wire out = wire(end.cable(), node);
            PortSettings own = settings.ports().get(added.ports().size());
            SwitchPort port = added.addPort(end.name(), own, out, new PauseRequests(mac, out.rateBps()));
            wire(end.cable(), end.peer()).connectTo(packet -> router.receive(packet, port));
            links.add(new DirectedLink(port.toString(), node, end.peer(), out, port::pausedNs));
        }
        switches.add(added);
        routers.add(router);
        return added;
    }

    private Wire wire(int cable, int from) {
        return wiresOf(cable).get(topology.cables().get(cable).a() == from ? 0 : 1);
    }

    public List<Wire> wiresOf(int cable) {
        return wires.subList(2 * cable, 2 * cable + 2);
    }

    void route(IntPredicate isUp) {
        routes =
                IntStream.range(0, topology.cables().size()).allMatch(isUp) ? intactRoutes : new Routes(topology, isUp);
        routers.forEach(router -> router.use(routes));
    }

    /** The links that a connection's packets take now, or took in the intact network, from the sender onwards. */
    public List<DirectedLink> linksOf(FlowKey flow) {
        Topology.HostPort first = hostPorts.get(flow.fromPort());
        boolean isSprayed = nics.get(flow.fromPort()).settings().extension().sprayPorts() > 1;
        Set<Wire> taken = new LinkedHashSet<>(List.of(wire(first.end().cable(), first.host())));
        for (Routes table : new LinkedHashSet<>(List.of(intactRoutes, routes))) {
            List<Integer> reached = new ArrayList<>(List.of(first.end().peer()));
            for (int i = 0; i < reached.size(); i++) {
                int node = reached.get(i);
                routers.get(node - topology.hosts())
                        .portsFor(flow, isSprayed, table)
                        .forEach(port -> {
                            Topology.CableEnd end = ends.get(node).get(port);
                            taken.add(wire(end.cable(), node));
                            if (!topology.isHost(end.peer()) && !reached.contains(end.peer())) {
                                reached.add(end.peer());
                            }
                        });
            }
        }
        return taken.stream().map(wire -> requireNonNull(linksByWire.get(wire))).toList();
    }

    /** Whether several threads may run it. */
    public boolean isPartitioned() {
        return partitioning.count() > 1;
    }

    public boolean hasPaused() {
        return switches.stream().anyMatch(each -> each.firstXoff().isPresent())
                || nics.stream().anyMatch(host -> host.pauseFramesSent() > 0);
    }

    /** Empty if a host is at the other end. */
    public Optional<SwitchPort> peerOf(SwitchPort port) {
        return Optional.ofNullable(peers.get(port));
    }

    public Timeline timeline() {
        return timeline;
    }

    /** The clock that all nodes share. */
    public EventQueue events() {
        return timeline.common();
    }

    /** One for each port of each host, in the order of {@link Topology#hostPorts}. */
    public List<Host> hosts() {
        return nics;
    }

    /** For each host, one for each of its ports. */
    public List<List<Host>> nicsByHost() {
        return nicsByHost;
    }

    public List<Switch> switches() {
        return switches;
    }

    public Stream<SwitchPort> ports() {
        return switches.stream().flatMap(each -> each.ports().stream());
    }

    public List<Router> routers() {
        return routers;
    }

    /** The links that leave hosts come first. */
    public List<DirectedLink> links() {
        return links;
    }
}
