package org.jroce.transport.unreliable;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.function.Supplier;
import org.agrona.concurrent.UnsafeBuffer;
import org.jroce.core.address.Gid;
import org.jroce.core.observe.Counter;
import org.jroce.core.wire.Bth;
import org.jroce.core.wire.Ipv6;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Service;
import org.jroce.transport.memory.Domain;
import org.jroce.transport.qp.AddressVector;
import org.jroce.transport.qp.Nic;
import org.jroce.transport.qp.Peer;
import org.jroce.transport.qp.QpConfig;
import org.jroce.transport.qp.QpContext;
import org.jroce.transport.qp.QpSnapshot;
import org.jroce.transport.qp.QpState;
import org.jroce.transport.qp.RequestBuilder;
import org.jroce.transport.qp.Verdict;
import org.jroce.transport.queue.Status;
import org.jroce.transport.queue.WorkRequest;
import org.jroce.transport.schedule.RateLimiter;
import org.jroce.transport.schedule.Transmitter;
import org.jspecify.annotations.Nullable;

/**
 * An unreliable datagram QP: one packet a message, to and from any QP that knows the Q_Key. It has one rate for all its
 * destinations.
 */
public final class UdQueuePair extends QpContext {
    /**
     * Each receive buffer starts with room for the packet's network header, as long as InfiniBand's GRH (IBA
     * A17.4.5.2).
     */
    public static final int GRH_BYTES = Ipv6.LENGTH;

    private final UnsafeBuffer grh = new UnsafeBuffer(new byte[GRH_BYTES]);
    private final WorkRequest receive;
    private final DatagramCnps cnps;
    private Supplier<List<Gid>> localGids = List::of;
    private int qkey;
    private int pathMtuBytes;
    private @Nullable UdSender sender;

    public UdQueuePair(Nic nic, int qpn, QpConfig config) {
        super(nic, qpn, config);
        this.receive = receiveQueue().newHolder();
        this.cnps = new DatagramCnps(nic, probe());
    }

    public void toReadyToReceive(int qkey, int pathMtuBytes, Supplier<List<Gid>> localGids) {
        advance(QpState.INIT, QpState.RTR);
        this.qkey = qkey;
        this.pathMtuBytes = pathMtuBytes;
        this.localGids = localGids;
    }

    public void toReadyToSend(int firstPsn) {
        advance(QpState.RTR, QpState.RTS);
        sender = new UdSender(firstPsn);
    }

    @Override
    protected void receive(Packet packet, long nowNs) {
        Counter fault = findFault(packet);
        if (fault != null) {
            probe().dropped(fault);
            return;
        }
        probe().received(packet);
        if (packet.opcode() == Opcode.CNP) {
            requireNonNull(sender).limiter.onCnp(nowNs);
            return;
        }
        // Every member of a group would answer a mark, so none does.
        if (nic().showsCongestion(packet, probe()) && packet.bth().destinationQp() != Bth.MULTICAST_QPN) {
            cnps.onMark(packet, nowNs);
        }
        if (receiveQueue().take(receive)) {
            deliver(packet);
        } else {
            probe().dropped(Counter.OUT_OF_BUFFER);
        }
    }

    /** The Q_Key must be the QP's own (IBA C9-50), and the payload at most one path MTU (C9-205). */
    private @Nullable Counter findFault(Packet packet) {
        if (packet.isExtended()) {
            return Counter.RX_UNAGREED_EXTENSION;
        }
        if (packet.opcode() == Opcode.CNP) {
            return sender != null && isForThisHost(packet) ? null : Counter.RP_CNP_IGNORED;
        }
        if (packet.bth().destinationQp() != Bth.MULTICAST_QPN && !isForThisHost(packet)) {
            return Counter.RX_WRONG_ADDRESS;
        }
        if (packet.deth().qkey() != qkey) {
            return Counter.RX_BAD_QKEY;
        }
        suspectPathMtu(packet, pathMtuBytes);
        return packet.payloadLength() > pathMtuBytes ? Counter.RESP_INVALID_REQUEST : null;
    }

