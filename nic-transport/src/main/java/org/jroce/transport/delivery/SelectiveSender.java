package org.jroce.transport.delivery;

import static java.util.Objects.requireNonNull;

import org.jroce.cc.PathFigures;
import org.jroce.core.observe.Counter;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Jeth;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.SackEth;
import org.jroce.transport.schedule.PacketSource;
import org.jroce.transport.schedule.RateLimiter;
import org.jroce.transport.schedule.Timer;
import org.jroce.transport.schedule.Transmitter;
import org.jspecify.annotations.Nullable;

/**
 * Selective repeat, after IRN (Mittal et al., SIGCOMM 2018): it sends again only the packets that are lost, and keeps
 * at most one bandwidth-delay product in flight. It covers ACKs and READ responses as well as requests.
 *
 * <p>A packet is lost once one that left later has arrived, and it is overdue by the reordering window (as in RACK, RFC
 * 8985). That also finds a resend that is lost, and bears with spraying. A timeout sends one packet, whose feedback
 * shows what else is missing.
 */
public final class SelectiveSender extends NumberingSender {
    /** Sequence numbers that data leaves to ACKs, which must never wait. */
    private static final int KEPT_FOR_ACKS = 64;

    private static final double REORDERING_MARGIN = 1.25;
    private static final int MAX_REORDERING_RTTS = 4;

    /** In the order in which they last left. */
    private final SentList onTheirWay = new SentList();

    private final SentList lost = new SentList();
    private final SequenceBits sacked = new SequenceBits();
    private final Resender resender;
    private final Timer reorderingTimer;
    private final @Nullable Spray spray;
    private final Packet earlier = new Packet();
    private final double capBytes;

    private long sendOrder;
    private long reorderingWindowNs;

    // Of the packets that have arrived, the one that left last.
    private long newestOrder = -1;
    private long newestRttNs;

    public SelectiveSender(RateLimiter limiter, Delivery delivery, ExtensionSettings settings) {
        super(limiter, delivery, Jeth.SELECTIVE);
        PathFigures path = delivery.path();
        this.capBytes = path.lineRateBps() * path.baseRttNs() / 8e9 + path.packetBytes();
        this.reorderingWindowNs = settings.expectsReordering() ? path.baseRttNs() : 0;
        this.spray = settings.sprayPorts() > 1 ? new Spray(settings.sprayPorts(), path.baseRttNs(), probe) : null;
        this.resender = new Resender();
        this.reorderingTimer =
                new Timer(delivery.timers(), () -> findLosses(delivery.clock().nanoTime()));
        limiter.wakeOnRelease(resender);
    }

    /** What is lost goes before what is new. */
    @Override
    public boolean allowsResponse(long nowNs) {
        return lost.first() == null
                && flight.size() < delivery.spanPackets() - KEPT_FOR_ACKS
                && delivery.copies().hasRoomForSent(flight.size())
                && hasRoom(nowNs);
    }

    private boolean hasRoom(long nowNs) {
        return flight.bytes < capBytes && limiter.allowsSending(flight.bytes, nowNs);
    }

    @Override
    public void sendAck(Transmitter transmitter, long nowNs) {
        if (flight.size() < delivery.spanPackets()) {
            send(transmitter, add(transmitter.packet(), nowNs), nowNs);
        } else {
            super.sendAck(transmitter, nowNs); // As a standard packet it may come out of turn, which RC repairs.
        }
    }

    @Override
    SentPacket add(Packet packet, long nowNs) {
        SentPacket sent = super.add(packet, nowNs);
        sent.copy = delivery.copies().copyOfSent(packet);
        sent.firstSentNs = nowNs;
        sent.wasOvertaken = false;
        return sent;
    }

    @Override
    Packet send(Transmitter transmitter, SentPacket sent, long nowNs) {
        if (spray != null) {
            sent.portIndex = spray.choose(nowNs);
            Spray.apply(sent.portIndex, transmitter.packet());
        }
        sent.sendOrder = sendOrder++;
        onTheirWay.add(sent);
        return super.send(transmitter, sent, nowNs);
    }

    @Override
    void takeFeedback(Packet feedback, @Nullable SentPacket named, long nowNs) {
        SackEth sack = feedback.sackEth();
        while (flight.hasBefore(sack.expectedSequence())) {
            sacked.clear(flight.oldest().sequence);
            onArrived(flight.removeOldest(), nowNs);
        }
        takeBitmap(sack, feedback.payloadLength() / Long.BYTES, nowNs);
        if (named != null) {
            onNamed(named, feedback.jeth(), nowNs);
        }
        findLosses(nowNs);
    }

    /** Most of a bitmap repeats the last one, so only the bits that have changed are looked at. */
    private void takeBitmap(SackEth sack, int words, long nowNs) {
        int sequence = SackEth.bitmapStart(sack.expectedSequence());
        for (int word = 0; word < words; word++, sequence += Long.SIZE) {
            for (long news = sack.bitmapWord(word) & ~sacked.word(sequence); news != 0; news &= news - 1) {
                int arrived = sequence + Long.numberOfTrailingZeros(news);
                if (flight.contains(arrived)) {
                    sacked.set(arrived);
                    onArrived(flight.get(arrived), nowNs);
                }
            }
        }
    }

