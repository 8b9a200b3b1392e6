package org.jroce.transport.schedule;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Map;
import org.jroce.core.units.Time;
import org.jroce.core.wire.DscpMap;
import org.jroce.core.wire.Envelope;
import org.jroce.core.wire.TrafficClass;

/**
 * Chooses who sends next. Control packets go before data, and a higher priority before a lower one unless they have
 * weights. Equals take turns of a fixed number of packets. Only sources that are awake are looked at.
 *
 * <p>Packets for the NIC's own QPs have queues of their own, so that they never wait for the wire.
 */
public final class Scheduler {
    public static final int MAX_WEIGHT = 9999;

    // A source's rank is its priority, and these two bits.
    static final int CONTROL = TrafficClass.PRIORITIES;
    private static final int LOOPBACK = 2 * TrafficClass.PRIORITIES;

    // Sets of ranks, with a bit for each.
    private static final int WIRE_RANKS = 0x0000_FFFF;
    private static final int DATA_RANKS = 0x00FF_00FF;

    private final ReadyList[] lines = new ReadyList[Integer.SIZE];
    private final long[] pausedSinceNs = new long[TrafficClass.PRIORITIES];
    private final int turnPackets;
    private final Arbiter arbiter;
    private final DscpMap dscpMap;
    private int busyRanks;
    private int pausedRanks;
    private int ranksServedFirst = WIRE_RANKS;
    private long linkFullSinceNs = Time.NEVER;

    public Scheduler(int turnPackets, DscpMap dscpMap, Map<Integer, Integer> weightsByPriority) {
        this.dscpMap = dscpMap;
        this.arbiter = new Arbiter(weightsByRank(weightsByPriority));
        this.turnPackets = turnPackets;
        Arrays.setAll(lines, rank -> new ReadyList());
    }

    /** Every rank is strict until a priority is given a weight. The lower priorities then have 1 by default. */
    private static int[] weightsByRank(Map<Integer, Integer> weightsByPriority) {
        int[] weights = new int[Integer.SIZE];
        Arrays.fill(weights, Arbiter.STRICT);
        if (!weightsByPriority.isEmpty()) {
            Arrays.fill(weights, 0, TrafficClass.FIRST_STRICT_PRIORITY, 1);
            weightsByPriority.forEach((priority, weight) -> weights[priority] = weight);
        }
        return weights;
    }

    /** Packets with these headers are scheduled and paused at this priority. */
    public int priorityOf(Envelope envelope) {
        return envelope.priority(dscpMap);
    }

    /** Names the queue in which packets with these headers wait. */
    public int queueOf(Envelope envelope) {
        return priorityOf(envelope) | (envelope.isLoopback() ? LOOPBACK : 0);
    }

    public boolean isIdle() {
        return (busyRanks & ~pausedRanks) == 0;
    }

    public boolean isPaused(int priority) {
        return (pausedRanks & 1 << priority) != 0;
    }

    /** Passes over these priorities, a bit for each, until it is called again. PFC holds their ACKs back too. */
    public void pause(int priorities, long nowNs) {
        for (int added = priorities & ~pausedRanks; added != 0; added &= added - 1) {
            pausedSinceNs[Integer.numberOfTrailingZeros(added)] = nowNs;
        }
        pausedRanks = priorities << CONTROL | priorities;
    }

    long heldSinceNs(int rank) {
        if (rank >= LOOPBACK) {
            return Time.NEVER;
        }
        int priority = rank % TrafficClass.PRIORITIES;
        // The link is asked only while somebody has a packet for it, so otherwise its last answer may be an old one.
        boolean isLinkAsked = (busyRanks & ~pausedRanks & WIRE_RANKS) != 0;
        return Math.min(
                isLinkAsked ? linkFullSinceNs : Time.NEVER, isPaused(priority) ? pausedSinceNs[priority] : Time.NEVER);
    }

    /**
     * Sends while the link has room and somebody has a packet. Returns how many sources it asked for one, since a
     * source that sends nothing may have completed a request with an error instead.
     */
    public int serve(Transmitter transmitter, int maxPackets, long nowNs) {
        return serveBothWays(~pausedRanks, transmitter, maxPackets, nowNs);
    }

    /** Lets one packet of data go, although control packets may be waiting. */
    public int serveData(Transmitter transmitter, long nowNs) {
        return serveBothWays(DATA_RANKS & ~pausedRanks, transmitter, 1, nowNs);
    }

    /** The wire and the loopback take turns at going first, because they share the line rate. */
    private int serveBothWays(int ranks, Transmitter transmitter, int maxPackets, long nowNs) {
        if ((busyRanks & ranks) == 0) {
            return 0;
        }
        int first = ranksServedFirst;
        int asked = serve(ranks & first, transmitter, maxPackets, nowNs);
        if (asked > 0) {
            ranksServedFirst = ~first;
        }
        return asked + serve(ranks & ~first, transmitter, maxPackets, nowNs);
    }

    private boolean claim(Transmitter transmitter, boolean isLoopback, long nowNs) {
        if (transmitter.releaseNs() > nowNs) {
            return false;
        }
        boolean hasRoom = transmitter.claim(isLoopback, nowNs);
        if (!isLoopback) {
            linkFullSinceNs = hasRoom ? Time.NEVER : Math.min(linkFullSinceNs, nowNs);
        }
        return hasRoom;
    }

    private int serve(int ranks, Transmitter transmitter, int maxPackets, long nowNs) {
        boolean isLoopback = (ranks & WIRE_RANKS) == 0;
        int sent = 0;
        int asked = 0;
        while (sent < maxPackets && (busyRanks & ranks) != 0 && claim(transmitter, isLoopback, nowNs)) {
            int rank = arbiter.choose(busyRanks & ranks);
            ReadyList line = lines[rank];
            asked++;
            if (line.sources.getFirst().transmit(transmitter, nowNs)) {
                sent++;
                arbiter.onSent(rank, transmitter.lastLineBytes());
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

    private static final class ReadyList {
        final ArrayDeque<PacketSource> sources = new ArrayDeque<>();
        int sentThisTurn;

        PacketSource endTurn() {
            sentThisTurn = 0;
            return sources.removeFirst();
        }
    }
}
