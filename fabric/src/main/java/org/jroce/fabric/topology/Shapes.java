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
    public record Speeds(double hostBps, double uplinkBps, long delayNs) {}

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
            for (int uplink = 0; uplink < spines * parallel; uplink++) {
                shape.addUplink(firstLeaf + leaf, firstSpine + uplink / parallel);
            }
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

    /** Returns the number of its first node. */
    private int addTier(String prefix, int count) {
        int first = hosts + switches.size();
        IntStream.range(0, count).forEach(i -> switches.add(prefix + i));
        return first;
    }

    private int addEdge(String prefix, int count) {
        int first = addTier(prefix, count);
        for (int host = 0; host < hosts; host++) {
            cables.add(new Topology.Cable(host, first + host / (hosts / count), speeds.hostBps(), speeds.delayNs()));
        }
        return first;
    }

    private void addUplink(int lower, int upper) {
        cables.add(new Topology.Cable(lower, upper, speeds.uplinkBps(), speeds.delayNs()));
    }

    private Topology build() {
        return new Topology(hosts, List.copyOf(switches), List.copyOf(cables), List.of());
    }
}
