package org.jroce.cli;

import static java.util.Objects.requireNonNull;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jroce.core.units.Units;
import org.jroce.perf.bandwidth.BandwidthSettings;
import org.jroce.perf.bandwidth.WriteBandwidth;
import org.jroce.perf.control.Plan;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code jroce write_bw}. */
@Command(
        name = "write_bw",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Measure RDMA WRITE bandwidth against ib_write_bw or another jroce.")
final class WriteBwCommand implements Callable<Integer> {
    private static final long DEFAULT_ITERATIONS = 5000;

    @Spec
    @Nullable
    CommandSpec spec;

    @Parameters(
            arity = "0..1",
            paramLabel = "SERVER",
            description = "The host to connect to. Without one, be the server.")
    @Nullable
    String server;

    @Mixin
    NicFlags nic = new NicFlags();

    @Option(
            names = {"-s", "--size"},
            paramLabel = "BYTES",
            description = "Message size, such as 4096, 64K or 1M (default: 65536).")
    String size = "65536";

    @Option(
            names = {"-n", "--iters"},
            paramLabel = "N",
            description = "Messages per QP (default: 5000).")
    @Nullable
    Long iterations;

    @Option(
            names = {"-D", "--duration"},
            paramLabel = "SECONDS",
            description = "Run for a time instead, and measure the middle of it.")
    @Nullable
    Integer durationSeconds;

    @Option(
            names = {"-q", "--qp"},
            paramLabel = "N",
            description = "Queue pairs, the same at both ends (default: 1).")
    int queuePairs = 1;

    @Option(
            names = {"-t", "--tx-depth"},
            paramLabel = "N",
            description = "Messages in flight per QP (default: 128).")
    int depth = 128;

    @Option(
            names = {"-p", "--port"},
            paramLabel = "PORT",
            description = "TCP port of the handshake (default: 18515).")
    int port = 18515;

    @Option(
            names = {"-u", "--qp-timeout"},
            paramLabel = "CODE",
            description = "ACK timeout of 4.096 us x 2^CODE; 0 for none (default: 14, 67 ms).")
    int ackTimeoutCode = 14;

    @Option(
            names = "--tclass",
            paramLabel = "0-255",
            description = "Traffic class: DSCP x 4, plus the ECN bits (default: 0).")
    int trafficClass;

    @Option(names = "--report_gbits", description = "Report in Gb/s instead of MiB/s.")
    boolean reportGigabits;

    @Option(names = "--verify", description = "Check every byte of every message. The peer must be jroce.")
    boolean verify;

    @Option(names = "--counters", description = "Print the NIC's counters at the end.")
    boolean counters;

    @Option(
            names = "--peer-timeout",
            paramLabel = "SECONDS",
            description = "How long to wait for a silent peer (default: 8).")
    int peerTimeoutSeconds = 8;

    @Override
    public Integer call() throws InterruptedException {
        CommandLine command = requireNonNull(spec).commandLine();
        PrintWriter err = command.getErr();
        new WriteBandwidth(settings(), nic.opener(err), command.getOut(), notice -> err.println("jroce: " + notice))
                .run();
        return 0;
    }

    private BandwidthSettings settings() {
        if (iterations != null && durationSeconds != null) {
            throw new IllegalArgumentException("give -n or -D, not both");
        }
        return new BandwidthSettings(
                server,
                (int) Flags.range("-p", port, 1, 65_535),
                (int) Flags.range("-s", Flags.read("-s", () -> Units.parseBytes(size)), 1, Plan.MAX_MESSAGE_BYTES),
                iterations == null ? DEFAULT_ITERATIONS : Flags.range("-n", iterations, 1, 1L << 32),
                durationSeconds == null
                        ? null
                        : Duration.ofSeconds(Flags.range("-D", durationSeconds, 1, Integer.MAX_VALUE)),
                (int) Flags.range("-q", queuePairs, 1, Plan.MAX_QUEUE_PAIRS),
                (int) Flags.range("-t", depth, 1, Plan.MAX_DEPTH),
                (int) Flags.range("-u", ackTimeoutCode, 0, 31),
                (int) Flags.range("--tclass", trafficClass, 0, 255),
                verify,
                reportGigabits,
                counters,
                Duration.ofSeconds(Flags.range("--peer-timeout", peerTimeoutSeconds, 1, 86_400)));
    }
}
