package org.jroce.transport.delivery;

import org.jroce.cc.api.Signal;
import org.jroce.core.observe.Counter;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Jeth;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Packet;
import org.jroce.transport.schedule.RateLimiter;
import org.jroce.transport.schedule.Timer;
import org.jroce.transport.schedule.Transmitter;
import org.jspecify.annotations.Nullable;

/**
 * Numbers each request and response in a JETH, and turns the peer's feedback into what a controller hears. It leaves
 * lost packets to Go-Back-N.
 */
public class NumberingSender extends Sender {
    /** Enough for three tiers of switches. Feedback then tells how many the path has. */
    private static final int FIRST_HOP_RECORDS = 5;

    // IRN waits 100 us with at most three packets in flight, and otherwise 320 us, on paths of 25 us.
    private static final int FEW_PACKETS = 3;
    private static final int TIMEOUT_RTTS_WITH_FEW = 4;
    private static final int TIMEOUT_RTTS = 13;

    private static final int MAX_DOUBLINGS = 6;

    /** The peer's QP may be gone, so after this many it waits for the peer or the requester to act. */
    private static final int MAX_TIMEOUTS = 12;

    final Delivery delivery;
    final Flight flight = new Flight();
    final AckReport report;
    double smoothedRttNs;

    /** After a timeout one packet may leave whatever the window says, so that feedback comes again. */
    boolean isProbeDue;

    private final Timer timer;
    private final int flags;
    private int hopRecords;
    private int timeouts;
    private long answeredNs;
    private int arrivedPackets;
    private int markedPackets;

    public NumberingSender(RateLimiter limiter, Delivery delivery) {
        this(limiter, delivery, 0);
    }

    NumberingSender(RateLimiter limiter, Delivery delivery, int flags) {
        super(limiter, delivery.probe());
        this.delivery = delivery;
        this.flags = flags | (limiter.algorithm().uses(Signal.CNP) ? 0 : Jeth.NO_CNP);
        this.hopRecords = limiter.algorithm().uses(Signal.TELEMETRY) ? FIRST_HOP_RECORDS : 0;
        this.report = new AckReport(delivery.path().baseRttNs());
        this.smoothedRttNs = (double) delivery.path().baseRttNs();
        this.timer = new Timer(delivery.timers(), this::onTimer);
    }

    @Override
    public boolean allowsResponse(long nowNs) {
        return (isProbeDue || flight.size() < delivery.spanPackets())
                && limiter.allowsSending(isProbeDue ? 0 : flight.bytes, nowNs);
    }

    @Override
    public Packet sendData(Transmitter transmitter, long nowNs) {
        isProbeDue = false;
        return send(transmitter, add(transmitter.packet(), nowNs), nowNs);
    }

    /** Gives a new packet its number. */
    SentPacket add(Packet packet, long nowNs) {
        answeredNs = flight.isEmpty() ? nowNs : answeredNs;
        SentPacket sent = flight.add();
        sent.attempt = 0;
        return sent;
    }

    /** Sends the packet that was begun, as a new attempt of this one. */
    Packet send(Transmitter transmitter, SentPacket sent, long nowNs) {
        boolean isAck = transmitter.packet().opcode().operation() == Operation.ACK;
        transmitter.extend(isAck ? 0 : hopRecords).number(sent.sequence, sent.attempt, flags);
        Packet packet = isAck ? transmitter.send(probe) : super.sendData(transmitter, nowNs);
        sent.sentNs = nowNs;
        sent.bytes = isAck ? 0 : packet.frame().lineBytes();
        flight.bytes += sent.bytes;
        if (!timer.isArmed() || (timeouts == 0 && flight.size() == FEW_PACKETS + 1)) {
            restartTimer(nowNs);
        }
        return packet;
    }

