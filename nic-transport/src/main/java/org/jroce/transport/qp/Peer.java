package org.jroce.transport.qp;

import static java.util.Objects.requireNonNull;

import org.jroce.cc.api.Signal;
import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Probe;
import org.jroce.core.wire.Envelope;
import org.jroce.core.wire.ExtensionOffer;
import org.jroce.core.wire.Jeth;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Route;
import org.jroce.transport.delivery.AckTimingSender;
import org.jroce.transport.delivery.Delivery;
import org.jroce.transport.delivery.PacketSink;
import org.jroce.transport.delivery.Sender;
import org.jroce.transport.schedule.RateLimiter;
import org.jroce.transport.schedule.Transmitter;
import org.jspecify.annotations.Nullable;

/** The far end of an RC or UC connection: the headers that reach it, and congestion control in both directions. */
public final class Peer {
    private final QpContext qp;
    private final QpConnection connection;
    private final Probe probe;
    private final Envelope envelope;
    private final CnpSender cnpSender;
    private final RateLimiter rateLimiter;
    private final @Nullable PacketSink sink;

    private Sender sender;

    /** An upper bound on the request packets sent so far, and so on the MSN of a true ACK. */
    private long requestsAllowed;

    /** Null while neither end has asked for more than standard RoCE. */
    private @Nullable Extensions extensions;

    /** @param sink takes the packets that come through jroce's extension; null for a service that has no ACKs */
    public Peer(QpContext qp, QpConnection connection, @Nullable PacketSink sink) {
        Nic nic = qp.nic();
        Route route = connection.route();
        this.qp = qp;
        this.connection = connection;
        this.probe = qp.probe();
        this.sink = route.framing().hasUdp() ? sink : null;
        this.envelope = new Envelope(
                route,
                nic.trafficClassOf(qp.service(), route, connection.trafficClass()),
                route.udpSourcePort(qp.qpn(), connection.remoteQpn()));
        this.cnpSender = new CnpSender(nic, route, connection.remoteQpn(), probe);
        this.rateLimiter = nic.newRateLimiter(qp.service(), connection.pathMtuBytes(), probe);
        this.sender = rateLimiter.algorithm().uses(Signal.ACK)
                ? new AckTimingSender(rateLimiter, probe, nic.settings().baseRttNs())
                : new Sender(rateLimiter, probe);
        if (this.sink != null && nic.settings().wishes() != 0) {
            extensions();
        }
    }

    public QpConnection connection() {
        return connection;
    }

    public Envelope envelope() {
        return envelope;
    }

    public int priority() {
        return qp.nic().scheduler().priorityOf(envelope);
    }

    public RateLimiter rateLimiter() {
        return rateLimiter;
    }

    /** It changes when the two ends agree on jroce's extension. */
    public Sender sender() {
        return sender;
    }

    /** If not, the rate limiter's sources are woken when that may have changed. */
    public boolean allowsRequest(long nowNs) {
        requestsAllowed++;
        return (extensions == null || !extensions.isAwaitingAnswer()) && sender.allowsRequest(nowNs);
    }

    public Packet begin(Transmitter transmitter, Opcode opcode, int psn, int payloadLength) {
        if (extensions != null && opcode.operation() == Operation.READ_RESPONSE) {
            extensions.onReadResponse();
        }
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
        if (isOffer(packet)) {
            extensions().onOffer(ExtensionOffer.flagsOf(packet));
            return false;
        }
        qp.onPeerHeard();
        Operation operation = packet.opcode().operation();
        if (operation == Operation.CNP) {
            rateLimiter.onCnp(nowNs);
            return false;
        }
        // This comes before any PSN check: a packet that is out of sequence or a duplicate crossed the same queues.
        boolean isData =
                operation != Operation.ACK && operation != Operation.ATOMIC_ACK && operation != Operation.FEEDBACK;
        boolean showsCongestion = isData && qp.nic().showsCongestion(packet, probe);
        if (showsCongestion && !(packet.isExtended() && packet.jeth().has(Jeth.NO_CNP))) {
            cnpSender.onMark();
        }
        if (extensions != null) {
            sender.onPeerHeard(nowNs);
            return requireNonNull(extensions).admit(packet, showsCongestion, nowNs);
        }
        if (packet.isExtended()) {
            probe.dropped(Counter.RX_UNAGREED_EXTENSION);
        }
        return !packet.isExtended();
    }

    private boolean isOffer(Packet packet) {
        return ExtensionOffer.isOffer(packet) && sink != null && requestsAllowed < ExtensionOffer.EARLY_PACKETS;
    }

    /** For two ends that have told each other their wishes out of band, so that the first packet has the extension. */
    public void agree(NicSettings peerSettings) {
        if (sink != null && (qp.nic().settings().wishes() | peerSettings.wishes()) != 0) {
            extensions().agree(peerSettings.wishes());
        }
    }

    private Extensions extensions() {
        if (extensions == null) {
            extensions = new Extensions(qp, this, requireNonNull(sink));
        }
        return extensions;
    }

    Delivery delivery() {
        Nic nic = qp.nic();
        return new Delivery(
                nic.scheduler(),
                nic.timers(),
                nic.clock(),
                nic.frameCopies(),
                probe,
                envelope,
                connection.remoteQpn(),
                nic.settings().pathFigures(connection.pathMtuBytes()));
    }

    void sendThrough(Sender next) {
        sender = next;
    }

    public void stop() {
        cnpSender.stop();
        rateLimiter.stop();
        sender.stop();
        if (extensions != null) {
            extensions.stop();
        }
    }
}
