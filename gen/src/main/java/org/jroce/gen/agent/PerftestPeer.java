package org.jroce.gen.agent;

import static java.util.Objects.requireNonNull;

import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.agrona.CloseHelper;
import org.jroce.gen.protocol.PerftestRun;
import org.jroce.perf.control.ControlChannel;
import org.jroce.perf.control.Handshake;
import org.jroce.perf.control.KeyRecord;
import org.jroce.perf.control.Negotiation;
import org.jroce.perf.control.PeerInfo;
import org.jroce.perf.control.TcpChannel;
import org.jroce.perf.control.TcpControlListener;
import org.jroce.perf.plan.ControlSettings;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.plan.Tuning;
import org.jroce.report.RunFailure;
import org.jspecify.annotations.Nullable;

/**
 * Speaks perftest's handshake for one flow, so that the flow's other end can be stock perftest. A client is kept
 * waiting at its last barrier, and so starts together with the other flows.
 */
final class PerftestPeer implements AutoCloseable {
    private static final long RETRY_MS = 20;

    final PerftestRun run;

    private final WireHost host;
    private final WireFlow flow;
    private final List<WireQp> qps;
    private final ControlSettings control;
    private final @Nullable TcpControlListener listener;
    private @Nullable ControlChannel channel;
    private @Nullable Handshake handshake;

    /** As the responder it listens from now on. */
    PerftestPeer(PerftestRun run, WireFlow flow, WireHost host, Duration timeout) {
        this.run = run;
        this.host = host;
        this.flow = flow;
        this.qps = requireNonNull(flow.byReceiver.get(run.receiver()));
        // Without jroce's mark, so that a jroce in perftest's place behaves as perftest does.
        this.control = new ControlSettings(
                flow.isRequester() ? "" : null,
                run.port(),
                false,
                timeout,
                PeerInfo.PLAIN_VERSION,
                ControlSettings.Block.AUTO);
        this.listener = flow.isRequester() ? null : new TcpControlListener(control, notice -> {});
    }

    /** @param abandoned gives the reason once it is known that the peer will not come */
    void connect(long giveUpNs, Supplier<@Nullable String> abandoned) throws InterruptedException {
        int peer = flow.peerFor(run.receiver());
        ControlChannel opened = meet(host.addressOf(peer), giveUpNs, abandoned);
        channel = opened;
        PeerInfo info = PeerInfo.exchange(opened, control, host.pathMtuBytesTo(peer), false);
        Negotiation.reach(opened, info, Plan.internal(run.test(), Tuning.DEFAULT, info.pathMtuBytes(), control));
        Handshake keys = new Handshake(opened, info, run.test(), control.peerTimeout());
        List<KeyRecord> theirs = keys.learnPeer(
                qps.stream().map(qp -> qp.keys(WireHost.OUTSTANDING_READS)).toList());
        for (int i = 0; i < qps.size(); i++) {
            InetAddress gid = theirs.get(i).endpoint().address();
            if (!gid.equals(host.addressOf(peer))) {
                throw new RunFailure(host.nameOf(peer) + "'s perftest announced the GID " + gid.getHostAddress()
                        + ", which is not its address. Choose its device and GID with flags: -d DEVICE -x INDEX");
            }
            host.connect(flow, qps.get(i), theirs.get(i), info.pathMtuBytes());
        }
        keys.confirmKeys();
        handshake = keys;
        if (flow.isRequester()) {
            release();
        }
    }

    private ControlChannel meet(InetAddress peer, long giveUpNs, Supplier<@Nullable String> abandoned)
            throws InterruptedException {
        while (true) {
            Optional<ControlChannel> met = listener == null ? call(peer) : listener.poll();
            if (met.isPresent()) {
                return met.get();
            }
            String reason = abandoned.get();
            if (reason != null || System.nanoTime() > giveUpNs) {
                throw new RunFailure(
                        reason != null
                                ? reason
                                : "the perftest at " + peer.getHostAddress() + " was not connected over TCP port "
                                        + run.port() + " in time. Check for a firewall");
            }
            Thread.sleep(RETRY_MS);
        }
    }

    private Optional<ControlChannel> call(InetAddress server) throws InterruptedException {
        try {
            return Optional.of(TcpChannel.connect(new InetSocketAddress(server, run.port())));
        } catch (RunFailure e) {
            if (e.getCause() instanceof ConnectException) {
                return Optional.empty(); // It is not listening yet.
            }
            throw e;
        }
    }

    /** Passes the last barrier, after which the client sends. */
    void release() throws InterruptedException {
        Handshake waiting = handshake;
        handshake = null;
        if (waiting != null) {
            waiting.exchangeStartSignals();
            waiting.awaitPeerReceives();
        }
    }

    @Override
    public void close() {
        CloseHelper.closeAll(listener, channel);
    }
}
