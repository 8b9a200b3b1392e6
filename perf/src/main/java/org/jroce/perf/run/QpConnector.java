package org.jroce.perf.run;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.jroce.perf.control.CmControlListener;
import org.jroce.perf.control.KeyRecord;
import org.jroce.perf.plan.PathSettings;
import org.jroce.perf.plan.Setup;
import org.jroce.perf.report.Setting;
import org.jroce.perf.traffic.Lane;
import org.jroce.perf.traffic.Lanes;
import org.jroce.report.RunFailure;
import org.jroce.verbs.AddressHandle;
import org.jroce.verbs.ConnectOptions;
import org.jroce.verbs.Connection;
import org.jroce.verbs.ConnectionException;
import org.jroce.verbs.ConnectionRequest;
import org.jroce.verbs.Endpoint;
import org.jroce.verbs.SendRequest;
import org.jroce.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** Connects the QPs under test, from the keys that the ends trade or, under {@code -R}, by RDMA CM. */
final class QpConnector {
    private static final Duration RETRY_INTERVAL = Duration.ofMillis(20);
    private static final Duration FAREWELL = Duration.ofSeconds(2);

    private final Run run;
    private final @Nullable CmControlListener door;
    private final PathSettings wire;
    private final Lanes lanes;
    private final List<Connection> connections = new ArrayList<>();
    private int pathMtuBytes;

    QpConnector(Run run, @Nullable CmControlListener door) {
        this.run = run;
        this.door = door;
        this.wire = run.plan().wire();
        this.lanes = run.lanes();
        this.pathMtuBytes = run.opening().pathMtuBytes();
    }

    /** Returns the QPs' counters as they were before the test's first message. */
    Map<String, Long> connect() throws InterruptedException {
        boolean byCm = run.terms().setup() == Setup.CM_QPS;
        if (byCm) {
            if (door != null) {
                door.setOthersAside();
            }
            run.handshake().blankBarrier("before connecting by RDMA CM");
            for (Lane lane : lanes.all()) {
                connections.add(door == null ? connectByCm(lane) : acceptByCm(lane, door));
            }
            run.handshake().blankBarrier("after connecting by RDMA CM");
        }
        List<KeyRecord> own = lanes.keys();
        List<KeyRecord> theirs = run.handshake().learnPeer(own);
        for (Lane lane : lanes.all()) {
            aim(lane, theirs.get(lane.index()), byCm);
        }
        run.traffic().catchUp();
        Map<String, Long> counters = lanes.counters();
        InetAddress address = own.get(0).endpoint().address();
        InetAddress peerAddress =
                byCm ? run.channel().peerAddress() : theirs.get(0).endpoint().address();
        Setting setting = new Setting(
                run.plan(),
                run.device().name(),
                address,
                run.device().addresses().indexOf(address),
                lanes.layout(),
                pathMtuBytes,
                wire.hopLimit() == 0 ? run.device().hopLimitFor(address, peerAddress) : wire.hopLimit(),
                run.opening().peerName(),
                peerAddress);
        run.results().onSetUp(setting, own, theirs);
        run.handshake().confirm();
        return counters;
    }

    /** The peer may be waiting to hear it. */
    void disconnect() throws InterruptedException {
        long endNs = System.nanoTime() + FAREWELL.toNanos();
        for (Connection connection : connections) {
            connection.disconnect();
            connection.awaitDisconnected(Duration.ofNanos(endNs - System.nanoTime()));
        }
    }

    private void aim(Lane lane, KeyRecord peer, boolean connected) {
        Endpoint endpoint = peer.endpoint();
        if (!connected) {
            requireReachable(lane, endpoint.address());
        }
        if (run.terms().transport() == Transport.UD) {
            aimDatagrams(
                    lane, connected ? run.channel().peerAddress() : endpoint.address(), endpoint.queuePairNumber());
            return;
        }
        lane.aimAt(peer);
        if (!connected) {
            int reads = Math.max(1, Math.min(run.plan().tuning().outstandingReads(), peer.outstandingReads()));
            lane.qp()
                    .connect(
                            endpoint,
                            optionsOf(lane)
                                    .pathMtu(pathMtuBytes)
                                    .initiatorDepth(reads)
                                    .build());
        }
    }

