package org.jroce.fabric.topology;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.agrona.collections.Hashing;
import org.agrona.collections.Long2ObjectHashMap;

/** For each switch and each port of a host, the ports that lead there. Where there are several, ECMP chooses. */
public final class Routes {
    private static final int[] NONE = {};

    private final Topology topology;
    private final List<List<Topology.CableEnd>> ends;
    private final IntPredicate isUp;

    /** By host port: the number of the switch that it is plugged into, and that switch's port. */
    private final int[] lastSwitches;

    private final int[][] lastPorts;

    /** By last switch, and then by switch. The hosts of one switch share their routes as far as that switch. */
    private final int[][][] onward;

    /** By switch and host port. */
    private final Long2ObjectHashMap<int[]> fixed = new Long2ObjectHashMap<>();

    /** For each switch. It has few sets of ports, however many hosts they lead to. */
    private final List<Map<BitSet, int[]>> portSets = new ArrayList<>();

    /** @param isUp says of each cable whether it can be used. Static routes ignore this */
    public Routes(Topology topology, IntPredicate isUp) {
        this.topology = topology;
        this.ends = topology.ends();
        this.isUp = isUp;
        List<Topology.HostPort> hostPorts = topology.hostPorts(ends);
        this.lastSwitches = new int[hostPorts.size()];
        this.lastPorts = new int[hostPorts.size()][];
        this.onward = new int[topology.switches().size()][][];
        topology.switches().forEach(name -> portSets.add(new HashMap<>()));
        for (int to = 0; to < hostPorts.size(); to++) {
            Topology.CableEnd last = hostPorts.get(to).end();
            lastSwitches[to] = last.peer() - topology.hosts();
            lastPorts[to] = portsOf(last.peer(), end -> end.cable() == last.cable());
            if (onward[lastSwitches[to]] == null) {
                onward[lastSwitches[to]] = routeTo(last.peer());
            }
        }
        for (Topology.StaticRoute route : topology.routes()) {
            fixed.put(
                    Hashing.compoundKey(route.at() - topology.hosts(), route.host()),
                    portsOf(route.at(), end -> end.peer() == route.via()));
        }
    }

    /** Empty if there is no route. The caller must not change it. */
    public int[] ways(int switchNumber, int hostPort) {
        int[] given = fixed.isEmpty() ? null : fixed.get(Hashing.compoundKey(switchNumber, hostPort));
        if (given != null) {
            return given;
        }
        int lastSwitch = lastSwitches[hostPort];
        return lastSwitch == switchNumber ? lastPorts[hostPort] : onward[lastSwitch][switchNumber];
    }

    /** Each set of ports among which this switch has a choice. */
    public Stream<int[]> equalWays(int switchNumber) {
        return IntStream.range(0, lastPorts.length)
                .mapToObj(hostPort -> ways(switchNumber, hostPort))
                .filter(ways -> ways.length > 1)
                .distinct();
    }

    private int[][] routeTo(int lastSwitch) {
        int[] distances = topology.distances(ends, IntStream.of(lastSwitch), isUp);
        return IntStream.range(topology.hosts(), topology.nodes())
                .mapToObj(node -> distances[node] <= 0
                        ? NONE
                        : portsOf(node, end -> distances[end.peer()] == distances[node] - 1 && isUp.test(end.cable())))
                .toArray(int[][]::new);
    }

    private int[] portsOf(int node, Predicate<Topology.CableEnd> leadsThere) {
        List<Topology.CableEnd> own = ends.get(node);
        BitSet found = new BitSet(own.size());
        for (int port = 0; port < own.size(); port++) {
            found.set(port, leadsThere.test(own.get(port)));
        }
        return portSets.get(node - topology.hosts())
                .computeIfAbsent(found, ports -> ports.stream().toArray());
    }
}
