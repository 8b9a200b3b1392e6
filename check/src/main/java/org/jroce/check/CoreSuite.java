package org.jroce.check;

import static java.util.Objects.requireNonNull;

import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.agrona.CloseHelper;
import org.jroce.check.CheckResult.TracedPacket;
import org.jroce.check.Judgement.CheckVerdict;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.link.Link;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Service;
import org.jroce.linux.sys.LinuxException;
import org.jroce.perf.control.KeyRecord;
import org.jroce.perf.plan.TestOperation;
import org.jroce.qp.FrameWatch;
import org.jroce.qp.OwnQp;
import org.jroce.qp.PeerSetup;
import org.jroce.qp.QpNumbers;
import org.jroce.qp.WrongField;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Endpoint;
import org.jroce.verbs.internal.device.Port;
import org.jspecify.annotations.Nullable;

/** Runs checks against a core that has one QP and no perftest. The user's command resets that QP for each check. */
public final class CoreSuite implements Checker {
    /** No memory is behind it. It is large, for a requester that moves on through the region. */
    private static final long REGION_BYTES = 1 << 30;

    private static final int MAX_EARLY_FRAMES = 2000;
    private static final PeerRole IDLE = PeerRole.parse("write responder");

    private final Port port;
    private final Core core;
    private final Suite.Options options;
    private int resets;

    /**
     * @param own those of this end's numbers that the user chose
     * @param theirs those of the core's that its command need not print
     * @param packetTime how long it may take for each packet
     */
    public record Core(
            InetAddress address,
            String setup,
            CoreFeatures features,
            QpNumbers own,
            QpNumbers theirs,
            Duration packetTime) {}

    /** One that a requester sent before its command had ended. Some checks need the time at which it came. */
    private record EarlyFrame(Frame frame, long arrivedNs) {}

    public CoreSuite(Port port, Core core, Suite.Options options) {
        this.port = port;
        this.core = core;
        this.options = options;
    }

    @Override
    public void run(List<Check> checks, Consumer<CheckResult> results) throws InterruptedException {
        if (checks.stream().allMatch(check -> reasonToSkip(check).isPresent())) {
            throw new IllegalArgumentException("every check would be skipped. The first: "
                    + reasonToSkip(checks.get(0)).orElseThrow());
        }
        Port.Attachment attachment = PeerRun.attach(port);
        Integer chosenQpn = core.own.qpn();
        try (Link link = attachment.link();
                FrameWatch watch = new FrameWatch(port.name())) {
            AutoCloseable claim = chosenQpn == null ? null : port.claimQpn(chosenQpn);
            try {
                for (Check check : checks) {
                    Optional<String> reason = reasonToSkip(check);
                    results.accept(
                            reason.isPresent()
                                    ? new CheckResult(
                                            check,
                                            Judgement.of(CheckVerdict.UNSUPPORTED, "", "skipped: " + reason.get()),
                                            List.of())
                                    : run(check, link, attachment.firstQpn(), watch));
                }
            } finally {
                CloseHelper.close(claim);
            }
        }
    }

    private Optional<String> reasonToSkip(Check check) {
        return core.features
                .lackedFor(check)
                .map(name -> "--supports does not name " + name)
                .or(() -> {
                    if (check.queuePairs() > 1) {
                        return Optional.of("it needs two QPs");
                    }
                    if (check.measuresRate() && !core.packetTime.isZero()) {
                        return Optional.of("it measures a rate, which --slow leaves no meaning");
                    }
                    boolean hasOtherPsn = core.own.psn() != null && core.own.psn() != PeerRun.FIRST_PSN;
                    return Optional.of("with --psn the PSN does not wrap")
                            .filter(reason -> hasOtherPsn && check.name().equals("psn-wrap"));
                });
    }

    private CheckResult run(Check check, Link link, int firstQpn, FrameWatch watch) throws InterruptedException {
        try {
            ScriptedQp qp = reset(check.peer(), link, firstQpn, watch);
            Judgement judgement = check.procedure().run(List.of(qp));
            watch.poll(wrong -> {});
            Optional<WrongField> wrong =
                    watch.wrongFields().stream().filter(WrongField::isRoce).findFirst();
            if (check.peer().endless()) {
                reset(IDLE, link, firstQpn, watch);
            } else if (qp.evidence().stream().allMatch(TracedPacket::wasSent)) {
                requireAlive(check.peer(), link, firstQpn, watch);
            }
            return new CheckResult(
                    check,
                    wrong.map(field -> Judgement.of(CheckVerdict.FAIL, "packets with the right fields", "a " + field))
                            .orElse(judgement),
                    List.copyOf(qp.evidence()));
        } catch (RunFailure e) {
            throw new RunFailure("in the check " + check.name() + ", " + e.getMessage(), e);
        }
    }

