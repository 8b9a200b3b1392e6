package org.jroce.inspect.analysis;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.jroce.core.units.Time;
import org.jroce.inspect.capture.CaptureRecord;
import org.jroce.inspect.drawing.FrameEvent;
import org.jspecify.annotations.Nullable;

/**
 * The requests of a connection, or its READ responses, as their PSNs rise, skip and go back.
 *
 * <p>A packet whose PSN goes back is either a resend or a late packet. If the sender's IP IDs count up, they show
 * which. Otherwise the next packets do: a resend continues over PSNs that were already seen, while after a late packet
 * the stream continues from where it was.
 */
final class ObservedStream {
    /** Loss or reordering accounts for a distance of this many PSNs before the first of a capture, and no more. */
    static final long LONGEST_BURST_PSNS = 128;

    private static final int REMEMBERED_GAPS = 64;
    private static final int MIN_RISING_IP_IDS = 4;

    /** A copy made by the network comes at once, and a timeout takes longer than this. */
    private static final long DUPLICATE_WITHIN_NS = Time.MILLISECOND_NS;

    final ObservedConnection connection;
    final boolean ofResponses;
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
    private final class StepBack {
        final Incident packet;
        final long silenceNs;
        final ResendRequests.@Nullable ResendRequest request;
        final boolean repeatsRead = connection.resendRequests.isOpenForResponses();

        /** The PSN that would have come in their place. */
        final long interrupted = following;

        /** The lowest PSN that was seen before them, and its frame. */
        final long firstBefore = first;

        final long firstFrameBefore = firstFrame;
        long packets = 1;

        StepBack(Incident packet) {
            this.packet = packet;
            this.silenceNs = packet.timeNs - latestNs;
            this.request = connection.resendRequests.answeredBy(ofResponses, packet.sequence);
        }
    }

    ObservedStream(ObservedConnection connection, boolean ofResponses) {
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
    boolean onPacket(CaptureRecord record, long sequence, long psns, int ipId) {
        ResendRequests.ResendRequest request = connection.resendRequests.answeredBy(ofResponses, sequence);
        boolean countsIpIds = risingIpIds >= MIN_RISING_IP_IDS;
        if (sequence == latest
                && ipId == latestIpId
                && (countsIpIds || (request == null && record.timeNs() - latestNs < DUPLICATE_WITHIN_NS))) {
            connection.report(new Incident(Incident.Category.DUPLICATE, this, sequence, 1, record));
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
            stray = new Incident(Incident.Category.LATE, this, sequence, psns, record);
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
        risingIpIds = IpIds.between(latestIpId - 1, ipId, 0) == null ? 0 : Math.min(risingIpIds + 1, MIN_RISING_IP_IDS);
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

    /** The same for a packet that has been put back into the order of sending, so that its own IP ID says nothing. */
    boolean onPacketInOrder(CaptureRecord record, long sequence, long psns) {
        frontier = latest == Long.MIN_VALUE ? sequence : frontier;
        return onPacket(record, sequence, psns, (latestIpId + 1) & 0xFFFF);
    }

    private void place(CaptureRecord record, long sequence, long psns, int ipId) {
        if (goesBack(sequence)) {
            stepBack = new StepBack(new Incident(Incident.Category.TIMEOUT, this, sequence, psns, record));
            Incident gap = gapAt(sequence);
            if (gap != null && gap.ipIds != null) {
                judgeResend(); // Its IP ID has shown that it is not a late packet.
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
            connection.incidents.drawResent(this, sequence, record);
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
        Incident gap = new Incident(Incident.Category.GAP, this, from, until - from, frame, timeNs);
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
                && gap.kind != Incident.Category.LATE
                && !runsOn
                && (gap.resentFrame > 0 || step.interrupted > following)) {
            stepBack = null;
            onLate(gap, step.packets, step.packet.frame);
            following = step.interrupted;
        } else if (next == step.interrupted && step.packet.sequence < step.firstBefore - LONGEST_BURST_PSNS) {
            onStale(step);
        } else {
            judgeResend();
        }
    }

    /** One packet from long before, after which the stream goes on as if it had not come. */
    private void onStale(StepBack step) {
        stepBack = null;
        step.packet.kind = Incident.Category.LATE;
        connection.report(step.packet);
        following = step.interrupted;
        first = step.firstBefore;
        firstFrame = step.firstFrameBefore;
    }

    private void judgeResend() {
        StepBack step = requireNonNull(stepBack);
        stepBack = null;
        Incident packet = step.packet;
        if (packet.sequence == step.firstBefore && restarts++ == 0) {
            restartFrame = packet.frame;
        }
        ResendRequests.ResendRequest request = step.request;
        if (request != null) {
            connection.onAnswered(request, packet.frame, packet.timeNs);
            long expected = Math.max(request.sequence, connection.acknowledged() + 1);
            if (packet.sequence > expected && request.cause.kind != Incident.Category.LATE) {
                onResendLost(request.cause);
                addGap(expected, packet.sequence, packet.frame, packet.timeNs);
            }
        } else if (ofResponses ? gapAt(packet.sequence) == null : !step.repeatsRead) {
            connection.onUnaskedResend(packet, step.silenceNs, gapAt(packet.sequence) != null);
        }
        onResent(packet.sequence, step.packets, packet.frame);
        connection.incidents.draw(FrameEvent.RESEND, packet, step.packets, packet.frame);
    }

    /** The resend was lost too. */
    private void onResendLost(Incident loss) {
        connection.reclassify(loss, loss.kind == Incident.Category.GAP ? Incident.Category.LOST : loss.kind);
        loss.resentFrame = 0;
    }

    private void onLate(Incident gap, long packets, long frame) {
        gap.lateFrame = gap.lateFrame == 0 ? frame : gap.lateFrame;
        gap.latePackets += packets;
        connection.incidents.draw(FrameEvent.LATE, gap, packets, frame);
        if (gap.latePackets >= gap.packets) {
            connection.reclassify(gap, Incident.Category.LATE);
        }
    }

    private void onResent(long sequence, long packets, long frame) {
        connection.countResends(packets);
        for (Incident gap : gaps) {
            if (gap.kind == Incident.Category.GAP && gap.covers(sequence)) {
                connection.reclassify(gap, Incident.Category.LOST);
                gap.resentFrame = frame;
            }
        }
    }

    /** A late packet that came where this PSN was due. */
    Optional<Incident> strayAt(long sequence) {
        return Optional.ofNullable(stray).filter(late -> interruptedByStray == sequence);
    }

    /** Returns the latest gap that covers this PSN. */
    @Nullable
    Incident gapAt(long sequence) {
        return gaps.stream().filter(gap -> gap.covers(sequence)).findFirst().orElse(null);
    }

    /** A gap that is acknowledged without a resend did reach the responder, so only the capture missed it. */
    void onAcknowledged(long sequence) {
        for (Incident gap : gaps) {
            boolean mayBeResent = stepBack != null && stepBack.packet.sequence < gap.sequence + gap.packets;
            if (gap.kind == Incident.Category.GAP && gap.sequence + gap.packets <= sequence + 1 && !mayBeResent) {
                connection.reclassify(gap, Incident.Category.UNCAPTURED);
            }
        }
    }
}
