package org.jroce.fabric.job;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.agrona.collections.Long2LongHashMap;
import org.jroce.fabric.result.CollectiveLog;
import org.jspecify.annotations.Nullable;

/** One rank's part in one collective of its job. Each time that the job comes to that step is a round. */
class RankPart {
    final Rank rank;
    final JobStep step;

    /** The parts of its group, in their order. */
    final List<RankPart> group;

    final List<EdgeConnection> connections = new ArrayList<>();
    long chunksExpected;
    long startNs;

    /** The number of the round that it is in, or was last in. */
    long round = -1;

    /** Of the rounds so far. */
    long chunksToComplete;

    private final int groupNumber;
    private final CollectiveLog log;

    /** A peer may be some rounds ahead, so what it sends is counted towards those. */
    private final Long2LongHashMap earlyChunksByRound = new Long2LongHashMap(-1);

    private long chunksArrived;
    private CollectiveLog.@Nullable BusyQp slowest;

    RankPart(Rank rank, JobStep step, int groupNumber, List<RankPart> group, CollectiveLog log) {
        this.rank = rank;
        this.step = step;
        this.groupNumber = groupNumber;
        this.group = group;
        this.log = log;
    }

    int qpsTo(RankPart peer) {
        return rank.sharesServerWith(peer.rank) ? 1 : step.qps() * Math.min(rank.planes, peer.rank.planes);
    }

    final void begin() {
        round++;
        startNs = rank.nowNs();
        chunksArrived = Math.max(0, earlyChunksByRound.remove(round));
        send();
    }

    void send() {
        for (int i = 0; i < connections.size(); i++) {
            chunksToComplete += connections.get(i).release();
        }
    }

    /** A rank of a ring has its result with the last chunk that it receives, and does not wait for its ACKs. */
    final boolean isDone() {
        return chunksArrived == chunksExpected
                && (chunksToComplete == 0 || requireNonNull(step.collective()).isRing());
    }

    final void onChunkArrived(long itsRound, boolean isInServer) {
        if (isInServer) {
            rank.onProgressInServer();
        }
        if (itsRound > round) {
            earlyChunksByRound.put(itsRound, earlyChunksByRound.getOrDefault(itsRound, 0) + 1);
        } else if (++chunksArrived == chunksExpected) {
            rank.advance();
        }
    }

    void onChunkCompleted(EdgeConnection connection) {
        if (--chunksToComplete == 0) {
            rank.advance();
        }
    }

    long sendingNs(CollectiveLog.BusyQp busiest) {
        return busiest.busyNs();
    }

    final void compareWithSlowest(EdgeConnection connection) {
        slowest = CollectiveLog.BusyQp.slower(slowest, connection.takeSlowest());
    }

    /**
     * A rank that sends nothing is left out, because it may have had its data long before it came to this step.
     *
     * @param endNs never, if the run ends first
     */
    final void end(long endNs) {
        connections.forEach(this::compareWithSlowest);
        if (slowest != null) {
            log.add(round, groupNumber, startNs, endNs, Math.min(endNs - startNs, sendingNs(slowest)), slowest);
        }
        slowest = null;
    }
}
