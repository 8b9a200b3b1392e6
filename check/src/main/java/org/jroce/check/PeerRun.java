package org.jroce.check;

import static java.util.Objects.requireNonNull;

import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.agrona.collections.MutableBoolean;
import org.jroce.core.address.Gid;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.PathMtu;
import org.jroce.core.wire.Psn;
import org.jroce.perf.control.ControlChannel;
import org.jroce.perf.control.Handshake;
import org.jroce.perf.control.KeyRecord;
import org.jroce.perf.control.Negotiation;
import org.jroce.perf.control.PeerInfo;
import org.jroce.perf.control.TcpChannel;
import org.jroce.perf.control.TcpControlListener;
import org.jroce.perf.plan.ControlSettings;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.plan.TestParameters;
import org.jroce.perf.plan.Tuning;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Endpoint;
import org.jroce.verbs.internal.device.LinkSettings;
import org.jroce.verbs.internal.device.Port;
import org.jspecify.annotations.Nullable;

/** One run of the peer's perftest, connected to our scripted QPs. One extra QP is used to test that it is alive. */
final class PeerRun implements AutoCloseable {
    /** The PSN wraps at the third packet of every check. */
    static final int FIRST_PSN = Psn.MAX - 1;

    /** The address and R_Key that we announce. No memory is behind them. */
    static final long ADDRESS = 0x1000_0000L;

    private static final int LAST_LINES = 6;
    static final int REMOTE_KEY = 0x1234;
    private static final long RETRY_NS = 50 * Time.MILLISECOND_NS;

    private final Testbed testbed;
    private final Suite.Options options;
    private final Deque<AutoCloseable> resources = new ArrayDeque<>();
    private final List<ScriptedQp> qps = new ArrayList<>();
    private final long startNs = System.nanoTime();
    private Testbed.@Nullable PeerProgram program;

    PeerRun(Testbed testbed, Suite.Options options) {
        this.testbed = testbed;
        this.options = options;
    }

    static Port.Attachment attach(Port port) {
        if (PathMtu.forLinkMtu(port.linkMtuBytes()) < PeerRole.PATH_MTU_BYTES) {
            throw new IllegalArgumentException(
                    "the checks need a link MTU of " + PathMtu.linkMtuNeeded(PeerRole.PATH_MTU_BYTES) + " or more");
        }
        return port.attach(LinkSettings.plain(PeerRole.PATH_MTU_BYTES), new SecureRandom());
    }

    List<ScriptedQp> connect(PeerRole role, int queuePairs) throws InterruptedException {
        Port port = testbed.port();
        Gid remote = Gid.of(testbed.peer());
        Gid local = Stream.concat(Stream.of(Gid.of(testbed.ownForHandshake())), port.gids().stream())
                .filter(gid -> port.gids().contains(gid) && gid.isIpv4() == remote.isIpv4())
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(port.name() + " has no address of the peer's family"));
        Port.Attachment attachment = attach(port);
        resources.push(attachment.link());
        CheckLink link = new CheckLink(
                attachment.link(),
                port.route(local, remote, 0),
                options.answerTimeout().toNanos(),
                0);

