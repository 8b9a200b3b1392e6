package org.jroce.transport.xrc;

import org.jroce.core.wire.Extension;
import org.jroce.core.wire.Packet;
import org.jroce.transport.qp.Nic;
import org.jroce.transport.qp.QpConfig;
import org.jroce.transport.qp.RequestTarget;
import org.jroce.transport.qp.XrcSrqTable;
import org.jroce.transport.rc.RcQueuePair;
import org.jspecify.annotations.Nullable;

/** The end of an XRC connection that serves requests, with the memory and the CQ of the SRQ that each one names. */
public final class XrcTarget extends RcQueuePair {
    private final XrcSrqTable xrcDomain;

    public XrcTarget(Nic nic, int qpn, QpConfig config, XrcSrqTable xrcDomain) {
        super(nic, qpn, config);
        this.xrcDomain = xrcDomain;
    }

    @Override
    public @Nullable RequestTarget targetOf(Packet request) {
        return request.opcode().has(Extension.XRCETH) ? xrcDomain.find(request.srqNumber()) : null;
    }
}
