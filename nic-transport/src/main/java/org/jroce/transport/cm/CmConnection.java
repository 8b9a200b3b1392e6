package org.jroce.transport.cm;

import static java.util.Objects.requireNonNull;

import org.jroce.core.cm.CmMessage;
import org.jroce.core.cm.Drep;
import org.jroce.core.cm.Dreq;
import org.jroce.core.cm.Mad;
import org.jroce.core.cm.Mra;
import org.jroce.core.cm.PrivateData;
import org.jroce.core.cm.QpOffer;
import org.jroce.core.cm.Rej;
import org.jroce.core.cm.RejectReason;
import org.jroce.core.cm.Rep;
import org.jroce.core.cm.Req;
import org.jroce.core.cm.Rtu;
import org.jroce.core.cm.ServiceId;
import org.jroce.core.cm.Subject;
import org.jroce.core.observe.Counter;
import org.jroce.core.units.TimeoutCode;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Service;
import org.jroce.transport.qp.QpConnection;
import org.jroce.transport.rc.RequesterPolicy;
import org.jspecify.annotations.Nullable;

/**
 * The life of an RC or UC connection.
 *
 * <pre>
 * active:   REQ_SENT --REP--&gt; REP_RECEIVED --the QP is ready--&gt; ESTABLISHED
 * passive:  REQ_RECEIVED --accept--&gt; REP_SENT --RTU, or data--&gt; ESTABLISHED
 * either:   ESTABLISHED --disconnect--&gt; DREQ_SENT --DREP--&gt; CLOSED;  ESTABLISHED --DREQ--&gt; CLOSED
 * </pre>
 */
public final class CmConnection extends CmId {
    private final Req request;
    private @Nullable ConnectionParameters parameters;
    private @Nullable QpOffer peerOffer;

    /** The active end. */
    CmConnection(CmContext context, Route route, int port, ConnectionParameters parameters) {
        super(context, route, ServiceId.of(parameters.qp().service(), port), CmState.REQ_SENT);
        RequesterPolicy requester = parameters.requester();
        this.parameters = parameters;
        this.trafficClass = parameters.trafficClass();
        this.transactionId = context.newTransactionId();
        this.retransmission = parameters.retransmission();
        this.request = new Req(
                localId,
                serviceId,
                parameters.qp().service(),
                offer(parameters, parameters.responder().responderResources(), requester.initiatorDepth()),
                parameters.pathMtuBytes(),
                requester.retries(),
                new Req.Path(
                        route.localGid(),
                        route.remoteGid(),
                        route.flowLabel(),
                        trafficClass,
                        route.hopLimit(),
                        route.vlan() == null ? 0 : route.vlan().priority(),
                        requester.timeoutCode()),
                retransmission,
                withAddresses(parameters));
        sendUntilAnswered(request);
    }

    /** The passive end. */
    CmConnection(CmContext context, Route route, Req request) {
        super(context, route, request.serviceId(), CmState.REQ_RECEIVED);
        this.request = request;
        this.trafficClass = request.path().trafficClass();
        learnPeerQp(request.qp());
    }

    public Req request() {
        return request;
    }

    @Override
    public Service service() {
        return request.service();
    }

    /** What the peer's REQ or REP said of its QP. */
    public @Nullable QpOffer peerOffer() {
        return peerOffer;
    }

    long peerGuid() {
        return peerOffer == null ? 0 : peerOffer.guid();
    }

    /** Combines our parameters with those in the peer's REQ or REP, which must have come. */
    public NegotiatedParameters negotiate(ConnectionParameters own) {
        return negotiate(own, requireNonNull(peerOffer), route);
    }

    /** Tells the peer that the active end's QP is ready. */
    public void establish() {
        if (state() == CmState.REP_RECEIVED) {
            send(new Rtu(localId, remoteId));
            enter(CmState.ESTABLISHED);
        }
    }

