package org.jroce.transport.qp;

import static java.util.Objects.requireNonNull;

import java.util.Objects;
import org.agrona.DirectBuffer;
import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Probe;
import org.jroce.core.units.Time;
import org.jroce.core.wire.ExtensionOffer;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Service;
import org.jroce.transport.memory.Domain;
import org.jroce.transport.memory.Rights;
import org.jroce.transport.queue.CompletionRing;
import org.jroce.transport.queue.PostRecord;
import org.jroce.transport.queue.ReceiveQueue;
import org.jroce.transport.queue.Status;
import org.jroce.transport.queue.Verb;
import org.jroce.transport.queue.WorkQueue;
import org.jroce.transport.queue.WorkRequest;
import org.jroce.transport.schedule.RateLimiter;
import org.jspecify.annotations.Nullable;

/** The QP context that every transport service has: a state, two work queues, and two CQs to report to. */
public abstract class QpContext {
    private final Nic nic;
    private final int qpn;
    private final QpConfig config;
    private final Domain domain;
    private final Probe probe;
    private final WorkQueue sendQueue;
    private final ReceiveQueue receiveQueue;
    private final RequestTarget ownTarget;

    private QpState state = QpState.RESET;
    private int remoteRights;
    private @Nullable String failure;
    private @Nullable String pathMtuMismatch;
    private @Nullable String routeMismatch;
    private long routeMismatchNs;

    // A good packet or message after a mismatch shows that the mismatch came from a stray packet.
    private boolean isRouteSuspect;
    private boolean isPathMtuSuspect;

    private @Nullable Runnable onNextPacket;
    private @Nullable Runnable onDrained;

    protected QpContext(Nic nic, int qpn, QpConfig config) {
        this.nic = nic;
        this.qpn = qpn;
        this.config = config;
        this.domain = new Domain(nic.regions(), config.protectionDomain(), qpn);
        this.probe = new Probe(nic.probe(), qpn);
        this.sendQueue = new WorkQueue(config.sendShape());
        this.receiveQueue = Objects.requireNonNullElseGet(
                config.sharedReceives(), () -> new ReceiveQueue(config.receiveShape(), domain));
        this.ownTarget = new RequestTarget(domain, receiveQueue, config.receiveCq());
    }

    /** Takes a packet of this QP's service, or a notification, in state RTR, RTS or SQD. */
    protected abstract void receive(Packet packet, long nowNs);

    /** The send queue has a new request, or has been released. */
    protected abstract void onSendPosted();

    /** The number of the first request in the send queue that has not begun, in state RTS. */
    protected abstract long firstUnstartedSend();

    /** Stops sending and receiving, on the way to ERROR or RESET. A message in progress is flushed or forgotten. */
    protected abstract void stop(QpState next);

    protected abstract QpSnapshot.@Nullable Sending sending();

    protected abstract QpSnapshot.@Nullable Receiving receiving();

    /** Null until it is connected, and for UD. */
    public abstract @Nullable Peer peer();

    /** Where a request lands, or null if it names a place that does not exist. */
    public @Nullable RequestTarget targetOf(Packet request) {
        return ownTarget;
    }

    public final RequestTarget ownTarget() {
        return ownTarget;
    }

    /** Goes from RTS to SQD. The action runs once the sends that have begun are complete (IBA 10.3.1.5). */
    public final void toDrained(Runnable whenDrained) {
        advance(QpState.RTS, QpState.SQD);
        sendQueue.holdFrom(firstUnstartedSend());
        onDrained = whenDrained;
        reportIfDrained();
    }

    /** Goes from SQD back to RTS. */
    public final void resumeSending() {
        advance(QpState.SQD, QpState.RTS);
        releaseSendQueue();
        onSendPosted();
    }

    public final boolean isDraining() {
        return onDrained != null;
    }

    private void reportIfDrained() {
        Runnable action = onDrained;
        if (action != null && !sendQueue.isReady(sendQueue.head())) {
            onDrained = null;
            action.run();
        }
    }

    private void releaseSendQueue() {
        onDrained = null;
        sendQueue.release();
    }

    /** True in RTS and SQD. */
    public final boolean hasRequester() {
        return state == QpState.RTS || state == QpState.SQD;
    }

    /** Null until it is connected, or for UD ready to send. */
    public @Nullable RateLimiter rateLimiter() {
        Peer peer = peer();
        return peer == null ? null : peer.rateLimiter();
    }

    /** The rate that congestion control allows; infinite while it sets no limit. */
    public final double rateLimitBps(long nowNs) {
        RateLimiter limiter = rateLimiter();
        return limiter == null ? Double.POSITIVE_INFINITY : limiter.rateBps(nowNs);
    }

    /** Its estimate of congestion, or NaN if it has none. */
    public final double alpha(long nowNs) {
        RateLimiter limiter = rateLimiter();
        return limiter == null ? Double.NaN : limiter.alpha(nowNs);
    }

    public final void toInit(int remoteRights) {
        advance(QpState.RESET, QpState.INIT);
        grant(remoteRights);
    }

