package org.jroce.inspect.analysis;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.jroce.core.units.Time;
import org.jroce.inspect.capture.Captured;
import org.jspecify.annotations.Nullable;

/**
 * The requests of a connection, or its READ responses, as their PSNs rise, skip and go back.
 *
 * <p>A packet that goes back is a resend or a straggler. Where the sender counts up its IP IDs, they tell which.
 * Otherwise the packets after it do: a resend runs on over PSNs that were seen, and after a straggler the stream goes
 * on where it had got to.
 */
final class Sequence {
    /** Loss or reordering accounts for a distance of this many PSNs before the first of a capture, and no more. */
    static final long LONGEST_BURST_PSNS = 128;

    private static final int REMEMBERED_GAPS = 64;
    private static final int RISES_THAT_CONVINCE = 4;

    /** A copy made by the network comes at once, and a timeout takes longer than this. */
    private static final long DUPLICATE_WITHIN_NS = Time.MILLISECOND_NS;

    private final ObservedConnection connection;
    private final boolean ofResponses;
    private final Deque<Incident> gaps = new ArrayDeque<>();

    /** The first PSN beyond all that were seen. */
    private long frontier;

    /** What follows the latest packet, and how much further the next may be without a gap. */
    private long following;

    private long slack = Long.MAX_VALUE / 2;
    private long first = Long.MAX_VALUE;
    private long firstFrame;
    private long restarts;
    private long restartFrame;
    private long latest = Long.MIN_VALUE;
    private long latestNs;
    private int latestIpId;
    /** How many packets in a row have had an IP ID a little above the one before. */
    private int risingIpIds;

    private @Nullable StepBack stepBack;
    private @Nullable Incident stray;
    private long interruptedByStray;

    /** Packets in a row that went back, and are not yet judged. */
    private static final class StepBack {
        final Incident packet;
        final long interrupted;
        final long silenceNs;
        final Asks.@Nullable Ask ask;
        long packets = 1;
        boolean repeatsRead;

        /** The lowest PSN before them, and its frame. */
        long first;

        long firstFrame;

        /** @param interrupted the PSN that would have come in their place */
        StepBack(Incident packet, long interrupted, long silenceNs, Asks.@Nullable Ask ask) {
            this.packet = packet;
            this.interrupted = interrupted;
            this.silenceNs = silenceNs;
            this.ask = ask;
        }
    }

    Sequence(ObservedConnection connection, boolean ofResponses) {
        this.connection = connection;
        this.ofResponses = ofResponses;
    }

    long frontier() {
        return frontier;
    }

    /** The lowest PSN that was seen. */
    long first() {
        return first;
    }

    long firstFrame() {
        return firstFrame;
    }

    /** How often it has gone back to its lowest PSN, and the frame in which it first did. */
    long restarts() {
        return restarts;
    }

    long restartFrame() {
        return restartFrame;
    }

    boolean goesBack(long sequence) {
        return sequence < following && latest != Long.MIN_VALUE;
    }

    /** The next packet may lie up to this much further on without a gap. */
    void allowSkip(long psns) {
        slack = psns;
    }