    /**
     * Data may overtake the RTU, so the QP is ready before the REP leaves.
     *
     * @param udpSourcePort 0 for the one that follows from the path
     */
    public void accept(ConnectionParameters own, int udpSourcePort) {
        if (state() != CmState.REQ_RECEIVED) {
            return; // The peer has given up, and the state says so.
        }
        parameters = own;
        retransmission = own.retransmission();
        int responderResources =
                Math.min(own.responder().responderResources(), request.qp().initiatorDepth());
        int initiatorDepth =
                Math.min(own.requester().initiatorDepth(), request.qp().responderResources());
        if (bringUpQp(own, request.qp(), route.fromUdpPort(udpSourcePort))) {
            enter(CmState.REP_SENT);
            own.qp().onNextPacket(this::establishPassively);
            sendUntilAnswered(
                    new Rep(localId, remoteId, offer(own, responderResources, initiatorDepth), own.privateData()));
        }
    }

    @Override
    public void reject(PrivateData privateData) {
        if (state() == CmState.REQ_RECEIVED || state() == CmState.REP_RECEIVED) {
            refuse(RejectReason.APPLICATION, privateData, "the request was rejected");
        }
    }

    @Override
    public void disconnect() {
        switch (state()) {
            case REQ_SENT -> refuse(RejectReason.TIMEOUT, PrivateData.NONE, "the attempt was given up");
            case REQ_RECEIVED, REP_RECEIVED -> reject(PrivateData.NONE);
            // The peer may well be established, with only its RTU lost.
            case REP_SENT, ESTABLISHED -> {
                stopQp("it was disconnected");
                enter(CmState.DREQ_SENT);
                transactionId = context.newTransactionId();
                sendUntilAnswered(new Dreq(localId, remoteId, peerQpn));
            }
            case DREQ_SENT, CLOSED -> {}
        }
    }

    @Override
    void onMessage(Mad mad) {
        CmMessage message = mad.message();
        if (message instanceof Rep rep) {
            onRep(rep);
        } else if (message instanceof Rtu) {
            establishPassively();
        } else if (message instanceof Mra mra) {
            onMra(mra);
        } else if (message instanceof Rej rej) {
            onRej(rej);
        } else if (message instanceof Dreq dreq) {
            onDreq(dreq, mad.transactionId());
        } else if (message instanceof Drep && state() == CmState.DREQ_SENT) {
            enter(CmState.CLOSED);
        }
    }

    private void onRep(Rep rep) {
        if (state() == CmState.ESTABLISHED) {
            context.probe.count(Counter.CM_DUPLICATES);
            send(new Rtu(localId, remoteId));
        } else if (state() == CmState.REP_RECEIVED) {
            context.probe.count(Counter.CM_DUPLICATES);
            send(new Mra(localId, remoteId, Subject.REP, SERVICE_TIMEOUT_CODE));
        } else if (state() == CmState.REQ_SENT) {
            remoteId = rep.senderId();
            peerData = rep.privateData();
            if (context.table.disconnectStale(rep.qp())) {
                refuse(RejectReason.STALE_CONNECTION, PrivateData.NONE, this + " answered with a QP that is in use");
            } else if (bringUpQp(requireNonNull(parameters), rep.qp(), route)) {
                learnPeerQp(rep.qp());
                enter(CmState.REP_RECEIVED);
                if (!parameters.qp().establishesByItself()) {
                    establish();
                }
            }
        }
    }

    private void establishPassively() {
        if (state() == CmState.REP_SENT) {
            enter(CmState.ESTABLISHED);
        }
    }

    /** An MRA delays the next resend by the time that it names (IBA 12.9.8.5). */
    private void onMra(Mra mra) {
        if (state() == (mra.subject() == Subject.REQ ? CmState.REQ_SENT : CmState.REP_SENT)) {
            waitForAnswer(TimeoutCode.toNs(mra.serviceTimeoutCode()));
        }
    }

