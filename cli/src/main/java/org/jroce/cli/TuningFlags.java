package org.jroce.cli;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.jroce.core.units.Units;
import org.jroce.perf.plan.Metric;
import org.jroce.perf.plan.Payload;
import org.jroce.perf.plan.RateLimit;
import org.jroce.perf.plan.TestParameters;
import org.jroce.perf.plan.Tuning;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags for how this end drives its queues. */
final class TuningFlags {
    private static final int MAX_OUTSTANDING_READS = 128;
    private static final int MAX_RECEIVE_DEPTH = 16_384;

    @Option(
            names = {"-t", "--tx-depth"},
            paramLabel = "N",
            description = "Messages in flight per QP (default: 128).")
    private int sendDepth = Tuning.DEFAULT.sendDepth();

    @Option(
            names = {"-r", "--rx-depth"},
            paramLabel = "N",
            description = "Receive requests per QP (default: 512).")
    private int receiveDepth = Tuning.DEFAULT.receiveDepth();

    @Option(
            names = {"-o", "--outs"},
            paramLabel = "N",
            description = "READs or atomics in flight per QP (default: 16).")
    private int outstandingReads = Tuning.DEFAULT.outstandingReads();

    @Option(
            names = {"-l", "--post_list"},
            paramLabel = "N",
            description = "Post this many requests together (default: 1).")
    private int postList = 1;

    @Option(
            names = {"-Q", "--cq-mod"},
            paramLabel = "N",
            description = "Ask for one completion in this many (default: 100; 1 above 8 KiB).")
    private @Nullable Integer completionInterval;

    @Option(
            names = {"-I", "--inline_size"},
            paramLabel = "BYTES",
            description = "Send messages up to this size inline (default: 0).")
    private String inlineBytes = "0";

    @Option(names = "--use-srq", description = "Take receives from one shared queue.")
    private boolean sharedReceiveQueue;

    @Option(
            names = "--rate_limit",
            paramLabel = "RATE",
            description = "Send payload at this rate: a number in --rate_units, or such as 100Mbps.")
    private @Nullable String rate;

    @Option(names = "--rate_units", paramLabel = "g|M|p", description = "Gb/s (default), MiB/s or messages a second.")
    private @Nullable String rateUnits;

    @Option(
            names = "--burst_size",
            paramLabel = "N",
            description = "Under --rate_limit, send this many messages back to back (default: spread evenly).")
    private @Nullable Integer burstMessages;

    @Option(
            names = "--latency_gap",
            paramLabel = "MICROSECONDS",
            description = "In a latency test, wait this long before each post. The samples include it.")
    private int latencyGapUs;

    @Option(
            names = "--wait_destroy",
            paramLabel = "SECONDS",
            description = "Keep the QPs and their memory this long after the test.")
    private int waitSeconds;

    /** This flag has no effect here, but a newer perftest refuses a peer whose setting differs from its own. */
    @Option(names = "--no_enhanced_reorder", hidden = true)
    private boolean noEnhancedReorder;

    int sendDepth() {
        return Flags.range("-t", sendDepth, 1, Tuning.MAX_SEND_DEPTH);
    }

    Tuning toTuning(TestParameters test, Payload payload, Duration peerTimeout) {
        Duration gap = Duration.of(Flags.range("--latency_gap", latencyGapUs, 0, Integer.MAX_VALUE), ChronoUnit.MICROS);
        Flags.require(gap.isZero() || test.metric() == Metric.LATENCY, "--latency_gap is for the latency tests");
        Flags.require(
                gap.multipliedBy(2).compareTo(peerTimeout) <= 0,
                "--latency_gap must be at most half of --peer-timeout");
        // As in perftest, -o 0 asks for the default, and more than the device has asks for all that it has.
        int reads = outstandingReads == 0 ? Tuning.DEFAULT.outstandingReads() : outstandingReads;
        Flags.require(postList == 1 || test.metric() == Metric.BANDWIDTH, "-l is for the bandwidth tests");
        return new Tuning(
                sendDepth(),
                Flags.range("-r", receiveDepth, 1, MAX_RECEIVE_DEPTH),
                Flags.range("-o", Math.min(reads, MAX_OUTSTANDING_READS), 1, MAX_OUTSTANDING_READS),
                Flags.range("-l", postList, 1, Tuning.MAX_SEND_DEPTH),
                completionInterval == null ? 0 : Flags.range("-Q", completionInterval, 1, 1024),
                (int) Flags.range("-I", Flags.bytes("-I", inlineBytes), 0, 1024),
                sharedReceiveQueue,
                rate == null ? null : rateLimit(rate.strip()),
                payload,
                gap,
                Duration.ofSeconds(Flags.range("--wait_destroy", waitSeconds, 0, Integer.MAX_VALUE)),
                !noEnhancedReorder);
    }

    private RateLimit rateLimit(String text) {
        int burst = burstMessages == null ? 0 : Flags.range("--burst_size", burstMessages, 0, 1 << 20);
        RateLimit rateLimit;
        if (!text.matches("\\d*\\.?\\d+|\\d+\\.")) {
            Flags.require(rateUnits == null, "--rate_limit takes a plain number when --rate_units is given");
            rateLimit = new RateLimit(
                    Flags.read("--rate_limit", () -> Units.parseRateBps(text)), RateLimit.Unit.BITS, burst);
        } else {
            double number = Double.parseDouble(text);
            rateLimit = switch (rateUnits == null ? "g" : rateUnits) {
                case "g", "G" -> new RateLimit(number * 1e9, RateLimit.Unit.BITS, burst);
                case "M", "m" -> new RateLimit(number * 8 * (1 << 20), RateLimit.Unit.BITS, burst);
                case "p", "P" -> new RateLimit(number, RateLimit.Unit.MESSAGES, burst);
                default ->
                    throw new IllegalArgumentException("--rate_units must be g, M or p, not '" + rateUnits + "'");
            };
        }
        Flags.require(
                rateLimit.perSecond() >= 1 && rateLimit.perSecond() <= 1e13,
                "--rate_limit must be from 1 to 10^13 bits or messages a second");
        return rateLimit;
    }
}
