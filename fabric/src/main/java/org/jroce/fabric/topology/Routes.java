package org.jroce.fabric.topology;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** For each switch and host, the ports that lead there. Where there are several, ECMP chooses. */
public final class Routes {
    private static final int[] NONE = {};

    private final Topology topology;
    private final List<List<Topology.CableEnd>> ends;
    private final IntPredicate isUp;
    private final int[][][] ports;

    /** @param isUp says of each cable whether it can be used. Static routes ignore this */
    public Routes(Topology topology, IntPredicate isUp) {
        this.topology = topology;
        this.ends = topology.ends();
        this.isUp = isUp;
        this.ports = new int[topology.switches().size()][topology.hosts()][];
        IntStream.range(0, topology.hosts())
                .boxed()
                .collect(Collectors.groupingBy(host -> ends.get(host).get(0).peer()))
                .forEach(this::routeTo);
        for (Topology.StaticRoute route : topology.routes()) {
            ports[route.at() - topology.hosts()][route.host()] = portsOf(route.at(), end -> end.peer() == route.via());
        }
    }

    /** The table of one switch, by host. */
    public int[][] of(int switchNumber) {
        return ports[switchNumber];
    }

    /** The hosts of one switch share their routes as far as that switch, so one search serves them all. */
    private void routeTo(int lastSwitch, List<Integer> hosts) {
        int[] distances = Topology.distances(ends, IntStream.of(lastSwitch), isUp);
        for (int node = topology.hosts(); node < topology.nodes(); node++) {
            int nearer = distances[node] - 1;
            int[] onward =
                    nearer < 0 ? NONE : portsOf(node, end -> distances[end.peer()] == nearer && isUp.test(end.cable()));
            for (int host : hosts) {
                ports[node - topology.hosts()][host] =
                        node == lastSwitch ? portsOf(node, end -> end.peer() == host) : onward;
            }
        }
    }

    private int[] portsOf(int node, Predicate<Topology.CableEnd> leadsThere) {
        List<Topology.CableEnd> own = ends.get(node);
        int[] found = new int[own.size()];
        int count = 0;
        for (int port = 0; port < found.length; port++) {
            if (leadsThere.test(own.get(port))) {
                found[count++] = port;
            }
        }
        return Arrays.copyOf(found, count);
    }
}