    private void onRej(Rej rej) {
        if (state() == CmState.DREQ_SENT) {
            enter(CmState.CLOSED);
        } else if (state() != CmState.ESTABLISHED || rej.senderId() == remoteId) {
            CmFailure failure = refusal(rej.reason(), rej.privateData());
            stopQp(failure.message());
            fail(failure);
        }
    }

    private void onDreq(Dreq dreq, long theirTransactionId) {
        if (parameters != null && dreq.receiverQpn() == parameters.qp().qpn() && state() != CmState.REQ_SENT) {
            // If it crossed our own DREQ, the QP was stopped already, and may belong to another connection by now.
            if (state() != CmState.DREQ_SENT) {
                stopQp("the peer disconnected");
            }
            transactionId = theirTransactionId;
            send(new Drep(localId, remoteId));
            enter(CmState.CLOSED);
        }
    }

    @Override
    void onRepeatedRequest() {
        if (state() == CmState.REQ_RECEIVED) {
            send(new Mra(localId, remoteId, Subject.REQ, SERVICE_TIMEOUT_CODE));
        } else if (state() == CmState.REP_SENT) {
            repeatUnanswered();
        }
    }

    @Override
    void onNoAnswer(CmFailure failure) {
        if (state() == CmState.DREQ_SENT) {
            enter(CmState.CLOSED); // The connection ends even if the peer never answers.
        } else {
            stopQp(failure.message());
            refuse(RejectReason.TIMEOUT, PrivateData.NONE, failure.message());
        }
    }

    private NegotiatedParameters negotiate(ConnectionParameters own, QpOffer peer, Route dataRoute) {
        // Each end sends from the PSN that the other announced, and waits after RNR NAKs as often as the other said
        // (IBA 12.7.31, 12.7.39).
        QpConnection connection =
                new QpConnection(dataRoute, peer.qpn(), own.startingPsn(), request.pathMtuBytes(), trafficClass);
        RequesterPolicy requester = new RequesterPolicy(
                request.path().ackTimeoutCode(),
                request.retries(),
                peer.rnrRetries(),
                // If the peer allows none, a READ is still sent, so that it fails with a NAK and does not hang.
                Math.max(1, Math.min(own.requester().initiatorDepth(), peer.responderResources())));
        return new NegotiatedParameters(connection, peer.startingPsn(), own.responder(), requester);
    }

    private boolean bringUpQp(ConnectionParameters own, QpOffer peer, Route dataRoute) {
        boolean ready = own.qp().bringUp(negotiate(own, peer, dataRoute));
        if (!ready) {
            refuse(RejectReason.NO_QP, PrivateData.NONE, "the QP left state INIT while it was being connected");
        }
        return ready;
    }

    private void learnPeerQp(QpOffer peer) {
        peerOffer = peer;
        peerQpn = peer.qpn();
        context.table.addPeerQp(this);
    }

    /** A QP that never left INIT is left alone, and can try again. */
    private void stopQp(String reason) {
        if (parameters != null && state() != CmState.REQ_SENT) {
            parameters.qp().stop(reason);
        }
    }

    private void refuse(int reason, PrivateData privateData, String explanation) {
        Subject subject = state() == CmState.REQ_RECEIVED
                ? Subject.REQ
                : reason == RejectReason.TIMEOUT ? Subject.OTHER : Subject.REP;
        finalAnswer = new Rej(localId, remoteId, subject, reason, context.guid, privateData);
        send(finalAnswer);
        fail(CmFailure.local(explanation));
    }

    private QpOffer offer(ConnectionParameters own, int responderResources, int initiatorDepth) {
        CmQp qp = own.qp();
        return new QpOffer(
                context.guid,
                qp.qpn(),
                own.startingPsn(),
                responderResources,
                initiatorDepth,
                own.requester().rnrRetries(),
                qp.usesSrq());
    }
}
