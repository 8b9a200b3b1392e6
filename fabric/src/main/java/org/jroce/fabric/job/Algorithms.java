package org.jroce.fabric.job;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Who sends what to whom in each collective. As in NCCL, a group with several ranks in each server divides the data
 * over as many channels, and each channel leaves and enters the servers through other NICs.
 */
final class Algorithms {
    /** The places of the group's ranks, by server. */
    private final List<List<Integer>> servers;

    private final int ranks;
    private final int channels;
    private final List<Edge> edges = new ArrayList<>();

    private Algorithms(List<List<Integer>> servers) {
        this.servers = servers;
        this.ranks = servers.stream().mapToInt(List::size).sum();
        this.channels = servers.size() == 1
                ? 1
                : servers.stream().mapToInt(List::size).min().orElseThrow();
    }

    /**
     * @param serverByPlace the server of each of the group's ranks
     * @param roundTripBytes gives what a NIC can send in the group's longest round trip
     */
    static List<Edge> edgesOf(
            Collective collective, long sizeBytes, List<Integer> serverByPlace, LongSupplier roundTripBytes) {
        Algorithms group = new Algorithms(List.copyOf(IntStream.range(0, serverByPlace.size())
                .boxed()
                .collect(Collectors.groupingBy(serverByPlace::get, LinkedHashMap::new, Collectors.toList()))
                .values()));
        switch (collective) {
            case RING_ALLREDUCE -> group.addRings(sizeBytes, 2 * (group.ranks - 1));
            case ALLGATHER, REDUCE_SCATTER -> group.addRings(sizeBytes, group.ranks - 1);
            case TREE_ALLREDUCE -> group.addTrees(sizeBytes, roundTripBytes.getAsLong());
            case ALL_TO_ALL -> group.addAllPairs(sizeBytes);
            case SEND_NEXT, SEND_PREVIOUS -> group.addSends(sizeBytes, collective == Collective.SEND_NEXT);
        }
        return group.edges;
    }

    static long shareBytes(long bytes, long parts) {
        return (bytes + parts - 1) / parts;
    }

    /** In each step a rank passes one chunk on to the next: first its own, and then the one that it last received. */
    private void addRings(long sizeBytes, int steps) {
        int chunkBytes = (int) shareBytes(sizeBytes, (long) ranks * channels);
        for (int channel = 0; channel < channels; channel++) {
            List<Integer> ring = ringOf(channel);
            int first = edges.size();
            for (int i = 0; i < ranks; i++) {
                List<Integer> input = List.of(first + (i + ranks - 1) % ranks);
                edges.add(new Edge(ring.get(i), ring.get((i + 1) % ranks), chunkBytes, steps, input, 1));
            }
        }
    }

    /** Every other server is walked backwards, so that a ring enters a server on the rail by which it left the last. */
    private List<Integer> ringOf(int channel) {
        List<Integer> ring = new ArrayList<>();
        for (int server = 0; server < servers.size(); server++) {
            List<Integer> chain = chainOf(server, channel);
            if (server % 2 == 1 && channels > 1) {
                Collections.reverse(chain);
            }
            ring.addAll(chain);
        }
        return ring;
    }

    /** A server's ranks, from the one whose NIC serves this channel. */
    private List<Integer> chainOf(int server, int channel) {
        List<Integer> chain = new ArrayList<>(servers.get(server));
        Collections.rotate(chain, -channel);
        return chain;
    }

    private void addTrees(long sizeBytes, long roundTripBytes) {
        for (int channel = 0; channel < channels; channel++) {
            int own = channel;
            List<List<Integer>> chains = IntStream.range(0, servers.size())
                    .mapToObj(server -> chainOf(server, own))
                    .toList();
            DoubleBinaryTree.addTo(edges, chains, shareBytes(sizeBytes, channels), roundTripBytes);
        }
    }

    private void addAllPairs(long sizeBytes) {
        for (int from = 0; from < ranks; from++) {
            for (int turn = 0; turn < ranks - 1; turn++) {
                edges.add(ofAllToAll(sizeBytes, ranks, from, turn));
            }
        }
    }

    /** In each turn every rank sends as many places further, so that no two send to the same one. */
    static Edge ofAllToAll(long sizeBytes, int ranks, int from, int turn) {
        return Edge.ofOneMessage(from, (from + 1 + turn) % ranks, shareBytes(sizeBytes, ranks));
    }

    private void addSends(long sizeBytes, boolean isForward) {
        for (int stage = 1; stage < ranks; stage++) {
            edges.add(
                    isForward
                            ? Edge.ofOneMessage(stage - 1, stage, sizeBytes)
                            : Edge.ofOneMessage(stage, stage - 1, sizeBytes));
        }
    }
}