    /** Silence is a verdict only if the core answers the plainest request, or as a requester sends anything. */
    private void requireAlive(PeerRole role, Link link, int firstQpn, FrameWatch watch) throws InterruptedException {
        ScriptedQp qp = reset(role, link, firstQpn, watch);
        if (!role.requests()) {
            qp.send(
                    switch (role.operationName()) {
                        case "write" -> "WRITE_ONLY 0 8B AckReq";
                        case "send" -> "SEND_ONLY 0 8B AckReq";
                        case "read" -> "READ 0 length=8";
                        default -> "FETCH_ADD 0 add=0";
                    });
        }
        if (qp.next(qp.link().answerTimeoutNs()).isEmpty()) {
            watch.poll(wrong -> {});
            throw new RunFailure("nothing of the peer's reached this QP. " + watch.explainSilence()
                    + (watch.wrongFields().isEmpty() ? ". A simulator needs --slow" : ""));
        }
    }

    /** Each reset names a new QP number unless the user chose one, so that a late packet is not taken for an answer. */
    private ScriptedQp reset(PeerRole role, Link link, int firstQpn, FrameWatch watch) throws InterruptedException {
        Gid remote = Gid.of(core.address);
        Gid local = port.sourceFor(remote)
                .orElseThrow(() -> new IllegalArgumentException(port.name() + " has no address of the peer's family"));
        OwnQp own = new OwnQp(
                local,
                port.mac(),
                Service.RC,
                PeerRole.PATH_MTU_BYTES,
                Objects.requireNonNullElse(core.own.qpn(), firstQpn + resets++),
                Objects.requireNonNullElse(core.own.psn(), PeerRun.FIRST_PSN),
                0,
                new OwnQp.OwnRegion(
                        Objects.requireNonNullElse(core.own.rkey(), PeerRun.REMOTE_KEY),
                        Objects.requireNonNullElse(core.own.va(), PeerRun.ADDRESS),
                        REGION_BYTES));
        Map<String, String> environment = new HashMap<>(own.toEnvironment());
        environment.putAll(role.toEnvironment(core.features.names().contains(CoreFeatures.DEPTH)));

        link.receive(frame -> {}, Integer.MAX_VALUE);
        watch.clear(qpn -> qpn >= firstQpn && qpn < own.qpn() && core.own.qpn() == null);
        QpNumbers theirs;
        List<EarlyFrame> early = new ArrayList<>();
        try (PeerSetup setup = new PeerSetup(core.setup, environment, options.startUpTime())) {
            while (!setup.hasEnded()) {
                link.await(Time.MILLISECOND_NS);
                link.receive(
                        frame -> early.add(new EarlyFrame(Frame.of(frame.toBytes()), System.nanoTime())),
                        MAX_EARLY_FRAMES - early.size());
            }
            theirs = core.theirs.or(setup.await()).withPsnOrZero();
        }
        watch.expect(own, remote, theirs, 0);

        boolean namesMemory = !role.requests() && role.operation() != TestOperation.SEND;
        KeyRecord peer = new KeyRecord(
                new Endpoint(core.address, QpNumbers.required(theirs.qpn(), "qpn"), requireNonNull(theirs.psn())),
                namesMemory ? QpNumbers.required(theirs.rkey(), "rkey") : 0,
                namesMemory ? QpNumbers.required(theirs.va(), "va") : 0,
                PeerRole.READ_DEPTH);
        KeyRecord ours = new KeyRecord(
                new Endpoint(local.toInetAddress(), own.qpn(), own.psn()),
                own.region().rkey(),
                own.region().va(),
                PeerRole.READ_DEPTH);
        CheckLink checkLink = new CheckLink(
                link,
                routeTo(remote, local, theirs.mac()),
                options.answerTimeout().toNanos(),
                core.packetTime.toNanos());
        ScriptedQp qp = checkLink.addQp(ours, peer, options.dscp());
        early.forEach(each -> checkLink.onFrame(each.frame, each.arrivedNs));
        return qp;
    }

    private Route routeTo(Gid remote, Gid local, @Nullable MacAddress mac) {
        try {
            return mac == null ? port.route(local, remote, 0) : port.routeThrough(mac, local, remote, 0);
        } catch (LinuxException e) {
            throw new RunFailure(e.getMessage() + QpNumbers.ADVICE_WITHOUT_ARP, e);
        }
    }
}
