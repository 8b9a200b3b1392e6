package org.jroce.transport.cm;

import org.jroce.core.cm.PrivateData;
import org.jroce.core.cm.Req;
import org.jroce.transport.rc.RequesterPolicy;
import org.jroce.transport.rc.ResponderPolicy;

/**
 * What the application wants of its end of a connection. The passive end must take the path that the REQ names.
 *
 * @param sourcePort the active end's own port, or 0 for any
 */
public record ConnectionParameters(
        CmQp qp,
        int sourcePort,
        int startingPsn,
        int pathMtuBytes,
        int trafficClass,
        ResponderPolicy responder,
        RequesterPolicy requester,
        Req.Retransmission retransmission,
        PrivateData privateData) {}
