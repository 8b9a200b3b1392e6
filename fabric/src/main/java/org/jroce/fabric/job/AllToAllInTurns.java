package org.jroce.fabric.job;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.stream.IntStream;
import org.jroce.fabric.result.CollectiveLog;

/**
 * A rank's part in an all-to-all that is too large to keep a connection for each pair. It sends to some peers at a
 * time, and each connection lasts for one message. As many again are set up ahead, so that none has to be waited for.
 */
final class AllToAllInTurns extends RankPart {
    private final int place;
    private final int peersAtATime;
    private final Queue<EdgeConnection> ahead = new ArrayDeque<>();
    private final Runnable connectNext = this::connectNext;
    private long turnsConnected;
    private long lastCompletedNs;

    AllToAllInTurns(
            Rank rank, JobStep step, int groupNumber, List<RankPart> group, CollectiveLog log, int peersAtATime) {
        super(rank, step, groupNumber, group, log);
        this.place = group.size();
        this.peersAtATime = peersAtATime;
    }

    /** Call this once the whole group exists. */
    void connectAhead() {
        chunksExpected = group.size() - 1L;
        IntStream.range(0, 2 * peersAtATime).forEach(turn -> connectNext());
    }

    private void connectNext() {
        int peers = group.size() - 1;
        Edge edge = Algorithms.ofAllToAll(step.sizeBytes(), group.size(), place, (int) (turnsConnected % peers));
        ahead.add(new EdgeConnection(edge, this, group.get(edge.to()), turnsConnected++ / peers));
        takeTurns();
    }

    @Override
    void send() {
        chunksToComplete += chunksExpected;
        takeTurns();
    }

    private void takeTurns() {
        while (connections.size() < peersAtATime && !ahead.isEmpty() && ahead.element().firstRound <= round) {
            EdgeConnection next = ahead.remove();
            connections.add(next);
            next.release();
        }
    }

    @Override
    long sendingNs(CollectiveLog.BusyQp busiest) {
        return lastCompletedNs - startNs;
    }

    @Override
    void onChunkCompleted(EdgeConnection connection) {
        lastCompletedNs = rank.nowNs();
        compareWithSlowest(connection);
        connections.remove(connection);
        takeTurns();
        rank.clock().runExclusively(connection::close);
        rank.clock().runExclusively(connectNext);
        super.onChunkCompleted(connection);
    }
}
