package org.jroce.transport.qp;

import org.jroce.core.wire.Envelope;

/** Where datagrams go: the engine's side of an address handle. */
public record AddressVector(int protectionDomain, Envelope envelope) {}
