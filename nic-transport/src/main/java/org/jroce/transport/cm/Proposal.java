package org.jroce.transport.cm;

import java.util.function.Predicate;
import org.jroce.core.cm.PrivateData;
import org.jroce.core.cm.Req;
import org.jroce.transport.qp.QueuePair;
import org.jroce.transport.rc.RequesterPolicy;
import org.jroce.transport.rc.ResponderPolicy;

/**
 * What the application wants of its end of a connection. The passive end must take the path that the REQ names.
 *
 * @param bringUp takes the QP to RTS, or says that it is no longer in a state that allows it
 */
public record Proposal(
        QueuePair qp,
        int startingPsn,
        int pathMtuBytes,
        int trafficClass,
        ResponderPolicy responder,
        RequesterPolicy requester,
        Req.Patience patience,
        PrivateData privateData,
        Predicate<Agreement> bringUp) {}