    /** Returns whether this is the first time that the packet is seen. */
    boolean onPacket(Captured record, long sequence, long psns, int ipId) {
        Asks.Ask ask = connection.asks().answeredBy(ofResponses, sequence);
        boolean countsIpIds = risingIpIds >= RISES_THAT_CONVINCE;
        if (sequence == latest
                && ipId == latestIpId
                && (countsIpIds || (ask == null && record.timeNs() - latestNs < DUPLICATE_WITHIN_NS))) {
            connection.report(new Incident(Incident.Kind.DUPLICATE, connection, ofResponses, sequence, 1, record));
            return false;
        }
        boolean isNew = sequence >= frontier || sequence < first || fillsGap(sequence);
        Incident overtaken = gapSentWith(sequence, ipId);
        if (overtaken != null) {
            onLate(overtaken, 1, record.number());
            if (sequence > following) {
                stray = overtaken;
                interruptedByStray = following;
            }
            return isNew;
        }
        if (countsIpIds && IpIds.isJustBefore(ipId, latestIpId)) { // A resend, or the start of one, has overtaken it.
            stray = new Incident(Incident.Kind.LATE, connection, ofResponses, sequence, psns, record);
            interruptedByStray = following;
            connection.report(stray);
            return false;
        }
        if (stepBack != null && sequence == following && inOneGap(stepBack.packet.sequence, sequence)) {
            stepBack.packets++;
        } else {
            judgeStepBack(sequence);
            place(record, sequence, psns, ipId);
        }
        risingIpIds =
                IpIds.between(latestIpId - 1, ipId, 0) == null ? 0 : Math.min(risingIpIds + 1, RISES_THAT_CONVINCE);
        following = sequence + psns;
        frontier = Math.max(frontier, following);
        if (sequence < first) {
            first = sequence;
            firstFrame = record.number();
        }
        slack = 0;
        latest = sequence;
        latestNs = record.timeNs();
        latestIpId = ipId;
        return isNew;
    }

    private void place(Captured record, long sequence, long psns, int ipId) {
        if (goesBack(sequence)) {
            stepBack = new StepBack(
                    new Incident(Incident.Kind.TIMEOUT, connection, ofResponses, sequence, psns, record),
                    following,
                    record.timeNs() - latestNs,
                    connection.asks().answeredBy(ofResponses, sequence));
            stepBack.repeatsRead = connection.asks().isOpenForResponses();
            stepBack.first = first;
            stepBack.firstFrame = firstFrame;
            Incident gap = gapAt(sequence);
            if (gap != null && gap.ipIds != null) {
                judgeResend(); // Its IP ID has shown that it is no straggler.
            }
            return;
        }
        // A sender that has gone back skips what is acknowledged meanwhile.
        long expected = Math.max(following, Math.min(frontier, connection.acknowledged() + 1));
        if (sequence > expected + slack) {
            addGap(expected, sequence, record.number(), record.timeNs()).ipIds =
                    IpIds.between(latestIpId, ipId, sequence - expected);
        }
        if (sequence < frontier) {
            onResent(sequence, 1, record.number());
        }
    }

    private boolean fillsGap(long sequence) {
        return gaps.stream().anyMatch(gap -> gap.isFilledBy(sequence));
    }

    /** The gap whose neighbours left the sender just before and after this packet. */
    private @Nullable Incident gapSentWith(long sequence, int ipId) {
        if (sequence >= frontier) {
            return null;
        }
        for (Incident gap : gaps) {
            if (gap.covers(sequence) && gap.ipIds != null && gap.ipIds.contain(ipId)) {
                return gap;
            }
        }
        return null;
    }

    private boolean inOneGap(long one, long other) {
        Incident gap = gapAt(one);
        return gap != null && gap.covers(other);
    }

    Incident addGap(long from, long until, long frame, long timeNs) {
        Incident gap = new Incident(Incident.Kind.GAP, connection, ofResponses, from, until - from, frame, timeNs);
        gap.firstUnseen = Math.max(from, Math.min(frontier, until));
        if (gaps.size() == REMEMBERED_GAPS) {
            gaps.removeLast();
        }
        gaps.addFirst(gap);
        connection.report(gap);
        return gap;
    }

    /** A gap that shows only now, of PSNs that were never seen. */
    Incident addEarlierGap(long from, long until, long frame, long timeNs) {
        Incident gap = addGap(from, until, frame, timeNs);
        gap.firstUnseen = from;
        return gap;
    }

    /** What a NAK asks for may lie before the first packet of the capture. */
    Optional<Incident> gapBeforeFirst(long sequence, long frame, long timeNs) {
        return latest != Long.MIN_VALUE && sequence < first
                ? Optional.of(addEarlierGap(sequence, sequence + 1, frame, timeNs))
                : Optional.empty();
    }

