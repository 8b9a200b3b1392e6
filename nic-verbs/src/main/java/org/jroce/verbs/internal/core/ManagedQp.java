package org.jroce.verbs.internal.core;

import org.jroce.core.wire.Service;
import org.jroce.transport.cm.CmQp;
import org.jroce.transport.cm.NegotiatedParameters;
import org.jroce.transport.qp.QpState;

/** A QP that the connection manager takes to RTS, with no step left to the application. */
public class ManagedQp implements CmQp {
    public final Qp qp;

    public ManagedQp(Qp qp) {
        this.qp = qp;
    }

    @Override
    public final Service service() {
        return qp.context.service();
    }

    @Override
    public final int qpn() {
        return qp.context.qpn();
    }

    @Override
    public final boolean usesSrq() {
        return !qp.context.ownsReceiveQueue();
    }

    final int qkey() {
        return qp.query().get(QpAttribute.QKEY);
    }

    @Override
    public boolean bringUp(NegotiatedParameters negotiated) {
        boolean isInInit = !qp.isClosed() && qp.state() == QpState.INIT;
        if (isInInit) {
            qp.connect(negotiated);
        }
        return isInInit;
    }

    @Override
    public final boolean establishesByItself() {
        return false;
    }

    @Override
    public final void onNextPacket(Runnable action) {
        qp.context.onNextPacket(action);
    }
}
