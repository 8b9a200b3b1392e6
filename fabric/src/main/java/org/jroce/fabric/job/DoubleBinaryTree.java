package org.jroce.fabric.job;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.agrona.BitUtil;
import org.jroce.core.wire.PathMtu;
import org.jroce.transport.queue.WorkRequest;

/**
 * NCCL's tree all-reduce. Two binary trees of servers carry half of the data each, up to the root and down again, in
 * chunks, so that all levels work at once. The second tree is shifted by one server, so that the inner nodes of each
 * are leaves of the other. Inside a server the ranks form a chain.
 */
final class DoubleBinaryTree {
    private static final int TREES = 2;

    /** A rank sends on four edges. With four chunks in flight on each, this fills the link and builds little queue. */
    private static final int CHUNKS_IN_ROUND_TRIP = 9;

    private static final int FEWEST_CHUNK_BYTES = 2 * PathMtu.MAX_BYTES;

    /**
     * A leaf runs this far ahead of the results that come back, for each level. Going further would only delay them.
     */
    private static final int CHUNKS_AHEAD_BY_LEVEL = 8;

    private final List<Edge> edges;
    private final int chunkBytes;
    private final long chunks;
    private final Map<Integer, List<Integer>> children = new HashMap<>();
    private final Map<Integer, Integer> edgesFromLeaves = new HashMap<>();

    private DoubleBinaryTree(List<Edge> edges, int chunkBytes, long chunks) {
        this.edges = edges;
        this.chunkBytes = chunkBytes;
        this.chunks = chunks;
    }

    /** @param chains for each server, its ranks, of which the first talks to other servers */
    static void addTo(List<Edge> edges, List<List<Integer>> chains, long sizeBytes, long roundTripBytes) {
        long treeBytes = Algorithms.shareBytes(sizeBytes, TREES);
        long wantedBytes = Math.min(WorkRequest.MAX_MESSAGE_BYTES / 2, roundTripBytes / CHUNKS_IN_ROUND_TRIP);
        long chunks = Algorithms.shareBytes(
                treeBytes, Math.max(FEWEST_CHUNK_BYTES, BitUtil.align(wantedBytes, (long) PathMtu.MAX_BYTES)));
        List<List<Integer>> shifted = new ArrayList<>(chains);
        for (int i = 0; i < TREES; i++) {
            DoubleBinaryTree tree = new DoubleBinaryTree(edges, (int) Algorithms.shareBytes(treeBytes, chunks), chunks);
            int root = tree.join(shifted);
            tree.addBroadcast(root, tree.addReduce(root), CHUNKS_AHEAD_BY_LEVEL * tree.levelsFrom(root));
            Collections.rotate(shifted, -1);
        }
    }

    /** Returns the root. The servers are numbered from 1, and a number's lowest set bit is its height in the tree. */
    private int join(List<List<Integer>> chains) {
        int root = Integer.highestOneBit(chains.size());
        for (int number = 1; number <= chains.size(); number++) {
            List<Integer> chain = chains.get(number - 1);
            IntStream.range(1, chain.size())
                    .forEach(i -> childrenOf(chain.get(i - 1)).add(chain.get(i)));
            if (number != root) {
                childrenOf(chains.get(parentOf(number, chains.size()) - 1).get(0))
                        .add(chain.get(0));
            }
        }
        return chains.get(root - 1).get(0);
    }

    /** Where the tree is not full, a missing parent is passed over. */
    private static int parentOf(int number, int servers) {
        int bit = Integer.lowestOneBit(number);
        int parent = (number - bit) | (bit << 1);
        return parent <= servers ? parent : parentOf(parent, servers);
    }

    private List<Integer> childrenOf(int rank) {
        return children.computeIfAbsent(rank, key -> new ArrayList<>());
    }

    private int levelsFrom(int rank) {
        return 1 + childrenOf(rank).stream().mapToInt(this::levelsFrom).max().orElse(0);
    }

    /** Returns the edges from the rank's children. */
    private List<Integer> addReduce(int rank) {
        List<Integer> fromChildren = new ArrayList<>();
        for (int child : childrenOf(rank)) {
            int edge = add(child, rank, addReduce(child));
            fromChildren.add(edge);
            if (childrenOf(child).isEmpty()) {
                edgesFromLeaves.put(child, edge);
            }
        }
        return fromChildren;
    }

    private void addBroadcast(int rank, List<Integer> inputs, int chunksAhead) {
        for (int child : childrenOf(rank)) {
            List<Integer> down = List.of(add(rank, child, inputs));
            addBroadcast(child, down, chunksAhead);
            Integer up = edgesFromLeaves.get(child);
            if (up != null) {
                edges.set(up, new Edge(child, rank, chunkBytes, chunks, down, chunksAhead));
            }
        }
    }

    private int add(int from, int to, List<Integer> inputs) {
        edges.add(new Edge(from, to, chunkBytes, chunks, inputs, 0));
        return edges.size() - 1;
    }
}
