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
import org.jroce.perf.plan.SetupMethod;
import org.jroce.perf.report.TestInfo;
import org.jroce.perf.traffic.TestQp;
import org.jroce.perf.traffic.TestQps;
import org.jroce.perf.traffic.Traffic;
import org.jroce.report.RunFailure;
import org.jroce.verbs.AddressHandle;
import org.jroce.verbs.ConnectOptions;
import org.jroce.verbs.Connection;
import org.jroce.verbs.ConnectionException;
import org.jroce.verbs.ConnectionRequest;
import org.jroce.verbs.Device;
import org.jroce.verbs.Endpoint;
import org.jroce.verbs.ProtectionDomain;
import org.jroce.verbs.SendRequest;
import org.jroce.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** Connects the QPs under test, from the keys that the ends exchange or, under {@code -R}, by RDMA CM. */
final class QpConnector {
    private static final Duration RETRY_INTERVAL = Duration.ofMillis(20);
    private static final Duration DISCONNECT_TIMEOUT = Duration.ofSeconds(2);
    private static final String BEFORE_CM = "before connecting by RDMA CM";

    private final RunContext run;
    private final @Nullable CmControlListener listener;
    private final PathSettings path;
    private final TestQps qps;
    private final List<Connection> connections = new ArrayList<>();
    private int pathMtuBytes;

    QpConnector(RunContext run, @Nullable CmControlListener listener) {
        this.run = run;
        this.listener = listener;
        this.path = run.plan().path();
        this.qps = run.qps();
        this.pathMtuBytes = run.peerInfo().pathMtuBytes();
    }

    /** Returns the QPs' counters as they were before the test's first message. */
    Map<String, Long> connect() throws InterruptedException {
        boolean byCm = run.test().setup() == SetupMethod.CM_QPS;
        if (byCm) {
            if (listener == null) {
                run.handshake().blankBarrier(BEFORE_CM);
                for (TestQp testQp : qps.all()) {
                    connections.add(connectByCm(testQp));
                }
            } else {
                acceptAll(listener);
            }
            run.handshake().blankBarrier("after connecting by RDMA CM");
        }
        List<KeyRecord> own = run.engines().all().stream()
                .flatMap(traffic -> traffic.qps().keys().stream())
                .toList();
        List<KeyRecord> theirs = run.handshake().learnPeer(own);
        for (Traffic traffic : run.engines().all()) {
            for (TestQp testQp : traffic.qps().all()) {
                connectTo(testQp, traffic.qps().domain(), theirs.get(testQp.index()), byCm);
            }
        }
        run.traffic().catchUp();
        Map<String, Long> counters = run.engines().qpCounters();
        InetAddress address = own.get(0).endpoint().address();
        InetAddress peerAddress =
                byCm ? run.channel().peerAddress() : theirs.get(0).endpoint().address();
        TestInfo info = new TestInfo(
                run.plan(),
                run.device().name(),
                run.engines().devices().stream().map(Device::dataPath).toList(),
                address,
                run.device().addresses().indexOf(address),
                qps.layout(),
                pathMtuBytes,
                path.hopLimit() == 0 ? run.device().hopLimitFor(address, peerAddress) : path.hopLimit(),
                run.peerInfo().peerName(),
                peerAddress);
        run.results().onSetUp(info, own, theirs);
        run.handshake().confirm();
        return counters;
    }

    /** Disconnects the QPs that RDMA CM connected. The peer may wait for this before it exits. */
    void disconnect() throws InterruptedException {
        long endNs = System.nanoTime() + DISCONNECT_TIMEOUT.toNanos();
        for (Connection connection : connections) {
            connection.disconnect();
            connection.awaitDisconnected(Duration.ofNanos(endNs - System.nanoTime()));
        }
    }

    private void connectTo(TestQp testQp, ProtectionDomain domain, KeyRecord peer, boolean connected) {
        Endpoint endpoint = peer.endpoint();
        if (!connected) {
            requireReachable(testQp, endpoint.address());
        }
        if (run.test().transport() == Transport.UD) {
            setDatagramPeer(
                    testQp,
                    domain,
                    connected ? run.channel().peerAddress() : endpoint.address(),
                    endpoint.queuePairNumber());
            return;
        }
        testQp.setPeer(peer);
        if (!connected) {
            int reads = Math.max(1, Math.min(run.plan().tuning().outstandingReads(), peer.outstandingReads()));
            testQp.qp()
                    .connect(
                            endpoint,
                            optionsOf(testQp)
                                    .pathMtu(pathMtuBytes)
                                    .initiatorDepth(reads)
                                    .build());
        }
    }

