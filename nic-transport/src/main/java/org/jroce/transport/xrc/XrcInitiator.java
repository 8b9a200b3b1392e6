package org.jroce.transport.xrc;

import org.jroce.core.observe.Counter;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Packet;
import org.jroce.transport.qp.Nic;
import org.jroce.transport.qp.QpConfig;
import org.jroce.transport.rc.RcQueuePair;

/** The end of an XRC connection that sends requests. It takes none. */
public final class XrcInitiator extends RcQueuePair {
    public XrcInitiator(Nic nic, int qpn, QpConfig config) {
        super(nic, qpn, config);
    }

    @Override
    protected void receive(Packet packet, long nowNs) {
        Operation operation = packet.opcode().operation();
        if (operation.isResponse() || operation.isNotification()) {
            super.receive(packet, nowNs);
        } else {
            probe().dropped(Counter.RX_WRONG_SERVICE);
        }
    }
}
