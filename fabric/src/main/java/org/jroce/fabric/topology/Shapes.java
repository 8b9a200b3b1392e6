package org.jroce.fabric.topology;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The usual topologies. */
public final class Shapes {
    private final int hosts;
    private final Speeds speeds;
    private final List<String> switches = new ArrayList<>();
    private final List<Topology.Cable> cables = new ArrayList<>();

    /** The cables to hosts, and those between switches. */
    public record Speeds(double hostBps, double uplinkBps, long hostDelayNs, long uplinkDelayNs) {}

    /**
     * One plane of a cluster of servers. Each pod has its own spines, and the jth spine of each pod leads to the jth
     * set of cores.
     *
     * @param rails how many leaves a server's hosts are spread over: as many as it has hosts, or 1
     * @param leaves of all pods
     * @param spines in each pod
     * @param cores in each set; 0 for two tiers
     */
    public record RailPlane(
            int rails,
            int hostsPerLeaf,
            int leaves,
            int leavesPerPod,
            int uplinksPerLeaf,
            int spines,
            int uplinksPerSpine,
            int cores) {
        public int pods() {
            return (leaves + leavesPerPod - 1) / leavesPerPod;
        }

        public long switches() {
            return leaves + (long) spines * (pods() + cores);
        }

        public long uplinks() {
            return (long) leaves * uplinksPerLeaf + (long) pods() * spines * uplinksPerSpine;
        }

        int leafOf(int host) {
            return host / (hostsPerLeaf * rails) * rails + host % rails;
        }
    }

    private Shapes(int hosts, Speeds speeds) {
        this.hosts = hosts;
        this.speeds = speeds;
    }

    public static Topology star(int hosts, Speeds speeds) {
        Shapes shape = new Shapes(hosts, speeds);
        shape.addEdge("s", 1);
        return shape.build();
    }

    public static Topology leafSpine(int leaves, int spines, int hostsPerLeaf, int parallel, Speeds speeds) {
        Shapes shape = new Shapes(leaves * hostsPerLeaf, speeds);
        int firstLeaf = shape.addEdge("leaf", leaves);
        int firstSpine = shape.addTier("spine", spines);
        for (int leaf = 0; leaf < leaves; leaf++) {
            shape.addUplinks(firstLeaf + leaf, spines * parallel, firstSpine, spines);
        }
        return shape.build();
    }

    /** k pods of k/2 edge and k/2 aggregation switches. The jth of the latter leads to the jth k/2 of the cores. */
    public static Topology fatTree(int k, Speeds speeds) {
        int half = k / 2;
        Shapes shape = new Shapes(k * half * half, speeds);
        int firstEdge = shape.addEdge("edge", k * half);
        int firstAggregation = shape.addTier("agg", k * half);
        int firstCore = shape.addTier("core", half * half);
        for (int i = 0; i < k * half; i++) {
            for (int uplink = 0; uplink < half; uplink++) {
                shape.addUplink(firstEdge + i, firstAggregation + i / half * half + uplink);
                shape.addUplink(firstAggregation + i, firstCore + i % half * half + uplink);
            }
        }
        return shape.build();
    }

    /** The planes are alike, and only the hosts join them. */
    public static Topology rail(int hosts, int planes, RailPlane plane, Topology.Servers servers, Speeds speeds) {
        Shapes shape = new Shapes(hosts, speeds);
        int spinesPerPlane = plane.pods() * plane.spines;
        int coresPerPlane = plane.spines * plane.cores;
        int firstLeaf = shape.addTier("leaf", planes * plane.leaves);
        int firstSpine = shape.addTier("spine", planes * spinesPerPlane);
        int firstCore = shape.addTier("core", planes * coresPerPlane);
        for (int i = 0; i < planes; i++) {
            shape.addPlane(
                    plane,
                    firstLeaf + i * plane.leaves,
                    firstSpine + i * spinesPerPlane,
                    firstCore + i * coresPerPlane);
        }
        Topology network = shape.build();
        return new Topology(network.hostIds(), network.switches(), network.cables(), List.of(), servers);
    }

    private void addPlane(RailPlane plane, int firstLeaf, int firstSpine, int firstCore) {
        IntStream.range(0, hosts).forEach(host -> addHostLink(host, firstLeaf + plane.leafOf(host)));
        for (int leaf = 0; leaf < plane.leaves; leaf++) {
            int ownSpines = firstSpine + leaf / plane.leavesPerPod * plane.spines;
            addUplinks(firstLeaf + leaf, plane.uplinksPerLeaf, ownSpines, plane.spines);
        }
        for (int spine = 0; spine < plane.pods() * plane.spines; spine++) {
            int ownCores = firstCore + spine % plane.spines * plane.cores;
            addUplinks(firstSpine + spine, plane.uplinksPerSpine, ownCores, plane.cores);
        }
    }

    private void addUplinks(int lower, int uplinks, int firstUpper, int uppers) {
        IntStream.range(0, uplinks).forEach(uplink -> addUplink(lower, firstUpper + uplink / (uplinks / uppers)));
    }

    /** Returns the number of its first node. */
    private int addTier(String prefix, int count) {
        int first = hosts + switches.size();
        IntStream.range(0, count).forEach(i -> switches.add(prefix + i));
        return first;
    }

    private int addEdge(String prefix, int count) {
        int first = addTier(prefix, count);
        for (int host = 0; host < hosts; host++) {
            addHostLink(host, first + host / (hosts / count));
        }
        return first;
    }

    private void addHostLink(int host, int leaf) {
        cables.add(new Topology.Cable(host, leaf, speeds.hostBps(), speeds.hostDelayNs()));
    }

    private void addUplink(int lower, int upper) {
        cables.add(new Topology.Cable(lower, upper, speeds.uplinkBps(), speeds.uplinkDelayNs()));
    }

    private Topology build() {
        return new Topology(hosts, List.copyOf(switches), List.copyOf(cables), List.of());
    }
}
