package org.jroce.fabric.job;

import java.util.List;

/**
 * What one rank sends to another in a collective. It passes a chunk on once that has come over each of its inputs.
 *
 * @param from the rank's place in its group
 * @param inputs the numbers of edges that end at {@code from}
 * @param ownChunks how many it has from the start, and so sends before the first that it passes on
 */
record Edge(int from, int to, int chunkBytes, long chunks, List<Integer> inputs, int ownChunks) {
    static Edge ofOneMessage(int from, int to, long bytes) {
        return new Edge(from, to, (int) bytes, 1, List.of(), 1);
    }
}