    /** Says what the peer may do through this QP from now on. */
    public final void grant(int remoteRights) {
        this.remoteRights = remoteRights;
    }

    /**
     * Stops the QP and flushes its queues. The first reason is kept. IBA 10.3.1 allows this from every state but RESET.
     */
    public final void toError(String reason) {
        if (state == QpState.RESET) {
            throw new IllegalStateException("a QP cannot go from RESET to ERROR");
        }
        if (state != QpState.ERROR) {
            failure = reason;
            enter(QpState.ERROR, reason);
            releaseSendQueue();
            stop(state);
        }
        flushQueues();
    }

    /** The same when nobody asked for it, so the application is told. */
    public final void fail(String reason) {
        fail(FailureCause.OTHER, reason);
    }

    public final void fail(FailureCause cause, String reason) {
        if (state != QpState.ERROR) {
            String mismatch = mismatch();
            String explained = mismatch == null ? reason : reason + "\nSeen on the wire: " + mismatch + ".";
            toError(explained);
            config.onFailure().accept(cause, explained);
        }
    }

    /** Ends the oldest send with an error, and the QP with it. */
    public final void failSend(Status status, String explanation) {
        String reason = sendQueue.oldest() + " failed: " + explanation;
        onDrained = null;
        completeSend(status);
        fail(FailureCause.SEND_FAILED, reason);
    }

    /** Forgets the connection, and all queued work without completing it. */
    public final void toReset() {
        if (!ownsReceiveQueue() || config.xrcDomain() != null) {
            stop(QpState.ERROR); // A shared queue's request that it has taken would otherwise be lost to everybody.
        }
        enter(QpState.RESET, "");
        releaseSendQueue();
        stop(state);
        failure = null;
        pathMtuMismatch = null;
        routeMismatch = null;
        probe.forgetDrops();
        onNextPacket = null;
        sendQueue.discardAll();
        if (ownsReceiveQueue()) {
            receiveQueue.requests().discardAll();
        }
    }

    /** Takes a {@link PostRecord}. The API has checked it, but the ring may be another process's to write. */
    public final void post(DirectBuffer record, int index, int length) {
        Verb verb = Verb.of(record.getShort(index + PostRecord.VERB));
        if (!takesPostOf(verb)) {
            discardPost(verb); // Its poster saw the state as it was before a reset, which drops all work.
            return;
        }
        WorkQueue queue = verb == null ? null : queueFor(verb, record.getShort(index + PostRecord.FLAGS));
        if (verb == null || queue == null || !queue.add(verb, record, index, length)) {
            discardPost(verb);
            fail("a work request was malformed, did not suit the QP, or found its queue full");
        } else if (state == QpState.ERROR) {
            flushQueues();
        } else if (verb != Verb.RECEIVE) {
            onSendPosted();
        }
    }

    /** A send needs RTS or SQD, or ERROR, where it is flushed (IBA 10.8.2). */
    private boolean takesPostOf(@Nullable Verb verb) {
        return verb == Verb.RECEIVE ? state != QpState.RESET : hasRequester() || state == QpState.ERROR;
    }

    private void discardPost(@Nullable Verb verb) {
        probe.count(Counter.DISCARDED_WORK_REQUESTS);
        if (verb != Verb.RECEIVE) {
            sendQueue.discardPost();
        } else if (ownsReceiveQueue()) {
            receiveQueue.requests().discardPost();
        }
    }

    private @Nullable WorkQueue queueFor(Verb verb, int flags) {
        if (verb == Verb.RECEIVE) {
            return ownsReceiveQueue() ? receiveQueue.requests() : null;
        }
        boolean needsIeth = (flags & PostRecord.FLAG_INVALIDATE) != 0;
        return verb.canBeSentOn(service()) && (!needsIeth || service().isReliable()) ? sendQueue : null;
    }

    /**
     * Takes a packet that has passed the device's checks. In the wrong state, or for another service, it is dropped
     * (IBA C9-37 to C9-39).
     */
    public final void onPacket(Packet packet, long nowNs) {
        if (state == QpState.ERROR && packet.opcode() == Opcode.FEEDBACK && peer() != null) {
            requireNonNull(peer())
                    .admit(packet, nowNs); // The responses that were due before a refusal still need their window.
        } else if (state != QpState.RTR && !hasRequester()) {
            probe.dropped(ExtensionOffer.isOffer(packet) ? Counter.EXT_RX_EARLY_OFFERS : Counter.RX_QP_NOT_READY);
        } else if (!packet.opcode().operation().isNotification()
                && packet.opcode().service() != config.service()) {
            probe.dropped(Counter.RX_WRONG_SERVICE);
        } else {
            receive(packet, nowNs);
        }
    }

    /** Runs an action once, when the next packet from the peer arrives. */
    public final void onNextPacket(Runnable action) {
        onNextPacket = action;
    }

    public final void onMessageReceived() {
        isPathMtuSuspect = false;
    }

    final void onPeerHeard() {
        isRouteSuspect = false;
        Runnable action = onNextPacket;
        if (action != null) {
            onNextPacket = null;
            action.run();
        }
    }

