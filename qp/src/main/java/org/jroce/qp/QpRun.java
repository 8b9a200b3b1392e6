package org.jroce.qp;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jroce.core.address.Gid;
import org.jroce.core.observe.Counter;
import org.jroce.core.units.Time;
import org.jroce.core.units.TimeoutCode;
import org.jroce.perf.DropReport;
import org.jroce.report.Cells;
import org.jroce.report.Console;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Device;
import org.jspecify.annotations.Nullable;

/** One run of {@code jroce qp}, from printing its numbers to its verdict. */
public final class QpRun {
    private static final long LEAST_LINGER_NS = 300 * Time.MILLISECOND_NS;

    private static final Duration TICK = Duration.ofMillis(20);

    /** Looking at every frame twice halves the rate, so the watch ends once the peer has plainly been understood. */
    private static final int WATCHED_FRAMES = 10_000;

    private static final List<Counter> ACCEPTED_REQUESTS = List.of(
            Counter.RX_MESSAGE_BYTES,
            Counter.RX_UC_BYTES,
            Counter.RX_WRITE_REQUESTS,
            Counter.RX_SEND_REQUESTS,
            Counter.RX_READ_REQUESTS,
            Counter.RX_ATOMIC_REQUESTS,
            Counter.RX_FLUSH_REQUESTS);

    private final QpPlan plan;
    private final Device device;
    private final FrameWatch watch;
    private final Console console;
    private final HandQp own;
    private final @Nullable ByteBuffer expected;

    public QpRun(QpPlan plan, Device device, FrameWatch watch, Console console) {
        this.plan = plan;
        this.device = device;
        this.watch = watch;
        this.console = console;
        this.own = new HandQp(plan, device, watch.ownMac(), console);
        this.expected =
                Optional.ofNullable(plan.region().expect()).map(Content::load).orElse(null);
    }

    /** @throws RunFailure if a transfer or a comparison has failed, or the peer's packets were all refused */
    public void run(boolean json) throws InterruptedException {
        console.out().println(json ? own.numbers.toJson() : own.numbers.toText());
        console.out().flush();
        try {
            setUp();
            serve();
        } catch (InterruptedException e) {
            problem().ifPresent(console::notice);
            throw e;
        } finally {
            reportArrivals();
            Optional.ofNullable(plan.region().save()).ifPresent(file -> Content.save(own.region.buffer(), file));
        }
        problem().ifPresent(problem -> {
            throw new RunFailure(problem);
        });
    }

    /**
     * If the flags give all that a connection needs, the QP answers while the command runs. Otherwise the peer's first
     * packets wait in the receive ring until it has ended.
     */
    private void setUp() throws InterruptedException {
        String command = plan.setup();
        QpNumbers given = plan.theirs();
        if (command == null) {
            connect(given);
            return;
        }
        boolean isEnough = Stream.of(given.qpn(), given.psn(), given.mac()).allMatch(Objects::nonNull)
                && (!plan.transfers().namesMemory() || (given.rkey() != null && given.va() != null));
        if (isEnough) {
            connect(given);
        }
        try (PeerSetup setup = new PeerSetup(command, own.numbers.toEnvironment(), plan.setupTimeout())) {
            while (isEnough && !setup.hasEnded()) {
                step();
            }
            if (!isEnough) {
                connect(given.or(setup.await()));
            }
        }
    }

    private void connect(QpNumbers known) {
        plan.requireEnough(known);
        QpNumbers theirs = known.withPsnOrZero();
        own.connect(theirs);
        watch.expect(
                own.numbers,
                Gid.of(plan.peer()),
                theirs,
                Objects.requireNonNullElse(plan.path().vlan(), 0));
    }

    private void serve() throws InterruptedException {
        Duration duration = plan.duration();
        long startNs = System.nanoTime();
        while (own.qp.failure().isEmpty()
                && (duration == null ? !isDone() : System.nanoTime() - startNs < duration.toNanos())) {
            own.post();
            step();
        }
        step(); // The last ACK or NAK is still to be sent.
        if (duration == null && hasAcceptedRequest()) {
            linger();
        }
    }

    /** Our last ACK may be lost, or the peer may go on to read, so the QP stays until the peer is quiet. */
    private void linger() throws InterruptedException {
        long quietNs = LEAST_LINGER_NS + TimeoutCode.toNs(plan.path().ackTimeoutCode());
        long packets = -1;
        for (long sinceNs = System.nanoTime();
                System.nanoTime() - sinceNs < quietNs && own.qp.failure().isEmpty();
                step()) {
            long packetsNow = count(Counter.RX_PACKETS) + count(Counter.TX_PACKETS);
            sinceNs = packetsNow == packets ? sinceNs : System.nanoTime();
            packets = packetsNow;
        }
    }

    private void step() throws InterruptedException {
        own.run(TICK);
        if (watch.frames() < WATCHED_FRAMES || !hasAccepted()) {
            watch.poll(wrong -> {
                if (wrong.isRoce()) {
                    console.notice("a frame has a " + wrong);
                }
            });
        } else {
            watch.close();
        }
    }

