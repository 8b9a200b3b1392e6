package org.jroce.fabric.topology;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;

/**
 * How a network is divided, so that several cores can simulate it. It follows from the topology alone, and never from
 * the number of cores.
 *
 * @param partitionByNode numbered from 0
 * @param windowNs no cable between two partitions is shorter
 * @param apart how many partitions, from the first on, have all the hosts and no cable to each other; or else 0
 */
public record Partitioning(List<Integer> partitionByNode, int count, long windowNs, int apart) {
    /** A smaller network fits in one core's cache, and its windows hold too little work to share. */
    public static final int FEWEST_HOSTS = 256;

    private static final int HOSTS_EACH = 64;
    private static final int SWITCH_PORTS_EACH = 128;

    public static Partitioning whole(Topology topology) {
        return new Partitioning(Collections.nCopies(topology.nodes(), 0), 1, 0, 0);
    }

    /** The window is the shortest cable between switches. Shorter cables, and servers, stay within a partition. */
    public static Partitioning of(Topology topology) {
        long windowNs = topology.cables().stream()
                .filter(cable -> topology.switches().size() == 1 || Math.min(cable.a(), cable.b()) >= topology.hosts())
                .mapToLong(Topology.Cable::delayNs)
                .min()
                .orElse(0);
        if (topology.hosts() < FEWEST_HOSTS || windowNs == 0) {
            return whole(topology);
        }
        List<List<Topology.CableEnd>> ends = topology.ends();
        int[] partitions = new int[topology.nodes()];
        Arrays.fill(partitions, -1);
        int count = 0;
        for (int host = 0, hosts = HOSTS_EACH; host < topology.hosts(); host++) {
            if (partitions[host] < 0) {
                if (hosts >= HOSTS_EACH) {
                    count++;
                    hosts = 0;
                }
                hosts += addWithNearNodes(topology, ends, windowNs, host, count - 1, partitions);
            }
        }
        int withHosts = count;
        for (int node = topology.hosts(), ports = SWITCH_PORTS_EACH; node < topology.nodes(); node++) {
            if (partitions[node] < 0) {
                if (ports >= SWITCH_PORTS_EACH) {
                    count++;
                    ports = 0;
                }
                partitions[node] = count - 1;
                ports += ends.get(node).size();
            }
        }
        boolean areApart = topology.cables().stream()
                .noneMatch(cable -> partitions[cable.a()] != partitions[cable.b()]
                        && Math.max(partitions[cable.a()], partitions[cable.b()]) < withHosts);
        return new Partitioning(IntStream.of(partitions).boxed().toList(), count, windowNs, areApart ? withHosts : 0);
    }

    /** Returns the number of hosts that were added. */
    private static int addWithNearNodes(
            Topology topology,
            List<List<Topology.CableEnd>> ends,
            long windowNs,
            int first,
            int partition,
            int[] partitions) {
        int hosts = 0;
        int hostsEach = topology.servers().hostsEach();
        Deque<Integer> reached = new ArrayDeque<>(List.of(first));
        while (!reached.isEmpty()) {
            int node = reached.remove();
            if (partitions[node] < 0) {
                partitions[node] = partition;
                ends.get(node).stream()
                        .filter(end -> topology.cables().get(end.cable()).delayNs() < windowNs)
                        .forEach(end -> reached.add(end.peer()));
                if (topology.isHost(node)) {
                    int firstOfServer = topology.servers().serverOf(node) * hostsEach;
                    reached.add(firstOfServer + (node + 1) % hostsEach);
                    hosts++;
                }
            }
        }
        return hosts;
    }

    public int partitionOf(int node) {
        return partitionByNode.get(node);
    }
}
