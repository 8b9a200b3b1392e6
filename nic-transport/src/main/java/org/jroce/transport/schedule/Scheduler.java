package org.jroce.transport.schedule;

import java.util.ArrayDeque;
import java.util.Arrays;
import org.jroce.core.wire.TrafficClass;

/**
 * Chooses who sends next. Control packets go before data, and a higher priority before a lower one. Equals take turns
 * of a fixed number of packets. Only sources that are awake are looked at.
 */
public final class Scheduler {
    private static final int ALL_RANKS = -1;
    private static final int DATA_RANKS = (1 << TrafficClass.PRIORITIES) - 1;

    private final Line[] lines = new Line[2 * TrafficClass.PRIORITIES];
    private final int turnPackets;
    private int busyRanks;
    private int pausedRanks;

    public Scheduler(int turnPackets) {
        this.turnPackets = turnPackets;
        Arrays.setAll(lines, rank -> new Line());
    }

    public boolean isIdle() {
        return (busyRanks & ~pausedRanks) == 0;
    }

    public boolean isPaused(int priority) {
        return (pausedRanks & 1 << priority) != 0;
    }

    /** Passes over these priorities, a bit for each, until it is called again. PFC holds their ACKs back too. */
    public void pause(int priorities) {
        pausedRanks = priorities << TrafficClass.PRIORITIES | priorities;
    }

    /**
     * Sends while the link has room and somebody has a packet. Returns how many sources it asked for one, since a
     * source that sends nothing may have completed a request with an error instead.
     */
    public int serve(Transmitter transmitter, int maxPackets, long nowNs) {
        return serve(ALL_RANKS & ~pausedRanks, transmitter, maxPackets, nowNs);
    }

    /** Lets one packet of data go, although control packets may be waiting. */
    public int serveData(Transmitter transmitter, long nowNs) {
        return serve(DATA_RANKS & ~pausedRanks, transmitter, 1, nowNs);
    }

    private int serve(int ranks, Transmitter transmitter, int maxPackets, long nowNs) {
        int sent = 0;
        int asked = 0;
        while (sent < maxPackets && (busyRanks & ranks) != 0 && transmitter.claim(nowNs)) {
            int rank = Integer.SIZE - 1 - Integer.numberOfLeadingZeros(busyRanks & ranks);
            Line line = lines[rank];
            asked++;
            if (line.sources.getFirst().transmit(transmitter, nowNs)) {
                sent++;
                if (++line.sentThisTurn == turnPackets) {
                    line.sources.addLast(line.endTurn());
                }
            } else {
                PacketSource source = line.endTurn();
                source.awake = false;
                if (line.sources.isEmpty()) {
                    busyRanks &= ~(1 << rank);
                }
                if (source.rank != rank) {
                    source.wake(); // Its next packet belongs in another line.
                }
            }
        }
        return asked;
    }

    void add(PacketSource source) {
        lines[source.rank].sources.addLast(source);
        busyRanks |= 1 << source.rank;
    }

    private static final class Line {
        final ArrayDeque<PacketSource> sources = new ArrayDeque<>();
        int sentThisTurn;

        PacketSource endTurn() {
            sentThisTurn = 0;
            return sources.removeFirst();
        }
    }
}