    /** What was wrong with a packet that showed the two ends to be set up differently. */
    public final @Nullable String mismatch() {
        if (isPathMtuSuspect && pathMtuMismatch != null) {
            return pathMtuMismatch;
        }
        return isRouteSuspect && probe.recentDrops().get(Counter.RX_WRONG_ADDRESS) > 0 ? routeMismatch : null;
    }

    /** For a packet of the wrong size, whose sender may have another path MTU in mind. */
    public final void suspectPathMtu(Packet packet, int pathMtuBytes) {
        int length = packet.payloadLength();
        boolean isFull = !packet.opcode().position().endsMessage();
        if (isFull ? length == pathMtuBytes : length <= pathMtuBytes) {
            return;
        }
        isPathMtuSuspect = true;
        if (pathMtuMismatch == null) {
            pathMtuMismatch = "the peer uses a path MTU of " + (isFull ? "" : "at least ") + length
                    + ", and this QP one of " + pathMtuBytes + ". Give both the same (-m)";
        }
    }

    /** The words are made at most once a second, so that a flood of such packets makes no garbage. */
    final void suspectRoute(Packet packet, Route route, long nowNs) {
        isRouteSuspect = true;
        if (routeMismatch == null || nowNs - routeMismatchNs > Time.SECOND_NS) {
            routeMismatchNs = nowNs;
            routeMismatch = route.explainStranger(packet);
        }
    }

    /** Fails the QP if one of its completion queues has lost a completion. */
    public final void checkCompletionQueues() {
        if (state != QpState.RESET
                && (config.sendCq().isOverrun() || config.receiveCq().isOverrun())) {
            fail("its completion queue overran: make it deeper, or poll it sooner");
        }
    }

    /** Ends the oldest send. An error is reported even if the request was not signalled (IBA 10.7.3.1). */
    public final void completeSend(Status status) {
        WorkRequest request = sendQueue.removeOldest();
        if (status != Status.SUCCESS || request.isSignalled()) {
            report(config.sendCq(), request, status, Counter.REQ_CQE_ERROR, Counter.REQ_CQE_FLUSH_ERROR);
        }
        reportIfDrained();
    }

    public final void completeReceive(WorkRequest request, Status status) {
        completeReceive(ownTarget, request, status);
    }

    final void completeReceive(RequestTarget target, WorkRequest request, Status status) {
        if (!target.isClosed()) {
            report(target.cq(), request, status, Counter.RESP_CQE_ERROR, Counter.RESP_CQE_FLUSH_ERROR);
        }
    }

    public final int qpn() {
        return qpn;
    }

    public final Service service() {
        return config.service();
    }

    public final QpState state() {
        return state;
    }

    /** Why the QP is in the error state. */
    public final @Nullable String failure() {
        return failure;
    }

    public final Probe probe() {
        return probe;
    }

    public final WorkQueue sendQueue() {
        return sendQueue;
    }

    public final ReceiveQueue receiveQueue() {
        return receiveQueue;
    }

    public final Nic nic() {
        return nic;
    }

    public final Domain domain() {
        return domain;
    }

    /** Whether the peer may use these rights through this QP. The region must allow them too. */
    public final boolean grants(int rights) {
        return Rights.include(remoteRights, rights);
    }

    protected final void advance(QpState from, QpState to) {
        if (state != from) {
            throw new IllegalStateException("a QP goes to " + to + " from " + from + ", but this one is in " + state);
        }
        enter(to, "");
    }

    private void enter(QpState next, String reason) {
        state = next;
        probe.stateChanged(next, reason);
    }

    private void report(CompletionRing cq, WorkRequest request, Status status, Counter errors, Counter flushes) {
        probe.completed(request.id(), request.verb(), status);
        if (status != Status.SUCCESS) {
            probe.count(errors);
        }
        if (status == Status.FLUSHED) {
            probe.count(flushes);
        }
        if (!cq.offer(qpn, request, status)) {
            probe.count(Counter.CQ_OVERRUNS);
            nic.onCqOverrun();
        }
    }

    /** A shared receive queue is left alone: its requests serve the other QPs. */
    private void flushQueues() {
        while (!sendQueue.isEmpty()) {
            completeSend(Status.FLUSHED);
        }
        while (ownsReceiveQueue() && !receiveQueue.requests().isEmpty()) {
            completeReceive(receiveQueue.requests().removeOldest(), Status.FLUSHED);
        }
    }

    public final boolean ownsReceiveQueue() {
        return config.sharedReceives() == null;
    }

    /** Taking a snapshot changes nothing, so a debugger may call this at any breakpoint. */
    public final QpSnapshot snapshot() {
        Peer peer = peer();
        return new QpSnapshot(
                config.service(),
                qpn,
                state,
                sendQueue.size(),
                receiveQueue.requests().size(),
                peer == null
                        ? null
                        : QpSnapshot.Rate.of(
                                peer.rateLimiter(),
                                nic.scheduler().isPaused(peer.priority()),
                                nic.clock().nanoTime()),
                sending(),
                receiving());
    }

    @Override
    public final String toString() {
        return snapshot().toString();
    }
}