    public final void onFeedback(Packet feedback, long nowNs) {
        Jeth jeth = feedback.jeth();
        if (!flight.wasSent(jeth.sequence())
                || !flight.wasSent(feedback.sackEth().expectedSequence() - 1)) {
            probe.dropped(Counter.STALE_RESPONSE);
            return;
        }
        probe.count(Counter.EXT_RX_FEEDBACK);
        SentPacket named = flight.find(jeth.sequence());
        // A trimmed packet has passed the queue by, so its time says nothing of the others.
        boolean isTimed = named != null && isSameAttempt(named, jeth) && !jeth.has(Jeth.TRIMMED);
        if (named != null && isTimed) {
            report.time(named, nowNs);
            smoothedRttNs += (report.rttNs - smoothedRttNs) / 8;
        }
        report.bytes = 0;
        takeFeedback(feedback, named, nowNs);
        if (report.bytes > 0) {
            reportArrivals(feedback, nowNs);
        }
        timeouts = 0;
        answeredNs = nowNs;
        restartTimer(nowNs);
        limiter.wakeSources();
    }

    static boolean isSameAttempt(SentPacket sent, Jeth feedback) {
        return (sent.attempt & 0xFF) == feedback.attempt();
    }

    /**
     * Takes what has arrived out of the flight, and adds its bytes to the report. Here the peer expects the number
     * after the highest that it has seen, so a packet that it has not counted was lost.
     *
     * @param named the packet that caused the feedback; null if it is long forgotten
     */
    void takeFeedback(Packet feedback, @Nullable SentPacket named, long nowNs) {
        int packets = 0;
        for (; flight.hasBefore(feedback.sackEth().expectedSequence()); packets++) {
            report.bytes += flight.removeOldest().bytes;
        }
        flight.bytes -= report.bytes;
        if (packets > 0 && packets > (short) (feedback.sackEth().arrivedPackets() - arrivedPackets)) {
            limiter.onLoss(false, nowNs);
        }
    }

    private void reportArrivals(Packet feedback, long nowNs) {
        // The counts are totals, so that feedback may be lost or joined without a mark being missed.
        int arrived = (short) (feedback.sackEth().arrivedPackets() - arrivedPackets);
        int marked = (short) (feedback.sackEth().markedPackets() - markedPackets);
        arrivedPackets += arrived;
        markedPackets += marked;
        boolean showsMarks = marked > 0 && limiter.algorithm().uses(Signal.ECN_ECHO);
        report.markedBytes = showsMarks ? report.bytes * marked / Math.max(arrived, marked) : 0;
        report.inFlightBytes = flight.bytes;
        report.takeHops(feedback.jeth());
        if (hopRecords > 0 && feedback.jeth().hopsPassed() > 0) {
            hopRecords = Math.min(feedback.jeth().hopsPassed(), Jeth.MAX_HOPS);
        }
        limiter.onAck(report, nowNs);
    }

    long timeoutNs(int timeoutsSoFar) {
        long floorNs =
                delivery.path().baseRttNs() * (flight.size() <= FEW_PACKETS ? TIMEOUT_RTTS_WITH_FEW : TIMEOUT_RTTS);
        return Math.max(floorNs, (long) (2 * smoothedRttNs)) << Math.min(timeoutsSoFar, MAX_DOUBLINGS);
    }

    private void restartTimer(long nowNs) {
        if (flight.isEmpty() || timeouts >= MAX_TIMEOUTS) {
            timer.cancel();
        } else {
            timer.arm(nowNs + timeoutNs(timeouts));
        }
    }

    /** One silence may be a pause or a queue, so only the second counts as a loss. */
    private void onTimer() {
        long nowNs = delivery.clock().nanoTime();
        probe.noted(Counter.EXT_FEEDBACK_TIMEOUTS, flight.oldest().sequence);
        if (++timeouts > 1 && flight.bytes > 0) {
            limiter.onLoss(true, nowNs);
        }
        isProbeDue = true;
        onTimeout(nowNs);
        restartTimer(nowNs);
        limiter.wakeSources();
    }

    void onTimeout(long nowNs) {}

    @Override
    public final void onRetry(Counter cause, long nowNs) {
        onPeerHeard(nowNs);
        if (cause == Counter.LOCAL_ACK_TIMEOUT_ERR && !flight.isEmpty()) {
            timer.arm(nowNs); // The requester has few retries, and each must lead to a packet.
        }
    }

    @Override
    public final void onPeerHeard(long nowNs) {
        if (timeouts >= MAX_TIMEOUTS) {
            timeouts = 0;
            restartTimer(nowNs);
        }
    }

    @Override
    public final long unansweredSinceNs() {
        return flight.isEmpty() ? Time.NEVER : answeredNs;
    }

    @Override
    public void stop() {
        flight.clear();
        timer.cancel();
    }
}
