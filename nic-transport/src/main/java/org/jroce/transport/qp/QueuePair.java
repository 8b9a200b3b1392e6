package org.jroce.transport.qp;

import static java.util.Objects.requireNonNull;

import org.agrona.DirectBuffer;
import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Probe;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Service;
import org.jroce.core.wire.TrafficClass;
import org.jroce.core.wire.Udp;
import org.jroce.transport.memory.Domain;
import org.jroce.transport.memory.Rights;
import org.jroce.transport.queue.CompletionRing;
import org.jroce.transport.queue.PostRecord;
import org.jroce.transport.queue.Status;
import org.jroce.transport.queue.Verb;
import org.jroce.transport.queue.WorkQueue;
import org.jroce.transport.queue.WorkRequest;
import org.jspecify.annotations.Nullable;

/**
 * A reliable-connection queue pair: its state, its two work queues, and the parts that each state adds.
 *
 * <pre>
 * send queue    -&gt; Requester -&gt; requests  ==&gt; the peer's Responder
 * completions   &lt;- Completer &lt;- ACKs      &lt;== the peer's Acknowledger
 * </pre>
 */
public final class QueuePair {
    private final Nic nic;
    private final int qpn;
    private final QpConfig config;
    private final Domain domain;
    private final Probe probe;
    private final WorkQueue sendQueue;
    private final WorkQueue receiveQueue;

    private QpState state = QpState.RESET;
    private int remoteRights;
    private @Nullable String failure;
    private @Nullable Receiving receiving;
    private @Nullable Requester requester;

    /** The parts that exist from RTR on. */
    private record Receiving(
            Connection connection,
            Outbound outbound,
            Responder responder,
            CnpSender cnpSender,
            RateLimiter rateLimiter) {}

    public QueuePair(Nic nic, int qpn, QpConfig config) {
        this.nic = nic;
        this.qpn = qpn;
        this.config = config;
        this.domain = new Domain(nic.regions(), config.protectionDomain());
        this.probe = new Probe(nic.probe(), qpn);
        this.sendQueue = new WorkQueue(config.sendDepth(), config.maxScatterEntries());
        this.receiveQueue = new WorkQueue(config.receiveDepth(), config.maxScatterEntries());
    }

    public void toInit(int remoteRights) {
        if (state != QpState.INIT) {
            advance(QpState.RESET, QpState.INIT);
        }
        this.remoteRights = remoteRights;
    }

    public void toReadyToReceive(Connection connection) {
        advance(QpState.INIT, QpState.RTR);
        // Switches mark only ECN-capable packets, so DCQCN needs ECT whatever the application asked for.
        int trafficClass = nic.settings().dcqcn() == null
                ? connection.trafficClass()
                : TrafficClass.of(TrafficClass.dscp(connection.trafficClass()), TrafficClass.ECT_0);
        Outbound outbound = new Outbound(connection, trafficClass, Udp.sourcePortFor(qpn, connection.remoteQpn()));
        receiving = new Receiving(
                connection,
                outbound,
                new Responder(this, connection, outbound),
                new CnpSender(nic, connection, probe),
                new RateLimiter(nic, probe));
    }

    public void toReadyToSend(int firstPsn, RetryPolicy policy) {
        advance(QpState.RTR, QpState.RTS);
        Receiving parts = requireNonNull(receiving);
        requester = new Requester(this, parts.connection, parts.outbound, parts.rateLimiter, firstPsn, policy);
    }

    /** Stops the QP and flushes its queues. The first reason is kept. */
    public void toError(String reason) {
        if (state == QpState.RESET) {
            throw new IllegalStateException("a QP cannot go from RESET to ERROR");
        }
        if (state != QpState.ERROR) {
            failure = reason;
            enter(QpState.ERROR, reason);
            stopParts();
            if (receiving != null) {
                receiving.responder.flush();
            }
        }
        flushQueues();
    }

    /** Forgets the connection, and all queued work without completing it. */
    public void toReset() {
        enter(QpState.RESET, "asked for");
        stopParts();
        receiving = null;
        requester = null;
        failure = null;
        sendQueue.discardAll();
        receiveQueue.discardAll();
    }