    private boolean isForThisHost(Packet packet) {
        List<Gid> gids = localGids.get();
        for (int i = 0; i < gids.size(); i++) {
            if (packet.isAddressedTo(gids.get(i))) {
                return true;
            }
        }
        return false;
    }

    private void deliver(Packet packet) {
        int length = GRH_BYTES + packet.payloadLength();
        if (length > receive.buffers().lengthBytes()) {
            // The QP goes on: any sender could otherwise end it.
            probe().dropped(Counter.RESP_INVALID_REQUEST);
            completeReceive(receive, Status.LOCAL_LENGTH_ERROR);
            return;
        }
        packet.copyNetworkHeaderToEndOf(grh);
        Domain domain = receiveQueue().domain();
        if (receive.buffers().scatter(domain, 0, grh, 0, GRH_BYTES, packet.payloadLength() == 0)
                && receive.scatter(domain, GRH_BYTES, packet)) {
            onMessageReceived();
            probe().count(Counter.RX_SEND_REQUESTS);
            probe().count(Counter.RX_MESSAGE_BYTES, packet.payloadLength());
            receive.describeArrival(packet, length);
            completeReceive(receive, Status.SUCCESS);
        } else {
            probe().dropped(Verdict.BAD_RECEIVE_BUFFER.counter());
            completeReceive(receive, Status.LOCAL_PROTECTION_ERROR);
            fail(Verdict.BAD_RECEIVE_BUFFER.reason());
        }
    }

    @Override
    protected void onSendPosted() {
        requireNonNull(sender).wake();
    }

    @Override
    protected long firstUnstartedSend() {
        return requireNonNull(sender).firstUnstarted();
    }

    @Override
    protected void stop(QpState next) {
        cnps.stop();
        if (sender != null) {
            sender.stop();
            sender = null;
        }
    }

    @Override
    public @Nullable Peer peer() {
        return null;
    }

    @Override
    public @Nullable RateLimiter rateLimiter() {
        return sender == null ? null : sender.limiter;
    }

    public void changeQkey(int qkey) {
        this.qkey = qkey;
    }

    @Override
    protected QpSnapshot.@Nullable Sending sending() {
        return sender == null ? null : sender.snapshot();
    }

    @Override
    protected QpSnapshot.@Nullable Receiving receiving() {
        return null;
    }

    private final class UdSender extends UnreliableSender {
        /** A request with this bit set in its Q_Key asks for the QP's own (IBA C10-15). */
        private static final int USE_OWN_QKEY = 1 << 31;

        private final RequestBuilder builder = new RequestBuilder(UdQueuePair.this, pathMtuBytes);

        UdSender(int firstPsn) {
            super(UdQueuePair.this, nic().newRateLimiter(Service.UD, pathMtuBytes, probe()), 0, pathMtuBytes, firstPsn);
        }

        /** A datagram has the priority of its address handle. */
        @Override
        boolean allowsSending(long nowNs) {
            AddressVector to = nic().addressVectors().find(sendQueue().oldest().addressHandle());
            return to == null || (!movesTo(nic().scheduler().queueOf(to.envelope())) && super.allowsSending(nowNs));
        }

        @Override
        @Nullable
        Packet build(Transmitter transmitter, WorkRequest request, int psn) {
            AddressVector to = nic().addressVectors().find(request.addressHandle());
            if (to == null || to.protectionDomain() != domain().id()) {
                request.failLocally(Status.LOCAL_OPERATION_ERROR, "Its address handle is closed or of another domain");
                return null;
            }
            Packet packet = builder.build(transmitter, to.envelope(), request.remoteQpn(), request, psn);
            if (packet != null) {
                packet.deth().write((request.remoteKey() & USE_OWN_QKEY) != 0 ? qkey : request.remoteKey(), qpn());
                packet.udpSourcePort(to.route().udpSourcePort(qpn(), request.remoteQpn()));
            }
            return packet;
        }
    }
}