    private void aimDatagrams(Lane lane, InetAddress host, int qpn) {
        AddressHandle handle =
                lanes.domain().createAddressHandle(lane.qp().endpoint().address(), host, wire.pathOf(lane.index()));
        lane.aimDatagramsAt(handle, qpn, lanes.qkey());
    }

    private void requireReachable(Lane lane, InetAddress gid) {
        InetAddress ownGid = lane.qp().endpoint().address();
        if (gid.isLoopbackAddress() && !ownGid.isLoopbackAddress()) {
            throw new RunFailure("while exchanging QP keys, " + run.channel().peer() + " announced "
                    + gid.getHostAddress() + ", which " + run.device().name()
                    + " does not lead to. For two ports of one host, give each end its own with -d");
        }
        if (gid.getClass() != ownGid.getClass() || gid.isAnyLocalAddress()) {
            throw new RunFailure("while exchanging QP keys, " + run.channel().peer() + " announced the GID "
                    + gid.getHostAddress() + ", which ours, " + ownGid.getHostAddress() + ", cannot reach."
                    + (gid.isLinkLocalAddress() ? " That may be its RoCEv1 GID." : "")
                    + " Give it the index of its RoCEv2 GID of the same family with -x (ibv_devinfo -v lists them),"
                    + " or give both ends or neither --ipv6");
        }
    }

    private ConnectOptions.Builder optionsOf(Lane lane) {
        int reads = run.plan().tuning().outstandingReads();
        return wire.optionsOf(lane.index()).initiatorDepth(reads).responderResources(reads);
    }

    /** A stock server listens only after it has answered the barrier, so an early request is refused. */
    private Connection connectByCm(Lane lane) throws InterruptedException {
        InetSocketAddress server = new InetSocketAddress(
                run.channel().peerAddress(), run.plan().control().port());

        ConnectOptions options = optionsOf(lane).pathMtu(pathMtuBytes).build();
        Duration patience = run.plan().control().peerTimeout();
        for (long startNs = System.nanoTime(); ; run.traffic().runFor(RETRY_INTERVAL)) {
            Connection connection = lane.qp().connect(server, options);
            try {
                if (!connection.awaitEstablished(patience.multipliedBy(2))) {
                    throw new RunFailure(
                            run.channel().peer() + " did not accept QP number " + lane.index() + " in time");
                }
                greet(lane, connection);
                return connection;
            } catch (ConnectionException e) {
                connection.close();
                if (!e.rejectReason().equals(OptionalInt.of(ConnectionException.NO_LISTENER))
                        || System.nanoTime() - startNs > patience.toNanos()
                        || run.channel().isClosedByPeer()) {
                    throw new RunFailure("while connecting QP number " + lane.index() + ", " + e.getMessage(), e);
                }
            }
        }
    }

    /** A stock UD server that has to send too learns our QP from a first datagram. */
    private void greet(Lane lane, Connection connection) {
        if (run.terms().transport() == Transport.UD && run.terms().isTwoWay()) {
            AddressHandle server = lanes.domain()
                    .createAddressHandle(
                            connection.localAddress(), run.channel().peerAddress(), wire.pathOf(lane.index()));
            lane.qp()
                    .post(new SendRequest()
                            .sendTo(server, connection.peerQueuePairNumber(), connection.peerQkey())
                            .inline(new byte[Integer.BYTES])
                            .immediate(lane.qp().endpoint().queuePairNumber())
                            .unsignalled());
        }
    }

    private Connection acceptByCm(Lane lane, CmControlListener door) throws InterruptedException {
        Duration patience = run.plan().control().peerTimeout();
        String step = "while QP number " + lane.index() + " waited for its connection; check -q, -c and -R";
        for (long startNs = System.nanoTime(); System.nanoTime() - startNs < patience.toNanos(); ) {
            try (ConnectionRequest request = door.awaitRequest(run.channel().peerAddress(), RETRY_INTERVAL)
                    .orElse(null)) {
                if (request != null && request.transport() == run.terms().transport()) {
                    pathMtuBytes = request.transport() == Transport.UD ? pathMtuBytes : request.pathMtu();
                    return request.accept(lane.qp(), optionsOf(lane).build());
                }
            }
            if (run.channel().isClosedByPeer()) {
                throw run.channel().gone(step);
            }
        }
        throw new RunFailure(run.channel().peer() + " was silent for " + patience.toSeconds() + " s " + step);
    }
}