    /** Takes a {@link PostRecord}. The API has checked it, but the ring may be another process's to write. */
    public void post(DirectBuffer record, int index, int length) {
        if (state == QpState.RESET) {
            return;
        }
        Verb verb = Verb.of(record.getShort(index + PostRecord.VERB));
        if (verb == null || !(verb.isReceive() ? receiveQueue : sendQueue).add(verb, record, index, length)) {
            toError("a work request was malformed, or its queue was full");
        } else if (state == QpState.ERROR) {
            flushQueues();
        } else if (verb.isReceive()) {
            return;
        } else if (requester == null) {
            toError("a send was posted in state " + state);
        } else {
            requester.onQueueChanged();
        }
    }

    /** Takes a packet that has passed the device's checks. */
    public void onPacket(Packet packet, long nowNs) {
        Opcode opcode = packet.opcode();
        if (receiving == null || state == QpState.ERROR) {
            probe.dropped(Counter.RX_QP_NOT_READY);
        } else if (opcode != Opcode.CNP && opcode.service() != Service.RC) {
            probe.dropped(Counter.RX_WRONG_SERVICE);
        } else if (!packet.arrivedBy(receiving.connection.route())) {
            probe.dropped(Counter.RX_WRONG_ADDRESS);
        } else {
            probe.received(packet);
            dispatch(receiving, packet, nowNs);
        }
    }

    private void dispatch(Receiving parts, Packet packet, long nowNs) {
        Operation operation = packet.opcode().operation();
        if (operation == Operation.CNP) {
            parts.rateLimiter.onCnp(nowNs);
        } else if (!operation.isResponse()) {
            parts.cnpSender.onData(packet);
            parts.responder.onRequest(packet);
        } else if (requester != null) {
            requester.completer().onResponse(packet, nowNs);
        } else {
            probe.dropped(Counter.RX_QP_NOT_READY);
        }
    }

    public int qpn() {
        return qpn;
    }

    public QpState state() {
        return state;
    }

    /** Why the QP is in the error state. */
    public @Nullable String failure() {
        return failure;
    }

    public Probe probe() {
        return probe;
    }

    public WorkQueue sendQueue() {
        return sendQueue;
    }

    public WorkQueue receiveQueue() {
        return receiveQueue;
    }

    /** The rate that DCQCN allows; infinite while it sets no limit. */
    public double rateLimitBps(long nowNs) {
        return receiving == null ? Double.POSITIVE_INFINITY : receiving.rateLimiter.rateBps(nowNs);
    }

    /** Fails the QP if one of its completion queues has lost a completion. */
    public void checkCompletionQueues() {
        if (state != QpState.RESET
                && (config.sendCq().isOverrun() || config.receiveCq().isOverrun())) {
            toError("its completion queue overran: make it deeper, or poll it sooner");
        }
    }

    Nic nic() {
        return nic;
    }

    QpConfig config() {
        return config;
    }

    Domain domain() {
        return domain;
    }

    boolean grants(int rights) {
        return Rights.include(remoteRights, rights);
    }

    /** Ends the oldest send. An error is reported even if the request was not signalled. */
    void completeSend(Status status) {
        WorkRequest request = sendQueue.removeOldest();
        if (status != Status.SUCCESS || request.isSignalled()) {
            report(config.sendCq(), request, status, Counter.REQ_CQE_ERROR, Counter.REQ_CQE_FLUSH_ERROR);
        }
    }

    void completeReceive(WorkRequest request, Status status) {
        report(config.receiveCq(), request, status, Counter.RESP_CQE_ERROR, Counter.RESP_CQE_FLUSH_ERROR);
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
        }
    }

    private void flushQueues() {
        while (!sendQueue.isEmpty()) {
            completeSend(Status.FLUSHED);
        }
        while (!receiveQueue.isEmpty()) {
            completeReceive(receiveQueue.removeOldest(), Status.FLUSHED);
        }
    }

    /** An ACK or NAK that is already due still leaves: it may be the one that tells the peer what went wrong. */
    private void stopParts() {
        if (requester != null) {
            requester.stop();
        }
        if (receiving != null) {
            receiving.cnpSender.stop();
            receiving.rateLimiter.stop();
        }
    }

    private void advance(QpState from, QpState to) {
        if (state != from) {
            throw new IllegalStateException("a QP goes to " + to + " from " + from + ", but this one is in " + state);
        }
        enter(to, "asked for");
    }

    private void enter(QpState next, String reason) {
        state = next;
        probe.stateChanged(next, reason);
    }

    @Override
    public String toString() {
        return String.format("QP 0x%06x %s", qpn, state)
                + (requester == null ? "" : "; " + requester)
                + (receiving == null ? "" : "; " + receiving.responder);
    }
}
