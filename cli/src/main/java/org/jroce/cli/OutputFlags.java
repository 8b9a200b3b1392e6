package org.jroce.cli;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jroce.perf.plan.Extent;
import org.jroce.perf.plan.Metric;
import org.jroce.perf.plan.Output;
import org.jroce.perf.plan.Terms;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags for what is reported. */
final class OutputFlags {
    @Option(names = "--report_gbits", description = "Report in Gb/s instead of MiB/s.")
    boolean gigabits;

    @Option(
            names = {"-N", "--noPeak"},
            description = "Leave the peak bandwidth out.")
    boolean noPeak;

    @Option(
            names = {"-H", "--report-histogram", "--report-histogrm"},
            description = "List the latency samples, sorted.")
    boolean sorted;

    @Option(
            names = {"-U", "--report-unsorted"},
            description = "List the latency samples, in order.")
    boolean inOrder;

    @Option(names = "--output", paramLabel = "FIGURE", description = "Print only: bandwidth, message_rate or latency.")
    @Nullable
    String only;

    @Option(names = "--out_json", description = "Write the results to perftest_out.json.")
    boolean json;

    @Option(names = "--out_json_file", paramLabel = "FILE", description = "Write them to this file.")
    @Nullable
    Path jsonFile;

    @Option(names = "--hlog", paramLabel = "FILE", description = "Write the latencies as an HdrHistogram log.")
    @Nullable
    Path hlog;

    @Option(names = "--counters", description = "Print the NIC's counters at the end.")
    boolean counters;

    @Option(names = "--no_live", description = "Print no line each second.")
    boolean noLiveLine;

    Output toOutput(Terms terms) {
        boolean latency = terms.metric() == Metric.LATENCY;
        Output.Figure figure = only == null
                ? null
                : Flags.oneOf(
                        "--output",
                        only,
                        latency
                                ? List.of(Output.Figure.LATENCY)
                                : List.of(Output.Figure.BANDWIDTH, Output.Figure.MESSAGE_RATE));
        Flags.require(latency || hlog == null, "--hlog is for the latency tests");
        Flags.require(
                !(sorted || inOrder) || (latency && terms.extent().kind() == Extent.Kind.COUNTED),
                "-H and -U are for latency tests without -D");
        Map<Output.Extra, Boolean> extras = Map.of(
                Output.Extra.PEAK, !noPeak,
                Output.Extra.LIVE_LINE, !noLiveLine && figure == null,
                Output.Extra.COUNTERS, counters,
                Output.Extra.SORTED_SAMPLES, sorted,
                Output.Extra.SAMPLES_IN_ORDER, inOrder);
        return new Output(
                gigabits,
                extras.keySet().stream().filter(extras::get).collect(Collectors.toSet()),
                figure,
                jsonFile == null && json ? Path.of("perftest_out.json") : jsonFile,
                hlog);
    }
}
