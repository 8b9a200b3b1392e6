package org.jroce.transport.cm;

import org.jroce.transport.qp.QpConnection;
import org.jroce.transport.rc.RequesterPolicy;
import org.jroce.transport.rc.ResponderPolicy;

/** What a QP needs to go to RTS, once both ends have sent their parameters. */
public record NegotiatedParameters(
        QpConnection connection, int firstPsn, ResponderPolicy responder, RequesterPolicy requester) {}
