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
import org.jroce.perf.control.Opening;
import org.jroce.perf.control.TcpChannel;
import org.jroce.perf.control.TcpControlListener;
import org.jroce.perf.plan.ControlSettings;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.plan.Terms;
import org.jroce.perf.plan.Tuning;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Endpoint;
import org.jroce.verbs.internal.device.Port;
import org.jspecify.annotations.Nullable;

/**
 * One run of the peer's perftest, with its QPs connected to conversations. One more QP serves to see that it is alive.
 */
final class PeerRun implements AutoCloseable {
    /** The PSN wraps at the third packet of every check. */
    private static final int FIRST_PSN = Psn.MAX - 1;

    /** The peer's packets name these, but there is no memory behind them. */
    private static final long ADDRESS = 0x1000_0000L;

    private static final int LAST_LINES = 6;
    private static final int REMOTE_KEY = 0x1234;
    private static final long RETRY_NS = 50 * Time.MILLISECOND_NS;

    private final Testbed testbed;
    private final Suite.Options options;
    private final Deque<AutoCloseable> resources = new ArrayDeque<>();
    private final List<Conversation> conversations = new ArrayList<>();
    private final long startNs = System.nanoTime();
    private Testbed.@Nullable Program program;

    PeerRun(Testbed testbed, Suite.Options options) {
        this.testbed = testbed;
        this.options = options;
    }

    List<Conversation> connect(PeerRole role, int queuePairs) throws InterruptedException {
        Port port = testbed.port();
        if (PathMtu.forLinkMtu(port.linkMtuBytes()) < PeerRole.PATH_MTU_BYTES) {
            throw new IllegalArgumentException(
                    "the checks need a link MTU of " + PathMtu.linkMtuNeeded(PeerRole.PATH_MTU_BYTES) + " or more");
        }
        Gid remote = Gid.of(testbed.peer());
        Gid local = Stream.concat(Stream.of(Gid.of(testbed.ownForHandshake())), port.gids().stream())
                .filter(gid -> port.gids().contains(gid) && gid.isIpv4() == remote.isIpv4())
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(port.name() + " has no address of the peer's family"));
        Port.Attachment attachment = port.attach(PeerRole.PATH_MTU_BYTES, false, new SecureRandom());
        resources.push(attachment.link());
        Tester tester = new Tester(
                attachment.link(),
                port.route(local, remote, 0),
                options.patience().toNanos());

        Terms terms = role.terms(queuePairs + 1);
        ControlSettings control = new ControlSettings(
                role.requests() ? null : "",
                options.tcpPort(),
                false,
                options.startUpTime(),
                Opening.PLAIN_VERSION, // Without jroce's mark, so a jroce peer behaves as perftest does.
                ControlSettings.Block.AUTO);
        List<String> arguments = role.arguments(terms.queuePairs(), options.tcpPort());
        ControlChannel channel = role.requests() ? beCalled(control, arguments, tester) : call(arguments, tester);
        resources.push(channel);
        channel.pauseWith(time -> waitForPeer(tester, time.toNanos()));
        Opening opening = Opening.exchange(channel, control, PeerRole.PATH_MTU_BYTES, false);
        if (opening.pathMtuBytes() < PeerRole.PATH_MTU_BYTES) {
            throw new RunFailure("the checks need a path MTU of " + PeerRole.PATH_MTU_BYTES + ", and the peer has "
                    + opening.pathMtuBytes());
        }
        Negotiation.reach(channel, opening, Plan.internal(terms, Tuning.DEFAULT, PeerRole.PATH_MTU_BYTES, control));
        Handshake handshake = new Handshake(channel, opening, terms, options.startUpTime());
        List<KeyRecord> own = IntStream.range(0, terms.queuePairs())
                .mapToObj(i -> new KeyRecord(
                        new Endpoint(local.toInetAddress(), attachment.qpns().first() + i, FIRST_PSN),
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
            conversations.add(tester.converse(own.get(conversations.size()), theirs, options.dscp()));
        }
        handshake.confirm();
        handshake.awaitPeerReceives();
        return conversations.subList(0, queuePairs);
    }

    private ControlChannel call(List<String> arguments, Tester tester) throws InterruptedException {
        start(arguments);
        while (true) {
            waitForPeer(tester, RETRY_NS);
            try {
                return TcpChannel.connect(new InetSocketAddress(testbed.peerForHandshake(), options.tcpPort()));
            } catch (RunFailure e) {
                if (!(e.getCause() instanceof ConnectException)) {
                    throw e;
                }
            }
        }
    }

    private ControlChannel beCalled(ControlSettings control, List<String> arguments, Tester tester)
            throws InterruptedException {
        try (TcpControlListener door = new TcpControlListener(control, notice -> {})) {
            start(Stream.concat(
                            arguments.stream(),
                            Stream.of(testbed.ownForHandshake().getHostAddress()))
                    .toList());
            Optional<ControlChannel> caller = Optional.empty();
            for (; caller.isEmpty(); caller = door.poll()) {
                waitForPeer(tester, RETRY_NS);
            }
            InetAddress address = caller.get().peerAddress();
            if (!address.equals(testbed.peerForHandshake())) {
                caller.get().close();
                throw new RunFailure(address.getHostAddress() + " called on TCP port " + control.port()
                        + ", and it is not the peer");
            }
            return caller.get();
        }
    }

    private void start(List<String> arguments) {
        program = testbed.start(arguments);
        resources.push(program);
    }

    private void waitForPeer(Tester tester, long timeNs) throws InterruptedException {
        if (requireNonNull(program).hasEnded()) {
            throw new RunFailure("the peer's perftest ended before it was connected");
        }
        if (System.nanoTime() - startNs > options.startUpTime().toNanos()) {
            throw new RunFailure("the peer's perftest was not connected over TCP port " + options.tcpPort() + " within "
                    + options.startUpTime().toSeconds()
                    + " s. Check the shell command, and any firewall at either end");
        }
        tester.runFor(timeNs);
    }

    /**
     * False if its perftest has ended. Neither probe changes a QP, and no single fault keeps a peer from answering
     * both.
     *
     * @throws RunFailure if it runs and does not answer, so that silence never passes for a verdict
     */
    boolean isAlive() throws InterruptedException {
        Conversation control = conversations.get(conversations.size() - 1);
        MutableBoolean answered = new MutableBoolean();
        control.listen((packet, psn) -> answered.set(answered.get() || packet.opcode() == Opcode.RC_ACKNOWLEDGE));
        answered.set(false);
        for (String probe : List.of("WRITE_ONLY -1 0B AckReq", "WRITE_ONLY 1 0B AckReq")) {
            control.send(probe);
            if (control.tester()
                    .runUntil(
                            () -> answered.get() || requireNonNull(program).hasEnded(),
                            control.tester().patienceNs())) {
                return answered.get();
            }
        }
        throw new RunFailure(
                "the peer has gone silent. If no check has passed, try 'jroce doctor': UDP 4791 may be blocked");
    }

    /** For a failure's message. */
    String lastWords() {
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
