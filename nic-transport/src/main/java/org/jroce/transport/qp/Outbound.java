package org.jroce.transport.qp;

import org.jroce.core.wire.Envelope;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.transport.schedule.Transmitter;

/** The way from a connected QP to its peer: it puts the connection's headers on each packet. */
final class Outbound {
    private final Envelope envelope;
    private final int remoteQpn;

    Outbound(Connection connection, int trafficClass, int udpSourcePort) {
        this.envelope = new Envelope(connection.route(), trafficClass, udpSourcePort);
        this.remoteQpn = connection.remoteQpn();
    }

    int priority() {
        return envelope.priority();
    }

    Packet begin(Transmitter transmitter, Opcode opcode, int psn, int payloadLength) {
        return transmitter.begin(envelope, opcode, remoteQpn, psn, payloadLength);
    }
}
