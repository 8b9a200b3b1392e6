package org.jroce.perf.fuzz;

import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jroce.perf.control.ControlChannel;
import org.jroce.perf.control.Handshake;
import org.jroce.perf.control.KeyRecord;
import org.jroce.perf.control.Negotiation;
import org.jroce.perf.control.PeerInfo;
import org.jroce.perf.control.TcpChannel;
import org.jroce.perf.measure.Bandwidth;
import org.jroce.perf.plan.ControlSettings;
import org.jroce.perf.plan.DataCheck;
import org.jroce.perf.plan.Metric;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.plan.RunLength;
import org.jroce.perf.plan.SetupMethod;
import org.jroce.perf.plan.TestDirection;
import org.jroce.perf.plan.TestOperation;
import org.jroce.perf.plan.TestParameters;
import org.jroce.perf.plan.Tuning;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Endpoint;
import org.jroce.verbs.Transport;

/**
 * The fuzz target for perftest's handshake: {@code tools/fuzz handshake}. An input is all that a server sends, over
 * loopback, before it hangs up. A server reads a client's records with the same code.
 */
public final class HandshakeTarget {
    /** The peer has hung up, so any wait is a hang, which is left for the fuzzer or the test to time out. */
    private static final Duration TIMEOUT = Duration.ofDays(1);

    private static final long MAX_ALLOCATED_BYTES = 1 << 20;
    private static final int MAX_CYCLE_BUFFER_BYTES = 1 << 24;
    private static final int PATH_MTU_BYTES = 2048;
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final ServerSocket LISTENER = listen();

    private static final Plan PLAN = Plan.internal(
            new TestParameters(
                    TestOperation.WRITE,
                    Metric.BANDWIDTH,
                    Transport.RC,
                    65_536,
                    false,
                    RunLength.counted(5000),
                    2,
                    TestDirection.FORWARD,
                    SetupMethod.TCP,
                    DataCheck.NONE),
            Tuning.DEFAULT,
            PATH_MTU_BYTES,
            new ControlSettings("server", 0, false, TIMEOUT, null, ControlSettings.Block.AUTO));

    private HandshakeTarget() {}

    public static void fuzzerTestOneInput(byte[] input) throws IOException, InterruptedException {
        // Loading a class allocates too, but only the first time.
        if (bytesAllocatedBy(input) > MAX_ALLOCATED_BYTES && bytesAllocatedBy(input) > MAX_ALLOCATED_BYTES) {
            throw new AssertionError("the handshake allocated more than " + MAX_ALLOCATED_BYTES + " bytes");
        }
    }

    private static long bytesAllocatedBy(byte[] input) throws IOException, InterruptedException {
        long before = THREADS.getCurrentThreadAllocatedBytes();
        play(input);
        return THREADS.getCurrentThreadAllocatedBytes() - before;
    }

    /** Returns the failure's message, if the handshake fails. */
    static Optional<String> play(byte[] input) throws IOException, InterruptedException {
        try (ControlChannel channel = TcpChannel.connect(new InetSocketAddress(LOOPBACK, LISTENER.getLocalPort()));
                Socket peer = LISTENER.accept()) {
            // It ends with a reset, or connections in TIME_WAIT would soon hold every port.
            peer.setSoLinger(true, 0);
            peer.getOutputStream().write(input);
            peer.shutdownOutput();
            try {
                runHandshake(channel);
                return Optional.empty();
            } catch (RunFailure e) {
                String message = e.getMessage();
                if (message == null || message.isBlank() || message.chars().anyMatch(c -> c < ' ' || c > '~')) {
                    throw new AssertionError("the message is missing, or not fit for a terminal", e);
                }
                return Optional.of(message);
            }
        }
    }

    /** Each kind of record, in the order of a run with two QPs. */
    private static void runHandshake(ControlChannel channel) throws InterruptedException {
        PeerInfo peerInfo = PeerInfo.exchange(channel, PLAN.control(), PATH_MTU_BYTES, false);
        if (!List.of(256, 512, 1024, PATH_MTU_BYTES).contains(peerInfo.pathMtuBytes())
                || peerInfo.cycleBufferBytes() < 1
                || peerInfo.cycleBufferBytes() > MAX_CYCLE_BUFFER_BYTES) {
            throw new AssertionError("a size that buffers are made from is out of range: " + peerInfo);
        }
        TestParameters test = Negotiation.reach(channel, peerInfo, PLAN).test();
        KeyRecord own = new KeyRecord(new Endpoint(LOOPBACK, 1, 0), 1, 0, 1);
        Handshake handshake = new Handshake(channel, peerInfo, test, TIMEOUT);
        handshake.learnPeer(List.of(own, own));
        handshake.confirm();
        handshake.exchangeResults(Bandwidth.NONE, 1);
    }

    private static ServerSocket listen() {
        try {
            return new ServerSocket(0, 1, LOOPBACK);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
