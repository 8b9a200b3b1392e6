package org.jroce.fabric.topology;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.agrona.collections.IntArrayQueue;

/**
 * Hosts, switches and the cables between them. Nodes are numbered with the hosts first, and a host has one cable for
 * each plane of the network.
 *
 * @param hostIds rising: the number by which a scenario knows each host. Only a topology file leaves gaps
 * @param routes those that are fixed; all others follow the shortest paths
 */
public record Topology(
        List<Integer> hostIds, List<String> switches, List<Cable> cables, List<StaticRoute> routes, Servers servers) {
    public static final int MAX_HOSTS = 16_384;
    public static final int MAX_SWITCHES = 4096;
    public static final int MAX_CABLES = 131_072;
    public static final int MAX_PLANES = 8;

    /** A link in both directions. Two nodes may have several. */
    public record Cable(int a, int b, double rateBps, long delayNs) {
        public boolean joins(int one, int other) {
            return (a == one && b == other) || (a == other && b == one);
        }
    }

    /** At this switch, frames for this host go to this neighbour. */
    public record StaticRoute(int at, int host, int via) {}

    /**
     * Hosts that stand next to each other in the numbering form a server, in which a fast link joins them.
     *
     * @param rateBps at which each host can send to the others
     */
    public record Servers(int hostsEach, double rateBps, long delayNs) {
        /** Each host is a server of its own. */
        public static final Servers NONE = new Servers(1, 0, 0);

        public int serverOf(int host) {
            return host / hostsEach;
        }
    }

    /** One cable of a host. It has an address of its own, to which switches route. */
    public record HostPort(int host, CableEnd end) {}

    /** With the hosts' IDs counted from 0. */
    public Topology(int hosts, List<String> switches, List<Cable> cables, List<StaticRoute> routes) {
        this(IntStream.range(0, hosts).boxed().toList(), switches, cables, routes, Servers.NONE);
    }

    public int hosts() {
        return hostIds.size();
    }

    public int idOf(int host) {
        return hostIds.get(host);
    }

    /** Negative if no host has this ID. */
    public int hostOf(int id) {
        return Collections.binarySearch(hostIds, id);
    }

    /** The end of an error message, for an ID that is no host's. */
    public String whyNoHost(int id) {
        if (switches.contains("s" + id)) {
            return "node " + id + " is a switch, and only a host can send or receive";
        }
        return "the topology has no host " + id + ". Its " + hosts() + " hosts have IDs from " + idOf(0) + " to "
                + idOf(hosts() - 1);
    }

    public int nodes() {
        return hosts() + switches.size();
    }

    public boolean isHost(int node) {
        return node < hosts();
    }

    public String nameOf(int node) {
        return isHost(node) ? "h" + idOf(node) : switches.get(node - hosts());
    }

    public List<String> names() {
        return IntStream.range(0, nodes()).mapToObj(this::nameOf).toList();
    }

    /** The numbers of the cables between two nodes. */
    public List<Integer> cablesBetween(int one, int other) {
        return IntStream.range(0, cables.size())
                .filter(cable -> cables.get(cable).joins(one, other))
                .boxed()
                .toList();
    }

    /** For each node, the ends of cables that it has, in the order of its ports. */
    public List<List<CableEnd>> ends() {
        List<List<CableEnd>> ends =
                Stream.<List<CableEnd>>generate(ArrayList::new).limit(nodes()).toList();
        Map<Long, Integer> seen = new HashMap<>();
        for (int number = 0; number < cables.size(); number++) {
            Cable cable = cables.get(number);
            long pair = (long) Math.min(cable.a(), cable.b()) * nodes() + Math.max(cable.a(), cable.b());
            int parallel = seen.merge(pair, 1, Integer::sum);
            String suffix = parallel == 1 ? "" : "/" + parallel;
            ends.get(cable.a()).add(new CableEnd(number, cable.b(), nameOf(cable.b()) + suffix));
            ends.get(cable.b()).add(new CableEnd(number, cable.a(), nameOf(cable.a()) + suffix));
        }
        return ends;
    }

    /** The first port of each host, whose number is thus the host's own, and then all further ones. */
    public List<HostPort> hostPorts(List<List<CableEnd>> ends) {
        List<HostPort> ports = new ArrayList<>();
        for (int plane = 0; plane < MAX_PLANES; plane++) {
            for (int host = 0; host < hosts(); host++) {
                if (plane < ends.get(host).size()) {
                    ports.add(new HostPort(host, ends.get(host).get(plane)));
                }
            }
        }
        return ports;
    }

    /** A port. It is named after its peer, with {@code /2} and so on for further cables to the same one. */
    public record CableEnd(int cable, int peer, String name) {}

    /**
     * For each node, how many cables away from the nearest of these it is; -1 if there is no way. No way leads to a
     * host, so none leads through one.
     */
    public int[] distances(List<List<CableEnd>> ends, IntStream from, IntPredicate isUp) {
        int[] distances = new int[ends.size()];
        Arrays.fill(distances, -1);
        IntArrayQueue frontier = new IntArrayQueue();
        from.forEach(node -> {
            distances[node] = 0;
            frontier.addInt(node);
        });
        while (!frontier.isEmpty()) {
            int node = frontier.pollInt();
            for (CableEnd end : ends.get(node)) {
                if (distances[end.peer()] < 0 && !isHost(end.peer()) && isUp.test(end.cable())) {
                    distances[end.peer()] = distances[node] + 1;
                    frontier.addInt(end.peer());
                }
            }
        }
        return distances;
    }
}
