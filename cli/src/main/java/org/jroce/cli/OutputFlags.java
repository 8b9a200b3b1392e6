package org.jroce.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jroce.perf.plan.Metric;
import org.jroce.perf.plan.Output;
import org.jroce.perf.plan.TestParameters;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags for what is reported. */
final class OutputFlags {
    @Option(names = "--report_gbits", description = "Report in Gb/s instead of MiB/s.")
    private boolean gigabits;

    @Option(
            names = {"-N", "--noPeak"},
            description = "Leave the peak bandwidth out.")
    private boolean noPeak;

    @Option(
            names = {"-H", "--report-histogram", "--report-histogrm"},
            description = "List the latency samples, sorted.")
    private boolean sorted;

    @Option(
            names = {"-U", "--report-unsorted"},
            description = "List the latency samples, in order.")
    private boolean inOrder;

    @Option(
            names = {"-C", "--report-cycles"},
            description = "Give the latencies of a counted run in CPU cycles.")
    private boolean cycles;

    @Option(names = "--report-both", description = "Under -b, also report each direction by itself.")
    private boolean eachDirection;

    @Option(names = "--cpu_util", description = "Under -D, add a column for the host's CPU utilisation.")
    boolean cpuUtilisation;

    @Option(
            names = {"-W", "--report-counters"},
            paramLabel = "NAMES",
            split = ",",
            description = "After each row, print how far these moved, such as hw_counters/out_of_buffer.")
    private List<String> watchedCounters = new ArrayList<>();

    @Option(
            names = {"-w", "--limit_bw"},
            paramLabel = "RATE",
            description = "Fail unless the average reaches this, in the table's unit.")
    private double leastBandwidth;

    @Option(
            names = {"-y", "--limit_msgrate"},
            paramLabel = "MPPS",
            description = "Fail unless the message rate reaches this.")
    private double leastMessageRate;

    @Option(names = "--data_validation_debug", description = "Show how --data_validation lays out its memory.")
    private boolean validationLayout;

    @Option(names = "--output", paramLabel = "FIGURE", description = "Print only: bandwidth, message_rate or latency.")
    private @Nullable String only;

    @Option(names = "--out_json", description = "Write the results to perftest_out.json.")
    private boolean json;

    @Option(names = "--out_json_file", paramLabel = "FILE", description = "Write them to this file.")
    private @Nullable Path jsonFile;

    @Option(names = "--hlog", paramLabel = "FILE", description = "Write the latencies as an HdrHistogram log.")
    private @Nullable Path hlog;

    @Mixin
    private TimelineFlag timeline = new TimelineFlag();

    @Option(names = "--counters", description = "Print the NIC's counters at the end.")
    private boolean counters;

    @Option(names = "--no_live", description = "Print no line each second.")
    private boolean noLiveLine;

    /**
     * What the output depends on besides these flags.
     *
     * @param hasDuration whether {@code -D} was given
     * @param sharesStream whether standard error goes into the same file or pipe as the table
     */
    record OutputContext(
            boolean stock,
            boolean hasDuration,
            boolean traces,
            boolean sharesStream,
            @Nullable Integer numaNode) {}

    Output toOutput(TestParameters test, OutputContext context) {
        boolean counted = test.isCounted();
        boolean latency = test.metric() == Metric.LATENCY;
        Output.Figure figure = only == null
                ? null
                : Flags.oneOf(
                        "--output",
                        only,
                        latency
                                ? List.of(Output.Figure.LATENCY)
                                : List.of(Output.Figure.BANDWIDTH, Output.Figure.MESSAGE_RATE));
        Flags.require(latency || hlog == null, "--hlog is for the latency tests");
        Flags.require(latency || !(sorted || inOrder || cycles), "-C, -H and -U are for latency tests");
        Flags.require(leastBandwidth >= 0 && leastMessageRate >= 0, "-w and -y must not be negative");
        Map<Output.Extra, Boolean> extras = new EnumMap<>(Output.Extra.class);
        extras.put(Output.Extra.PEAK, !noPeak);
        extras.put(Output.Extra.LIVE_LINE, !noLiveLine && figure == null && !context.stock);
        extras.put(Output.Extra.LIVE_LINE_AMONG_ROWS, !context.sharesStream);
        extras.put(Output.Extra.COUNTERS, counters);
        // A timed run keeps no samples, so these flags are ignored there, as in perftest.
        extras.put(Output.Extra.SORTED_SAMPLES, sorted && counted);
        extras.put(Output.Extra.SAMPLES_IN_ORDER, inOrder && counted);
        extras.put(Output.Extra.CPU_UTILISATION, cpuUtilisation && context.hasDuration);
        extras.put(Output.Extra.EACH_DIRECTION, eachDirection);
        extras.put(Output.Extra.VALIDATION_LAYOUT, validationLayout);
        extras.put(Output.Extra.TRACE, context.traces);
        extras.put(Output.Extra.STOCK_ONLY, context.stock);
        Path jsonPath = jsonFile == null && json ? Path.of("perftest_out.json") : jsonFile;
        Flags.requireDifferentFiles("--timeline and --out_json_file", Stream.of(timeline.file(), jsonPath));
        Flags.requireDifferentFiles("--timeline and --hlog", Stream.of(timeline.file(), hlog));
        return new Output(
                gigabits,
                extras.keySet().stream().filter(extras::get).collect(Collectors.toSet()),
                figure,
                jsonPath,
                hlog,
                timeline.file(),
                watchedCounters,
                latency ? Output.Minimum.NONE : new Output.Minimum(leastBandwidth, leastMessageRate),
                cycles && counted ? cyclesPerUs() : 0,
                context.numaNode);
    }

    private static double cyclesPerUs() {
        try (Stream<String> lines = Files.lines(Path.of("/proc/cpuinfo"), StandardCharsets.ISO_8859_1)) {
            return lines.filter(line -> line.matches("cpu MHz\\s*: [1-9]\\d*(\\.\\d+)?"))
                    .mapToDouble(line -> Double.parseDouble(line.substring(line.indexOf(':') + 1)))
                    .findFirst()
                    .orElseThrow(() -> new IllegalArgumentException("-C needs a CPU whose clock /proc/cpuinfo gives"));
        } catch (IOException e) {
            throw new UncheckedIOException("-C cannot read " + e.getMessage(), e);
        }
    }
}
