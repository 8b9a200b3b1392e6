package org.jroce.transport.cm;

import org.jroce.core.cm.Mad;
import org.jroce.core.cm.PrivateData;
import org.jroce.core.cm.ServiceId;
import org.jroce.core.cm.SidrRep;
import org.jroce.core.cm.SidrReq;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Service;

/** Service ID resolution (SIDR): one question and one answer, which name the UD QP that serves a port. */
public final class CmLookup extends CmId {
    private int peerQkey;

    /** The end that asks. */
    CmLookup(CmContext context, Route route, int port, ConnectionParameters parameters) {
        super(context, route, ServiceId.of(Service.UD, port), CmState.REQ_SENT);
        this.trafficClass = parameters.trafficClass();
        this.transactionId = context.newTransactionId();
        this.retransmission = parameters.retransmission();
        sendUntilAnswered(new SidrReq(localId, serviceId, withAddresses(parameters)));
    }

    /** The end that answers. */
    CmLookup(CmContext context, Route route, SidrReq request) {
        super(context, route, request.serviceId(), CmState.REQ_RECEIVED);
    }

    @Override
    public Service service() {
        return Service.UD;
    }

    public int peerQkey() {
        return peerQkey;
    }

    public void accept(int qpn, int qkey, PrivateData privateData) {
        if (state() == CmState.REQ_RECEIVED) {
            answer(new SidrRep(remoteId, SidrRep.FOUND, qpn, serviceId, qkey, privateData));
            enter(CmState.ESTABLISHED);
        }
    }

    @Override
    public void reject(PrivateData privateData) {
        if (state() == CmState.REQ_RECEIVED) {
            answer(new SidrRep(remoteId, SidrRep.REFUSED, 0, serviceId, 0, privateData));
            fail(CmFailure.local("the request was rejected"));
        }
    }

    @Override
    public void disconnect() {
        switch (state()) {
            case REQ_RECEIVED -> reject(PrivateData.NONE);
            case REQ_SENT -> fail(CmFailure.local("the attempt was given up"));
            case CLOSED -> {}
            default -> enter(CmState.CLOSED);
        }
    }

    @Override
    void onMessage(Mad mad) {
        if (state() != CmState.REQ_SENT || !(mad.message() instanceof SidrRep answer)) {
            return;
        }
        if (answer.status() == SidrRep.FOUND) {
            peerQpn = answer.qpn();
            peerQkey = answer.qkey();
            peerData = answer.privateData();
            enter(CmState.ESTABLISHED);
        } else {
            fail(refusal(answer.rejectReason(), answer.privateData()));
        }
    }

    @Override
    void onRepeatedRequest() {
        if (finalAnswer != null) {
            send(finalAnswer);
        }
    }

    @Override
    void onNoAnswer(CmFailure failure) {
        fail(failure);
    }

    private void answer(SidrRep answer) {
        finalAnswer = answer;
        send(answer);
    }
}