        TestParameters test = role.test(queuePairs + 1);
        ControlSettings control = new ControlSettings(
                role.requests() ? null : "",
                options.tcpPort(),
                false,
                options.startUpTime(),
                PeerInfo.PLAIN_VERSION, // Without jroce's mark, so a jroce peer behaves as perftest does.
                ControlSettings.Block.AUTO);
        List<String> arguments = role.arguments(test.queuePairs(), options.tcpPort());
        ControlChannel channel =
                role.requests() ? acceptClient(control, arguments, link) : connectToServer(arguments, link);
        resources.push(channel);
        channel.setIdleAction(time -> waitForPeer(link, time.toNanos()));
        PeerInfo peerInfo = PeerInfo.exchange(channel, control, PeerRole.PATH_MTU_BYTES, false);
        if (peerInfo.pathMtuBytes() < PeerRole.PATH_MTU_BYTES) {
            throw new RunFailure("the checks need a path MTU of " + PeerRole.PATH_MTU_BYTES + ", and the peer has "
                    + peerInfo.pathMtuBytes());
        }
        Negotiation.reach(channel, peerInfo, Plan.internal(test, Tuning.DEFAULT, PeerRole.PATH_MTU_BYTES, control));
        Handshake handshake = new Handshake(channel, peerInfo, test, options.startUpTime());
        List<KeyRecord> own = IntStream.range(0, test.queuePairs())
                .mapToObj(i -> new KeyRecord(
                        new Endpoint(local.toInetAddress(), attachment.firstQpn() + i, FIRST_PSN),
                        REMOTE_KEY,
                        ADDRESS,
                        PeerRole.READ_DEPTH))
                .toList();
        for (KeyRecord theirs : handshake.learnPeer(own)) {
            if (!theirs.endpoint().address().equals(testbed.peer())) {
                throw new RunFailure("the peer announced the GID "
                        + theirs.endpoint().address().getHostAddress() + ", not " + remote
                        + ". Name it by its RoCE address, or choose its device and GID"
                        + " with --peer-flags '-d DEVICE -x INDEX'");
            }
            qps.add(link.addQp(own.get(qps.size()), theirs, options.dscp()));
        }
        handshake.confirm();
        handshake.awaitPeerReceives();
        return qps.subList(0, queuePairs);
    }

    private ControlChannel connectToServer(List<String> arguments, CheckLink link) throws InterruptedException {
        start(arguments);
        while (true) {
            waitForPeer(link, RETRY_NS);
            try {
                return TcpChannel.connect(new InetSocketAddress(testbed.peerForHandshake(), options.tcpPort()));
            } catch (RunFailure e) {
                if (!(e.getCause() instanceof ConnectException)) {
                    throw e;
                }
            }
        }
    }

    private ControlChannel acceptClient(ControlSettings control, List<String> arguments, CheckLink link)
            throws InterruptedException {
        try (TcpControlListener listener = new TcpControlListener(control, notice -> {})) {
            start(Stream.concat(
                            arguments.stream(),
                            Stream.of(testbed.ownForHandshake().getHostAddress()))
                    .toList());
            Optional<ControlChannel> client = Optional.empty();
            for (; client.isEmpty(); client = listener.poll()) {
                waitForPeer(link, RETRY_NS);
            }
            InetAddress address = client.get().peerAddress();
            if (!address.equals(testbed.peerForHandshake())) {
                client.get().close();
                throw new RunFailure(address.getHostAddress() + " called on TCP port " + control.port()
                        + ", and it is not the peer");
            }
            return client.get();
        }
    }

    private void start(List<String> arguments) {
        program = testbed.start(arguments);
        resources.push(program);
    }

    private void waitForPeer(CheckLink link, long timeNs) throws InterruptedException {
        if (requireNonNull(program).hasEnded()) {
            throw new RunFailure("the peer's perftest ended before it was connected");
        }
        if (System.nanoTime() - startNs > options.startUpTime().toNanos()) {
            throw new RunFailure("the peer's perftest was not connected over TCP port " + options.tcpPort() + " within "
                    + options.startUpTime().toSeconds()
                    + " s. Check the shell command, and any firewall at either end");
        }
        link.runFor(timeNs);
    }

    /**
     * Returns false if the peer's perftest has ended. The probes are a duplicate and an out-of-sequence WRITE: neither
     * changes the QP's state, and no single bug makes a peer ignore both.
     *
     * @throws RunFailure if the peer runs but does not answer, so that a dead path is not reported as a verdict
     */
    boolean isAlive() throws InterruptedException {
        ScriptedQp control = qps.get(qps.size() - 1);
        MutableBoolean answered = new MutableBoolean();
        control.listen((packet, psn) -> answered.set(answered.get() || packet.opcode() == Opcode.RC_ACKNOWLEDGE));
        answered.set(false);
        for (String probe : List.of("WRITE_ONLY -1 0B AckReq", "WRITE_ONLY 1 0B AckReq")) {
            control.send(probe);
            if (control.link()
                    .runUntil(
                            () -> answered.get() || requireNonNull(program).hasEnded(),
                            control.link().answerTimeoutNs())) {
                return answered.get();
            }
        }
        throw new RunFailure(
                "the peer has gone silent. If no check has passed, try 'jroce doctor': UDP 4791 may be blocked");
    }

    /** The last lines that the peer printed, for a failure message. */
    String lastOutput() {
        List<String> lines =
                program == null ? List.of() : program.output().lines().toList();
        String output = String.join("\n", lines.subList(Math.max(0, lines.size() - LAST_LINES), lines.size()));
        return output.isEmpty() ? "" : "\nThe peer said:\n" + output.indent(2).stripTrailing();
    }

    @Override
    public void close() {
        CloseHelper.closeAll(resources);
    }
}
