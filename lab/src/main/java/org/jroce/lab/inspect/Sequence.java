package org.jroce.lab.inspect;

import java.util.ArrayDeque;
import java.util.Deque;
import org.jroce.core.units.Time;
import org.jroce.lab.capture.Captured;
import org.jspecify.annotations.Nullable;

/**
 * The requests of a connection, or its READ responses, as their PSNs rise, skip and go back. A packet that goes back is
 * judged by the one after it: a resend is followed by its successor, and a straggler by where the stream had got to.
 */
final class Sequence {
    private static final int REMEMBERED_GAPS = 16;

    /** A copy made by the network comes at once, and a timeout takes longer than this. */
    private static final long DUPLICATE_WITHIN_NS = Time.MILLISECOND_NS;

    private final Connection connection;
    private final boolean ofResponses;
    private final Deque<Incident> gaps = new ArrayDeque<>();

    /** The first PSN beyond all that were seen. */
    private long frontier;

    /** What follows the latest packet, and how much further the next may be without a gap. */
    private long following;

    private long slack = Long.MAX_VALUE / 2;
    private long latest = Long.MIN_VALUE;
    private long latestNs;
    private int latestIpId;
    private @Nullable StepBack stepBack;

    /** @param interrupted what would have come in its place */
    private record StepBack(
            Incident packet,
            long interrupted,
            long silenceNs,
            @Nullable Incident asked) {}

    Sequence(Connection connection, boolean ofResponses) {
        this.connection = connection;
        this.ofResponses = ofResponses;
    }

    long frontier() {
        return frontier;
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
        Incident asked = connection.asked();
        boolean answers = asked != null && !asked.isAnswered && sequence <= asked.sequence;
        if (sequence == latest && ipId == latestIpId && !answers && record.timeNs() - latestNs < DUPLICATE_WITHIN_NS) {
            connection.report(new Incident(Incident.Kind.DUPLICATE, connection, ofResponses, sequence, 1, record));
            return false;
        }
        judgeStepBack(sequence);
        boolean isNew = sequence >= frontier
                || latest == Long.MIN_VALUE
                || gaps.stream().anyMatch(gap -> gap.isFilledBy(sequence));
        if (goesBack(sequence)) {
            Incident packet = new Incident(Incident.Kind.TIMEOUT, connection, ofResponses, sequence, psns, record);
            stepBack = new StepBack(
                    packet, following, record.timeNs() - latestNs, asked != null && !asked.isAnswered ? asked : null);
        } else {
            // A sender that has gone back skips what is acknowledged meanwhile.
            long expected = Math.max(following, Math.min(frontier, connection.acknowledged() + 1));
            if (sequence > expected + slack) {
                addGap(expected, sequence, record.number(), record.timeNs());
            }
            if (sequence < frontier) {
                onResent(sequence, record.number());
            }
        }
        following = sequence + psns;
        frontier = Math.max(frontier, following);
        slack = 0;
        latest = sequence;
        latestNs = record.timeNs();
        latestIpId = ipId;
        return isNew;
    }

    private void addGap(long from, long until, long frame, long timeNs) {
        Incident gap = new Incident(Incident.Kind.GAP, connection, ofResponses, from, until - from, frame, timeNs);
        gap.firstUnseen = Math.max(from, frontier);
        if (gaps.size() == REMEMBERED_GAPS) {
            gaps.removeLast();
        }
        gaps.addFirst(gap);
        connection.report(gap);
    }

    /** @param next the PSN of the packet that has now come, or any other value at the end of the capture */
    void judgeStepBack(long next) {
        StepBack step = stepBack;
        if (step == null) {
            return;
        }
        stepBack = null;
        Incident packet = step.packet;
        Incident gap = gapAt(packet.sequence);
        boolean goesOn = next >= following && next <= following + slack;
        boolean wasResent = gap != null && gap.resentFrame > 0;
        if (gap != null
                && gap.kind != Incident.Kind.LATE
                && gap.packets == 1
                && !goesOn
                && (wasResent || step.interrupted > following)) {
            connection.reclassify(gap, Incident.Kind.LATE);
            gap.lateFrame = packet.frame;
            following = step.interrupted;
            return;
        }
        Incident asked = step.asked;
        if (asked != null && asked.inResponses == ofResponses) {
            connection.onAnswered(asked, packet.frame, packet.timeNs);
            if (packet.sequence > Math.max(asked.sequence, connection.acknowledged() + 1)
                    && asked.kind != Incident.Kind.LATE) {
                connection.reclassify(asked, asked.kind == Incident.Kind.GAP ? Incident.Kind.LOST : asked.kind);
                asked.resentFrame = 0; // The resend was lost too.
                addGap(asked.sequence, packet.sequence, packet.frame, packet.timeNs);
            }
        } else if (asked == null && !ofResponses) {
            connection.onUnaskedResend(packet, step.silenceNs);
        }
        onResent(packet.sequence, packet.frame);
    }

    private void onResent(long sequence, long frame) {
        connection.countResend();
        for (Incident gap : gaps) {
            if (gap.kind == Incident.Kind.GAP && gap.covers(sequence)) {
                connection.reclassify(gap, Incident.Kind.LOST);
                gap.resentFrame = frame;
            }
        }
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
