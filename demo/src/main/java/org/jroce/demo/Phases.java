package org.jroce.demo;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jroce.core.fault.Fault;
import org.jroce.core.fault.FaultyLinks;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Syndrome;
import org.jroce.perf.measure.MessageObserver;
import org.jroce.perf.traffic.MessageSender;
import org.jroce.perf.traffic.Traffic;
import org.jroce.verbs.QueuePair;
import org.jspecify.annotations.Nullable;

/** The sender's side of the demo: it sets the faults, keeps the WRITEs going, and prints what it measures. */
final class Phases {
    private static final List<Fault> LOSS = List.of(Fault.parse("drop,p=1%"));
    private static final List<Fault> MARKS = List.of(Fault.parse("mark,p=0.5%"));
    private static final Duration WARM_UP = Duration.ofMillis(1500);
    private static final Duration PHASE = Duration.ofSeconds(1);
    private static final Duration ROW = Duration.ofMillis(50);

    private static final int ROWS_BEFORE = 2;
    private static final int ROWS_MARKED = 7;
    private static final int MAX_ROWS_RECOVERING = 30;
    private static final int BAR_WIDTH = 28;

    private final Traffic traffic;
    private final MessageSender sender;
    private final QueuePair qp;
    private final List<FaultyLinks> links;
    private final Consumer<Predicate<Packet>> takeSample;
    private final PrintWriter out;
    private int rows;

    /** The throughput over some time, and the counters at its start and end. */
    private record Measurement(double gigabitsPerSecond, Map<String, Long> before, Map<String, Long> after) {
        long count(String counter) {
            return after.getOrDefault(counter, 0L) - before.getOrDefault(counter, 0L);
        }
    }

    Phases(Traffic traffic, List<FaultyLinks> links, @Nullable CaptureSampler sampler, PrintWriter out) {
        this.traffic = traffic;
        this.sender = traffic.sender();
        this.qp = traffic.qps().all().get(0).qp();
        this.links = links;
        this.takeSample = sampler == null ? trigger -> {} : sampler::takeSample;
        this.out = out;
    }

    void run() throws InterruptedException {
        sender.begin(Demo.MESSAGE_BYTES, Long.MAX_VALUE, MessageObserver.NONE);
        heading("1. A clean link");
        runFor(WARM_UP);
        Measurement clean = steadyPhase(List.of(), packet -> true);
        heading("2. Each way, 1% of frames are lost: a NAK or a timeout makes the sender go back");
        steadyPhase(
                LOSS,
                packet -> packet.opcode() == Opcode.RC_ACKNOWLEDGE
                        && !Syndrome.isAck(packet.aeth().syndrome()));
        heading("3. A queue marks 0.5% of packets CE for a while: CNPs come back, and DCQCN cuts the rate");
        congestionPhase(clean.gigabitsPerSecond);
        sender.stop();
        while (!sender.isFinished()) {
            advance();
        }
    }

    private void setFaults(List<Fault> faults) {
        links.forEach(link -> link.setFaults(faults));
    }

    private void advance() throws InterruptedException {
        if (sender.postNext() == 0) {
            traffic.poll(Time.MILLISECOND_NS);
        }
    }

    private Measurement steadyPhase(List<Fault> faults, Predicate<Packet> trigger) throws InterruptedException {
        takeSample.accept(trigger);
        setFaults(faults);
        Measurement measured = runFor(PHASE);
        out.printf(
                Locale.ROOT,
                "   %.2f Gb/s   %d packets, %d resent   %d NAKs   %d timeouts   %d CNPs%n",
                measured.gigabitsPerSecond,
                measured.count("tx_request_packets"),
                measured.count("retransmitted_packets"),
                measured.count("packet_seq_err"),
                measured.count("local_ack_timeout_err"),
                measured.count("rp_cnp_handled"));
        return measured;
    }

    private void congestionPhase(double cleanGbps) throws InterruptedException {
        setFaults(List.of());
        runFor(ROW.multipliedBy(3)); // An ACK timeout from the losses may still be running, so wait for its end.
        out.println("      time  marks  CNPs  rate limit  measured");
        for (int i = 0; i < ROWS_BEFORE; i++) {
            row("", cleanGbps);
        }
        takeSample.accept(packet -> packet.opcode() == Opcode.CNP);
        setFaults(MARKS);
        for (int i = 0; i < ROWS_MARKED; i++) {
            row("on", cleanGbps);
        }
        setFaults(List.of());
        for (int i = 0; i < MAX_ROWS_RECOVERING && Double.isFinite(qp.rateLimit()); i++) {
            row("", cleanGbps);
        }
        row("", cleanGbps);
    }

    private void row(String marks, double fullGbps) throws InterruptedException {
        Measurement measured = runFor(ROW);
        double limitBps = qp.rateLimit();
        int bar = (int) Math.ceil(BAR_WIDTH * Math.min(1.2, measured.gigabitsPerSecond / fullGbps));
        out.printf(
                Locale.ROOT,
                "   %4d ms  %-5s %5d  %10s  %5.2f Gb/s %s%n",
                ++rows * ROW.toMillis(),
                marks,
                measured.count("rp_cnp_handled"),
                Double.isFinite(limitBps) ? String.format(Locale.ROOT, "%.2f Gb/s", limitBps / 1e9) : "none",
                measured.gigabitsPerSecond,
                "#".repeat(bar));
        out.flush();
    }

    private void heading(String text) {
        out.println();
        out.println(text);
        out.flush();
    }

    private Measurement runFor(Duration time) throws InterruptedException {
        Map<String, Long> before = qp.counters();
        long bytesBefore = sender.completedBytes();
        long startNs = System.nanoTime();
        long elapsedNs;
        do {
            advance();
            elapsedNs = System.nanoTime() - startNs;
        } while (elapsedNs < time.toNanos());
        double bits = 8.0 * (sender.completedBytes() - bytesBefore);
        return new Measurement(bits / elapsedNs, before, qp.counters());
    }
}