    /** @param next the PSN of the packet that has now come, or {@code Long.MAX_VALUE} at the end of the capture */
    void judgeStepBack(long next) {
        StepBack step = stepBack;
        if (step == null) {
            return;
        }
        Incident gap = gapAt(step.packet.sequence);
        boolean runsOn = next >= following && (next <= following + slack || next < step.interrupted);
        if (gap != null
                && gap.kind != Incident.Kind.LATE
                && !runsOn
                && (gap.resentFrame > 0 || step.interrupted > following)) {
            stepBack = null;
            onLate(gap, step.packets, step.packet.frame);
            following = step.interrupted;
        } else if (next == step.interrupted && step.packet.sequence < step.first - LONGEST_BURST_PSNS) {
            onStale(step);
        } else {
            judgeResend();
        }
    }

    /** One packet from long before, after which the stream goes on as if it had not come. */
    private void onStale(StepBack step) {
        stepBack = null;
        step.packet.kind = Incident.Kind.LATE;
        connection.report(step.packet);
        following = step.interrupted;
        first = step.first;
        firstFrame = step.firstFrame;
    }

    private void judgeResend() {
        StepBack step = requireNonNull(stepBack);
        stepBack = null;
        Incident packet = step.packet;
        if (packet.sequence == step.first && restarts++ == 0) {
            restartFrame = packet.frame;
        }
        Asks.Ask ask = step.ask;
        if (ask != null) {
            connection.onAnswered(ask, packet.frame, packet.timeNs);
            long expected = Math.max(ask.sequence, connection.acknowledged() + 1);
            if (packet.sequence > expected && ask.cause.kind != Incident.Kind.LATE) {
                onResentInVain(ask.cause);
                addGap(expected, packet.sequence, packet.frame, packet.timeNs);
            }
        } else if (ofResponses ? gapAt(packet.sequence) == null : !step.repeatsRead) {
            connection.onUnaskedResend(packet, step.silenceNs, gapAt(packet.sequence) != null);
        }
        onResent(packet.sequence, step.packets, packet.frame);
    }

    /** The resend was lost too. */
    private void onResentInVain(Incident loss) {
        connection.reclassify(loss, loss.kind == Incident.Kind.GAP ? Incident.Kind.LOST : loss.kind);
        loss.resentFrame = 0;
    }

    private void onLate(Incident gap, long packets, long frame) {
        gap.lateFrame = gap.lateFrame == 0 ? frame : gap.lateFrame;
        gap.latePackets += packets;
        if (gap.latePackets >= gap.packets) {
            connection.reclassify(gap, Incident.Kind.LATE);
        }
    }

    private void onResent(long sequence, long packets, long frame) {
        connection.countResends(packets);
        for (Incident gap : gaps) {
            if (gap.kind == Incident.Kind.GAP && gap.covers(sequence)) {
                connection.reclassify(gap, Incident.Kind.LOST);
                gap.resentFrame = frame;
            }
        }
    }

    /** A late packet that came where this PSN was due. */
    Optional<Incident> strayAt(long sequence) {
        return Optional.ofNullable(stray).filter(late -> interruptedByStray == sequence);
    }

    /** The latest one. */
    @Nullable
    Incident gapAt(long sequence) {
        return gaps.stream().filter(gap -> gap.covers(sequence)).findFirst().orElse(null);
    }

    /** Whatever is acknowledged has arrived. */
    void onAcknowledged(long sequence) {
        for (Incident gap : gaps) {
            boolean mayBeResent = stepBack != null && stepBack.packet.sequence < gap.sequence + gap.packets;
            if (gap.kind == Incident.Kind.GAP && gap.sequence + gap.packets <= sequence + 1 && !mayBeResent) {
                connection.reclassify(gap, Incident.Kind.UNCAPTURED);
            }
        }
    }
}
