package org.jroce.transport.cm;

import org.jroce.transport.qp.QpConnection;
import org.jroce.transport.rc.RequesterPolicy;
import org.jroce.transport.rc.ResponderPolicy;

/** The terms on which a QP goes to RTS, once both ends have had their say. */
public record NegotiatedParameters(
        QpConnection connection, int firstPsn, ResponderPolicy responder, RequesterPolicy requester) {}
