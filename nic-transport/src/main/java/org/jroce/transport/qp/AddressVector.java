package org.jroce.transport.qp;

import org.jroce.core.wire.Envelope;
import org.jroce.core.wire.Route;

/** Where datagrams go: the engine's side of an address handle. */
public record AddressVector(int protectionDomain, Route route, Envelope envelope) {
    /** The source port is set for each datagram, since it may depend on its two QP numbers. */
    public AddressVector(int protectionDomain, Route route, int trafficClass) {
        this(protectionDomain, route, new Envelope(route, trafficClass, 0));
    }
}
