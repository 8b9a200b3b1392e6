package org.jroce.transport.qp;

import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Probe;
import org.jroce.core.wire.Envelope;
import org.jroce.core.wire.Framing;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.TrafficClass;
import org.jroce.transport.schedule.Transmitter;

/** The far end of an RC or UC connection: the headers that reach it, and congestion control in both directions. */
public final class Peer {
    private final QpContext qp;
    private final QpConnection connection;
    private final Probe probe;
    private final Envelope envelope;
    private final CnpSender cnpSender;
    private final RateLimiter rateLimiter;

    public Peer(QpContext qp, QpConnection connection) {
        // Switches mark only ECN-capable IP packets, so DCQCN needs ECT whatever the application asked for.
        boolean needsEct =
                qp.nic().settings().dcqcn() != null && connection.route().framing() != Framing.ROCE_V1;
        int trafficClass = needsEct
                ? TrafficClass.of(TrafficClass.dscp(connection.trafficClass()), TrafficClass.ECT_0)
                : connection.trafficClass();
        this.qp = qp;
        this.connection = connection;
        this.probe = qp.probe();
        this.envelope = new Envelope(
                connection.route(), trafficClass, connection.route().udpSourcePort(qp.qpn(), connection.remoteQpn()));
        this.cnpSender = new CnpSender(qp.nic(), connection, probe);
        this.rateLimiter = new RateLimiter(qp.nic(), probe);
    }

    public QpConnection connection() {
        return connection;
    }

    public Envelope envelope() {
        return envelope;
    }

    public RateLimiter rateLimiter() {
        return rateLimiter;
    }

    public Packet begin(Transmitter transmitter, Opcode opcode, int psn, int payloadLength) {
        return transmitter.begin(envelope, opcode, connection.remoteQpn(), psn, payloadLength);
    }

    /**
     * Checks a packet's addresses and heeds what it says of congestion. Returns whether the transport should see it.
     * See IBA 9.6.1.2.3 and CA17-41 for the addresses, and CA17-45 for the CNP.
     */
    public boolean admit(Packet packet, long nowNs) {
        if (!packet.arrivedBy(connection.route())) {
            probe.dropped(Counter.RX_WRONG_ADDRESS);
            qp.suspectRoute(packet, connection.route(), nowNs);
            return false;
        }
        probe.received(packet);
        qp.onPeerHeard();
        Operation operation = packet.opcode().operation();
        if (operation == Operation.CNP) {
            rateLimiter.onCnp(nowNs);
            return false;
        }
        if (operation != Operation.ACK && operation != Operation.ATOMIC_ACK) {
            cnpSender.onData(packet);
        }
        return true;
    }

    public void stop() {
        cnpSender.stop();
        rateLimiter.stop();
    }
}
