package org.jroce.fabric.topology;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The best way from one host to another in the intact network. Where ECMP has a choice, that is the way whose slowest
 * link is the fastest, and of those the one with the least delay. It is in the first plane.
 */
public final class Paths {
    private static final Comparator<RestOfPath> BEST_FIRST =
            Comparator.comparingDouble(RestOfPath::slowestBps).reversed().thenComparingLong(RestOfPath::delayNs);

    private final Topology topology;
    private final List<List<Topology.CableEnd>> ends;
    private final Routes routes;

    /** By switch and destination. */
    private final Int2ObjectHashMap<Optional<RestOfPath>> known = new Int2ObjectHashMap<>();

    /**
     * The way from a switch to the destination's switch.
     *
     * @param cable null if they are the same
     */
    private record RestOfPath(
            Topology.@Nullable Cable cable, @Nullable RestOfPath next, double slowestBps, long delayNs) {
        RestOfPath after(Topology.Cable first) {
            return new RestOfPath(first, this, Math.min(slowestBps, first.rateBps()), delayNs + first.delayNs());
        }
    }

    public Paths(Topology topology) {
        this.topology = topology;
        this.ends = topology.ends();
        this.routes = new Routes(topology, cable -> true);
    }

    /** Empty if no route leads there. */
    public List<Topology.Cable> between(int from, int to) {
        Topology.CableEnd first = ends.get(from).get(0);
        List<Topology.Cable> cables = new ArrayList<>();
        best(first.peer(), to).ifPresent(way -> {
            cables.add(cableOf(first));
            for (RestOfPath hop = way; hop.cable != null; hop = requireNonNull(hop.next)) {
                cables.add(hop.cable);
            }
            cables.add(cableOf(ends.get(to).get(0)));
        });
        return cables;
    }

    /** The longest that a frame and its answer take between any two hosts, if no queue holds them up. */
    public long longestRoundTripNs(int frameLineBytes, int answerLineBytes) {
        ToDoubleFunction<Topology.Cable> bothWaysNs =
                cable -> 2 * cable.delayNs() + 8e9 * (frameLineBytes + answerLineBytes) / cable.rateBps();
        // The hosts of one switch differ only in their own cables, so the two slowest stand for them all.
        List<Integer> farthest = IntStream.range(0, topology.hosts())
                .boxed()
                .sorted(Comparator.comparingDouble(
                        host -> -bothWaysNs.applyAsDouble(cableOf(ends.get(host).get(0)))))
                .collect(Collectors.groupingBy(host -> ends.get(host).get(0).peer()))
                .values()
                .stream()
                .flatMap(hosts -> hosts.stream().limit(2))
                .toList();
        return (long) Math.ceil(farthest.stream()
                .flatMap(from -> farthest.stream().filter(to -> from < to).map(to -> between(from, to)))
                .mapToDouble(way -> way.stream().mapToDouble(bothWaysNs).sum())
                .max()
                .orElse(1));
    }

    private Optional<RestOfPath> best(int node, int to) {
        int lastSwitch = ends.get(to).get(0).peer();
        // Without static routes, the hosts of one switch share their ways as far as that switch.
        int key = node * topology.nodes() + (topology.routes().isEmpty() ? lastSwitch : to);
        Optional<RestOfPath> way = known.get(key);
        if (way == null) {
            known.put(key, Optional.empty()); // Static routes may form a loop, which then ends here.
            way = node == lastSwitch
                    ? Optional.of(new RestOfPath(null, null, Double.POSITIVE_INFINITY, 0))
                    : IntStream.of(routes.ways(node - topology.hosts(), to))
                            .mapToObj(ends.get(node)::get)
                            .flatMap(end -> best(end.peer(), to).map(rest -> rest.after(cableOf(end))).stream())
                            .min(BEST_FIRST);
            known.put(key, way);
        }
        return way;
    }

    private Topology.Cable cableOf(Topology.CableEnd end) {
        return topology.cables().get(end.cable());
    }
}