    private void setDatagramPeer(TestQp testQp, ProtectionDomain domain, InetAddress host, int qpn) {
        AddressHandle handle =
                domain.createAddressHandle(testQp.qp().endpoint().address(), host, path.pathOf(testQp.index()));
        testQp.setDatagramPeer(handle, qpn, qps.qkey());
    }

    private void requireReachable(TestQp testQp, InetAddress gid) {
        InetAddress ownGid = testQp.qp().endpoint().address();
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

    private ConnectOptions.Builder optionsOf(TestQp testQp) {
        int reads = run.plan().tuning().outstandingReads();
        return path.optionsOf(testQp.index()).initiatorDepth(reads).responderResources(reads);
    }

    /** A stock server listens only after it has answered the barrier, so an early request is refused. */
    private Connection connectByCm(TestQp testQp) throws InterruptedException {
        InetSocketAddress server = new InetSocketAddress(
                run.channel().peerAddress(), run.plan().control().port());

        ConnectOptions options = optionsOf(testQp).pathMtu(pathMtuBytes).build();
        Duration timeout = run.plan().control().peerTimeout();
        for (long startNs = System.nanoTime(); ; run.traffic().runFor(RETRY_INTERVAL)) {
            Connection connection = testQp.qp().connect(server, options);
            try {
                if (!connection.awaitEstablished(timeout.multipliedBy(2))) {
                    throw new RunFailure(
                            run.channel().peer() + " did not accept QP number " + testQp.index() + " in time");
                }
                sendFirstDatagram(testQp, connection);
                return connection;
            } catch (ConnectionException e) {
                connection.close();
                if (!e.rejectReason().equals(OptionalInt.of(ConnectionException.NO_LISTENER))
                        || System.nanoTime() - startNs > timeout.toNanos()
                        || run.channel().isClosedByPeer()) {
                    throw new RunFailure("while connecting QP number " + testQp.index() + ", " + e.getMessage(), e);
                }
            }
        }
    }

    /** A stock UD server that has to send too learns our QP from a first datagram. */
    private void sendFirstDatagram(TestQp testQp, Connection connection) {
        if (run.test().transport() == Transport.UD && run.test().isTwoWay()) {
            AddressHandle server = qps.domain()
                    .createAddressHandle(
                            connection.localAddress(), run.channel().peerAddress(), path.pathOf(testQp.index()));
            testQp.qp()
                    .post(new SendRequest()
                            .sendTo(server, connection.peerQueuePairNumber(), connection.peerQkey())
                            .inline(new byte[Integer.BYTES])
                            .immediate(testQp.qp().endpoint().queuePairNumber())
                            .unsignalled());
        }
    }

    private void acceptAll(CmControlListener listener) throws InterruptedException {
        InetAddress host = run.channel().peerAddress();
        while (!listener.tryExpect(host)) {
            if (run.channel().isClosedByPeer()) {
                throw run.channel().gone(BEFORE_CM);
            }
            run.traffic().runFor(RETRY_INTERVAL);
        }
        try {
            run.handshake().blankBarrier(BEFORE_CM);
            for (TestQp testQp : qps.all()) {
                connections.add(acceptByCm(testQp, listener));
            }
        } finally {
            listener.stopExpecting(host);
        }
    }

    private Connection acceptByCm(TestQp testQp, CmControlListener listener) throws InterruptedException {
        Duration timeout = run.plan().control().peerTimeout();
        String step = "while QP number " + testQp.index() + " waited for its connection; check -q, -c and -R";
        for (long startNs = System.nanoTime(); System.nanoTime() - startNs < timeout.toNanos(); ) {
            try (ConnectionRequest request =
                    listener.awaitRequest(run.channel().peerAddress()).orElse(null)) {
                if (request != null) {
                    pathMtuBytes = request.transport() == Transport.UD ? pathMtuBytes : request.pathMtu();
                    return request.accept(testQp.qp(), optionsOf(testQp).build());
                }
            }
            if (run.channel().isClosedByPeer()) {
                throw run.channel().gone(step);
            }
        }
        throw new RunFailure(run.channel().peer() + " was silent for " + timeout.toSeconds() + " s " + step);
    }
}
