package org.jroce.fabric.network;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
import org.jroce.fabric.topology.Routes;
import org.jroce.fabric.topology.Topology;

/** The hosts, switches and wires of one simulation. */
public final class Network {
    private static final long FIRST_SWITCH_MAC = 0x0200_0001_0000L;

    private final Topology topology;
    private final Timeline timeline = new Timeline();
    private final List<EventQueue> clocks = new ArrayList<>();
    private final PacketPool pool = PacketPool.ofHeadersOnly();
    private final List<Host> hosts = new ArrayList<>();
    private final List<Switch> switches = new ArrayList<>();
    private final List<Router> routers = new ArrayList<>();
    private final List<DirectedLink> links = new ArrayList<>();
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
        List<List<Topology.CableEnd>> ends = topology.ends();
        for (List<Topology.CableEnd> own : ends) {
            clocks.add(timeline.addClock(own.stream()
                    .mapToLong(end -> topology.cables().get(end.cable()).delayNs())
                    .min()
                    .orElse(0)));
        }
        for (Topology.Cable cable : topology.cables()) {
            EventQueue clockA = clocks.get(cable.a());
            EventQueue clockB = clocks.get(cable.b());
            wires.add(new Wire(clockA, clockB, pool, cable.rateBps(), cable.delayNs()));
            wires.add(new Wire(clockB, clockA, pool, cable.rateBps(), cable.delayNs()));
        }
        for (int node = 0; node < topology.hosts(); node++) {
            addHost(node, scenario.hosts().get(node), ends.get(node).get(0), random.split());
        }
        Map<Integer, SwitchPort> loneEnds = new HashMap<>();
        for (int node = topology.hosts(); node < topology.nodes(); node++) {
            Switch added = addSwitch(node, scenario.switches().get(switches.size()), ends.get(node), random.split());
            for (SwitchPort port : added.ports()) {
                SwitchPort peer = loneEnds.put(ends.get(node).get(port.number()).cable(), port);
                if (peer != null) {
                    peers.put(port, peer);
                    peers.put(peer, port);
                }
            }
        }
        route(cable -> true);
    }

    private void addHost(int node, HostSettings settings, Topology.CableEnd end, SplittableRandom random) {
        Wire out = wire(end.cable(), node);
        long delayNs = topology.cables().get(end.cable()).delayNs();
        Host host = new Host(node, topology.nameOf(node), settings, out, delayNs, clocks.get(node), pool, random);
        wire(end.cable(), end.peer()).connectTo(host::receive);
        hosts.add(host);
        links.add(new DirectedLink(host.name() + ">" + end.name(), node, end.peer(), out, host::pausedNs));
    }

    private Switch addSwitch(int node, SwitchSettings settings, List<Topology.CableEnd> ends, SplittableRandom random) {
        Switch added = new Switch(topology.nameOf(node), settings.bufferBytes(), clocks.get(node), pool, random);
        Router router = new Router(added, settings, clocks.get(node), random);
        MacAddress mac = new MacAddress(FIRST_SWITCH_MAC + switches.size());
        for (Topology.CableEnd end : ends) {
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
        Routes routes = new Routes(topology, isUp);
        IntStream.range(0, routers.size()).forEach(number -> routers.get(number).use(routes.of(number)));
    }

    public boolean hasPaused() {
        return switches.stream().anyMatch(each -> each.firstXoff().isPresent())
                || hosts.stream().anyMatch(host -> host.pauseFramesSent() > 0);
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

    public PacketPool pool() {
        return pool;
    }

    public List<Host> hosts() {
        return hosts;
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
