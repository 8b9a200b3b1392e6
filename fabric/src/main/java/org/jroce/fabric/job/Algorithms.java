package org.jroce.fabric.job;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Who sends what to whom in each collective. As in NCCL, a group with several ranks in each server divides the data
 * over as many channels, and each channel leaves and enters the servers through other NICs.
 */
final class Algorithms {
    /** A tree passes its data on in pieces, so that all its levels work at once. */
    private static final int TREE_CHUNK_BYTES = 64 << 10;

    private static final int TREES = 2;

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

    /** @param serverByPlace the server of each of the group's ranks */
    static List<Edge> edgesOf(Collective collective, long sizeBytes, List<Integer> serverByPlace) {
        Algorithms group = new Algorithms(List.copyOf(IntStream.range(0, serverByPlace.size())
                .boxed()
                .collect(Collectors.groupingBy(serverByPlace::get, LinkedHashMap::new, Collectors.toList()))
                .values()));
        switch (collective) {
            case RING_ALLREDUCE -> group.addRings(sizeBytes, 2 * (group.ranks - 1));
            case ALLGATHER, REDUCE_SCATTER -> group.addRings(sizeBytes, group.ranks - 1);
            case TREE_ALLREDUCE -> group.addTrees(sizeBytes);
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

    /**
     * Two binary trees of servers carry half of the data each, up to the root and down again. The second is shifted by
     * one server, so that the inner nodes of each are leaves of the other. Inside a server the ranks form a chain.
     */
    private void addTrees(long sizeBytes) {
        long treeBytes = shareBytes(sizeBytes, (long) TREES * channels);
        long chunks = shareBytes(treeBytes, TREE_CHUNK_BYTES);
        for (int channel = 0; channel < channels; channel++) {
            for (int shift = 0; shift < TREES; shift++) {
                Map<Integer, List<Integer>> children = new HashMap<>();
                int root = addChildren(children, channel, shift);
                Tree tree = new Tree(children, (int) shareBytes(treeBytes, chunks), chunks);
                tree.addBroadcast(root, tree.addReduce(root));
            }
        }
    }

    /** Returns the root. The servers are numbered from 1 in the tree's own order, in which the odd ones are leaves. */
    private int addChildren(Map<Integer, List<Integer>> children, int channel, int shift) {
        IntFunction<List<Integer>> chainAt = number -> chainOf((number - 1 + shift) % servers.size(), channel);
        BiConsumer<Integer, Integer> adopt = (parent, child) ->
                children.computeIfAbsent(parent, key -> new ArrayList<>()).add(child);
        int root = Integer.highestOneBit(servers.size());
        for (int number = 1; number <= servers.size(); number++) {
            List<Integer> chain = chainAt.apply(number);
            IntStream.range(1, chain.size()).forEach(i -> adopt.accept(chain.get(i - 1), chain.get(i)));
            if (number != root) {
                adopt.accept(chainAt.apply(parentOf(number)).get(0), chain.get(0));
            }
        }
        return chainAt.apply(root).get(0);
    }

    /** A node's lowest set bit is its height. Where the tree is not full, a missing parent is passed over. */
    private int parentOf(int number) {
        int bit = Integer.lowestOneBit(number);
        int parent = (number - bit) | (bit << 1);
        return parent <= servers.size() ? parent : parentOf(parent);
    }

    private final class Tree {
        private final Map<Integer, List<Integer>> children;
        private final int chunkBytes;
        private final long chunks;

        Tree(Map<Integer, List<Integer>> children, int chunkBytes, long chunks) {
            this.children = children;
            this.chunkBytes = chunkBytes;
            this.chunks = chunks;
        }

        /** Returns the edges from the rank's children. */
        List<Integer> addReduce(int rank) {
            return children.getOrDefault(rank, List.of()).stream()
                    .map(child -> add(child, rank, addReduce(child)))
                    .toList();
        }

        void addBroadcast(int rank, List<Integer> inputs) {
            children.getOrDefault(rank, List.of())
                    .forEach(child -> addBroadcast(child, List.of(add(rank, child, inputs))));
        }

        private int add(int from, int to, List<Integer> inputs) {
            edges.add(new Edge(from, to, chunkBytes, chunks, inputs, 0));
            return edges.size() - 1;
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