    /** With no work of its own and nothing to expect, it serves the peer until it is interrupted. */
    private boolean isDone() {
        return (expected != null || !plan.transfers().isEmpty())
                && own.unfinished().isEmpty()
                && (expected == null || (count(Counter.RX_MESSAGE_BYTES) >= expected.limit() && hasAcceptedRequest()));
    }

    private boolean hasAccepted() {
        return hasAcceptedRequest() || count(Counter.RX_ACKS) + count(Counter.RX_FETCH_RESPONSES) > 0;
    }

    private boolean hasAcceptedRequest() {
        Map<String, Long> counters = own.qp.counters();
        return ACCEPTED_REQUESTS.stream().anyMatch(counter -> counters.getOrDefault(counter.label(), 0L) > 0);
    }

    private long count(Counter counter) {
        return own.qp.counters().getOrDefault(counter.label(), 0L);
    }

    private void reportArrivals() {
        Stream.of(
                        Map.entry(Counter.RX_WRITE_REQUESTS, "WRITE"),
                        Map.entry(Counter.RX_SEND_REQUESTS, "SEND"),
                        Map.entry(Counter.RX_MESSAGE_BYTES, "byte"),
                        Map.entry(Counter.RX_READ_REQUESTS, "READ"),
                        Map.entry(Counter.RX_ATOMIC_REQUESTS, "atomic"))
                .filter(kind -> count(kind.getKey()) > 0)
                .map(kind -> Cells.count(count(kind.getKey()), kind.getValue()))
                .reduce((some, more) -> some + ", " + more)
                .ifPresent(counts -> console.notice("accepted from the peer: " + counts));
        Stream.of(DropReport.describe(device.counters()), DropReport.describeAtResponder(own.qp.counters()))
                .flatMap(Optional::stream)
                .forEach(drops -> console.notice("dropped: " + drops));
        if (count(Counter.DUPLICATE_REQUEST) > 0) {
            console.notice(Cells.count(count(Counter.DUPLICATE_REQUEST), "packet")
                    + " had a PSN that had come before, and no new data was"
                    + " taken. The peer resent, or does not advance its PSN");
        }
        if (count(Counter.RETRANSMITTED_PACKETS) > 0 && own.qp.failure().isEmpty()) {
            console.notice("resent " + Cells.count(count(Counter.RETRANSMITTED_PACKETS), "packet") + ", after "
                    + Cells.count(count(Counter.LOCAL_ACK_TIMEOUT_ERR), "timeout") + " and "
                    + Cells.count(count(Counter.PACKET_SEQ_ERR) + count(Counter.RNR_NAK_RETRY_ERR), "NAK"));
        }
    }

    private Optional<String> problem() {
        Optional<String> problem = own.qp
                .failure()
                .map(failure -> "the QP failed: " + failure)
                .or(() -> own.unfinished().map(transfer -> "the time was over during " + transfer + "."))
                .or(this::unexpectedRegion);
        boolean hasWrongPackets = watch.wrongFields().stream().anyMatch(WrongField::isRoce);
        boolean needsAnswer = problem.isPresent()
                || hasWrongPackets
                || DropReport.describeAtResponder(own.qp.counters()).isPresent()
                || (plan.transfers().isEmpty()
                        && (plan.region().save() != null
                                || expected != null
                                || !watch.wrongFields().isEmpty()));
        List<String> lines = new ArrayList<>(problem.stream().toList());
        if (count(Counter.STALE_RESPONSE) > 0 && own.unfinished().isPresent()) {
            watch.lastResponse()
                    .ifPresent(response -> lines.add("A response has a wrong PSN: the last was " + response
                            + ", which is not outstanding. This QP began at PSN " + own.numbers.psn() + "."));
        } else if (needsAnswer && !hasAccepted() && (count(Counter.RX_PACKETS) == 0 || hasWrongPackets)) {
            lines.add((lines.isEmpty() ? "nothing" : "Nothing") + " of the peer's was accepted. "
                    + watch.explainSilence() + ".");
        } else if (problem.isPresent()) {
            watch.wrongFields().stream()
                    .filter(WrongField::isRoce)
                    .forEach(wrong -> lines.add("A frame had a " + wrong + "."));
        } else if (needsAnswer && !hasAccepted()) {
            lines.add("nothing of the peer's was accepted.");
        }
        return lines.stream().reduce((some, more) -> some + "\n" + more);
    }

    private Optional<String> unexpectedRegion() {
        if (expected == null) {
            return Optional.empty();
        }
        long cameBytes = count(Counter.RX_MESSAGE_BYTES);
        return cameBytes < expected.limit()
                ? Optional.of(cameBytes + " of the " + expected.limit() + " bytes of "
                        + plan.region().expect() + " came.")
                : Content.difference(own.region.buffer(), expected)
                        .map(difference ->
                                "the region does not hold " + plan.region().expect() + ": " + difference + ".");
    }
}