    private void onArrived(SentPacket sent, long nowNs) {
        Frame copy = sent.copy;
        if (copy == null) {
            return;
        }
        if (sent.attempt == 0 && sent.sendOrder < newestOrder) {
            onLate(sent, nowNs);
        }
        leaveList(sent);
        report.bytes += sent.bytes;
        sent.copy = null;
        delivery.copies().releaseSent(copy);
        if (spray != null) {
            spray.onArrived(sent.portIndex);
        }
    }

    private void onNamed(SentPacket named, Jeth feedback, long nowNs) {
        if (!isSameAttempt(named, feedback)) {
            if (named.wasOvertaken && feedback.attempt() == 0 && !feedback.has(Jeth.TRIMMED)) {
                onLate(named, nowNs);
            }
            return;
        }
        if (spray != null && (feedback.has(Jeth.MARKED) || feedback.has(Jeth.TRIMMED))) {
            spray.onCongested(named.portIndex);
        }
        if (!feedback.has(Jeth.TRIMMED)) {
            if (named.sendOrder > newestOrder) {
                newestOrder = named.sendOrder;
                newestRttNs = report.rttNs;
            }
        } else if (onTheirWay.contains(named)) {
            probe.noted(Counter.SR_TRIMS_REPORTED, named.sequence);
            onLost(named, nowNs);
        }
    }

    /** Widens the reordering window, so that the next packet that is this late is not taken for lost. */
    private void onLate(SentPacket sent, long nowNs) {
        long lateNs = nowNs - sent.firstSentNs - newestRttNs;
        if (lateNs >= reorderingWindowNs) {
            probe.noted(Counter.SR_LATE_ARRIVALS, sent.sequence);
            long wantedNs = (long) Math.min(REORDERING_MARGIN * lateNs, MAX_REORDERING_RTTS * smoothedRttNs);
            reorderingWindowNs = Math.max(reorderingWindowNs, wantedNs);
        }
    }

    private void findLosses(long nowNs) {
        reorderingTimer.cancel();
        for (SentPacket sent = onTheirWay.first();
                sent != null && sent.sendOrder < newestOrder;
                sent = onTheirWay.first()) {
            long overdueNs = sent.sentNs + newestRttNs + reorderingWindowNs;
            if (overdueNs > nowNs) {
                reorderingTimer.arm(overdueNs);
                return;
            }
            probe.noted(Counter.SR_OVERTAKEN, sent.sequence);
            sent.wasOvertaken = true;
            if (spray != null) {
                spray.onLost(sent.portIndex, nowNs);
            }
            onLost(sent, nowNs);
        }
    }

    private void onLost(SentPacket sent, long nowNs) {
        leaveList(sent);
        lost.add(sent);
        if (sent.bytes > 0) {
            limiter.onLoss(false, nowNs);
        }
        resender.wake();
    }

    private void leaveList(SentPacket sent) {
        if (onTheirWay.contains(sent)) {
            flight.bytes -= sent.bytes;
        }
        requireNonNull(sent.list).remove(sent);
    }

    /** While a resend is out the path is known to lose packets, and all that is behind it may be waiting. */
    @Override
    long timeoutNs(int timeoutsSoFar) {
        boolean awaitsResend = timeoutsSoFar == 0 && flight.oldest().attempt > 0;
        return awaitsResend ? (long) (2 * smoothedRttNs) + reorderingWindowNs : super.timeoutNs(timeoutsSoFar);
    }

    @Override
    public boolean isRepairingSince(long timeNs) {
        return !flight.isEmpty() && flight.oldest().firstSentNs <= timeNs;
    }

    @Override
    void onTimeout(long nowNs) {
        SentPacket longestOut = onTheirWay.first();
        if (lost.first() == null && longestOut != null) {
            leaveList(longestOut);
            lost.add(longestOut);
        }
    }

    @Override
    public void stop() {
        while (!flight.isEmpty()) {
            SentPacket sent = flight.removeOldest();
            if (sent.copy != null) {
                leaveList(sent);
                delivery.copies().releaseSent(requireNonNull(sent.copy));
                sent.copy = null;
            }
        }
        reorderingTimer.cancel();
        limiter.forget(resender);
        super.stop();
    }

    private final class Resender extends PacketSource {
        Resender() {
            super(delivery.scheduler(), Lane.DATA, delivery.scheduler().queueOf(delivery.envelope()));
        }

        @Override
        protected boolean transmit(Transmitter transmitter, long nowNs) {
            SentPacket sent = lost.first();
            if (sent == null || !(isProbeDue || sent.bytes == 0 || hasRoom(nowNs))) {
                return false;
            }
            isProbeDue = false;
            lost.remove(sent);
            sent.attempt++;
            earlier.parse(requireNonNull(sent.copy));
            transmitter.beginAgain(delivery.envelope(), earlier);
            send(transmitter, sent, nowNs);
            if (earlier.opcode().operation().isResponse()) {
                probe.count(sent.bytes == 0 ? Counter.SR_RESENT_ACKS : Counter.SR_RESENT_RESPONSES);
            } else {
                probe.count(Counter.TX_REQUEST_PACKETS);
                probe.count(Counter.RETRANSMITTED_PACKETS);
            }
            if (lost.first() == null) {
                limiter.wakeSources();
            }
            return true;
        }
    }
}
