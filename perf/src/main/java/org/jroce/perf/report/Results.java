package org.jroce.perf.report;

import static java.util.Objects.requireNonNull;

import java.io.PrintWriter;
import java.io.Writer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import org.jroce.perf.control.KeyRecord;
import org.jroce.perf.measure.Bandwidth;
import org.jroce.perf.measure.Latency;
import org.jroce.perf.measure.Progress;
import org.jroce.perf.measure.Tally;
import org.jroce.perf.measure.TestTotals;
import org.jroce.perf.plan.Metric;
import org.jroce.perf.plan.Output;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.plan.TestParameters;
import org.jroce.perf.traffic.Validator;
import org.jroce.report.Console;
import org.jroce.report.RunFailure;
import org.jspecify.annotations.Nullable;

/**
 * Collects one test's results for the table and the result files. A row is held back until the run {@link #confirm
 * confirms} that it was not cut short.
 */
public final class Results {
    private final Plan plan;
    private final Output output;
    private final Notices notices;
    private final PrintWriter out;

    /** Standard output, or a null writer if {@code --output} asks for one figure only. */
    private final PrintWriter text;

    private final PerftestTable table;
    private final Reporting reporting;
    private final Supplier<Map<String, Long>> counters;
    private final List<Runnable> unconfirmed = new ArrayList<>();
    private final List<String> afterTable = new ArrayList<>();
    private @Nullable TestInfo info;
    private @Nullable ResultFiles files;
    private int testNumber;
    private Runnable afterEndlessRows = () -> {};
    private boolean hasHeading;
    private boolean hasRows;
    private boolean hasEnded;
    private double bestBandwidth;
    private double bestMegaMessagesPerSecond;
    private Duration longestStall = Duration.ZERO;

    /** @param counters the NIC's, as far as they belong to this test */
    public Results(Plan plan, Reporting reporting, Supplier<Map<String, Long>> counters, Notices notices) {
        this.plan = plan;
        this.output = plan.output();
        this.notices = notices;
        this.reporting = reporting;
        this.counters = counters;
        this.out = notices.direct().out();
        this.text = output.only() == null ? out : new PrintWriter(Writer.nullWriter());
        this.table = new PerftestTable(text, plan);
    }

    /** Prints perftest's banner, which scripts wait for before they start the client. */
    public static void onListening(Output output, Console console) {
        if (output.only() == null) {
            PerftestTable.printBanner(console.out());
        }
    }

    public void onSetUp(TestInfo info, List<KeyRecord> own, List<KeyRecord> theirs) {
        this.info = info;
        testNumber = reporting.tally().nextTestNumber();
        table.printTestInfo(info);
        table.printAddresses("local", own);
        table.printAddresses("remote", theirs);
        // Delay the heading if other output could come between it and the first row, or if no row may come.
        boolean waits = output.shows(Output.Extra.LIVE_LINE)
                || output.shows(Output.Extra.TRACE)
                || (listsSamples() && !output.isStock())
                || (test().metric() == Metric.LATENCY
                        && !plan.isRequester()
                        && !(output.isStock() && test().isPingPong()));
        if (!waits) {
            printHeading();
        }
        files = new ResultFiles(info, testNumber, reporting.nicSettings(), counters);
    }

    public Tally tally() {
        return reporting.tally();
    }

    /** Once there is a row, a line of progress would break up a table that shares its stream. */
    public void onProgress(String line) {
        if (output.shows(Output.Extra.LIVE_LINE) && (!hasRows || output.shows(Output.Extra.LIVE_LINE_AMONG_ROWS))) {
            notices.direct().notice(line);
        }
    }

    public void onInterval(Instant time, Progress interval) {
        reporting.addToTimeline(time, testNumber, requireNonNull(info).peerAddress(), interval);
    }

    /** Null unless this is a timed run with {@code --hlog}. */
    public HistogramLog.@Nullable EachSecond logEachSecond(int messageBytes) {
        return files().logEachSecond(messageBytes);
    }

    public void add(Bandwidth result, Readings readings) {
        unconfirmed.add(() -> {
            double bandwidth = result.averageBytesPerSecond() / output.unitBytes();
            bestBandwidth = Math.max(bestBandwidth, bandwidth);
            bestMegaMessagesPerSecond = Math.max(bestMegaMessagesPerSecond, result.messagesPerSecond() / 1e6);
            if (!hasHeading) {
                printHeading();
            }
            printRow(result, readings);
            files().add(result, readings);
        });
    }

    /** Both directions as one row and, under {@code --report-both}, each in a table of its own. */
    public void add(Bandwidth local, Bandwidth remote, Readings readings) {
        add(local.plus(remote), readings);
        if (output.shows(Output.Extra.EACH_DIRECTION)) {
            Readings cpu = new Readings(readings.time(), readings.cpuPercent(), Map.of());
            unconfirmed.add(() -> addDirection("Local", local, cpu));
            unconfirmed.add(() -> addDirection("Remote", remote, cpu));
        }
    }

    private void addDirection(String name, Bandwidth share, Readings readings) {
        // perftest has no place for these tables among the rows of -a.
        if (!test().allSizes()) {
            table.printTitle(name + " results:");
            printHeading();
            printRow(share, readings);
        }
        files().addDirection(name.toLowerCase(Locale.ROOT), share);
    }

    public void add(Latency result, Readings readings) {
        unconfirmed.add(() -> {
            table.printSamples(result);
            if (!hasHeading || listsSamples()) {
                printHeading();
            }
            table.printRow(result, readings);
            printAlone(Output.Figure.LATENCY, result.averageNs() / output.unitNs());
            addOwnLine(PerftestTable.percentilesOf(result));
            files().add(result, readings);
        });
    }

    /** Prints and records the rows that were held back. */
    public void confirm() {
        if (!unconfirmed.isEmpty()) {
            hasRows = true;
            unconfirmed.forEach(Runnable::run);
            unconfirmed.clear();
            files().onRowsConfirmed(longestStall);
            if (test().isEndless()) {
                afterEndlessRows.run();
            }
        }
    }

    /** Reports the messages that a NIC served as responder, from its own counters. */
    public void onServed(boolean here, long messages, long bytes) {
        addOwnLine(" Counted at " + (here ? "this" : "the peer's") + " responder: " + messages + " messages, " + bytes
                + " bytes");
        files().addCounts(here ? "responder" : "peer_responder", Map.of("messages", messages, "bytes", bytes));
    }

    public void onVerified(TestTotals.Checked checked) {
        addOwnLine(" Verified " + checked.messages() + " messages, " + checked.bytes() + " bytes: all intact"
                + (checked.duplicates() == 0 ? "" : ", but " + checked.duplicates() + " duplicates came too"));
        Map<String, Long> counts =
                Map.of("messages", checked.messages(), "bytes", checked.bytes(), "duplicates", checked.duplicates());
        files().addCounts("verified", counts);
    }

    /** Prints perftest's line, since scripts look for it. perftest says "chunks" here, but counts messages. */
    public void onValidated(Validator.Comparison outcome) {
        String role = !test().bidirectional() ? "" : plan.isRequester() ? " (CLIENT)" : " (SERVER)";
        afterTable.add("VALIDATION: PASSED" + role + " - " + outcome.messages() + " chunks, " + outcome.bytes()
                + " bytes" + (outcome.skipped() == 0 ? "" : " [skips=" + outcome.skipped() + "]"));
        Map<String, Long> counts =
                Map.of("messages", outcome.messages(), "bytes", outcome.bytes(), "skipped_chunks", outcome.skipped());
        files().addCounts("validated", counts);
    }

    public void onStall(Duration stall) {
        longestStall = stall.compareTo(longestStall) > 0 ? stall : longestStall;
    }

    public void onWaitBeforeRelease(Duration time) {
        endTable(false);
        text.println(" Waiting " + time.toSeconds() + " seconds before releasing resources...");
        text.flush();
    }

    /** As in perftest, one row that reaches a limit is enough. */
    public void requireMinimum() {
        Output.Minimum minimum = output.minimum();
        requireReached("bandwidth", bestBandwidth, minimum.bandwidth(), output.gigabits() ? "Gb/s" : "MiB/s", "-w");
        requireReached("message rate", bestMegaMessagesPerSecond, minimum.megaMessagesPerSecond(), "Mpps", "-y");
    }

    private static void requireReached(String what, double best, double least, String unit, String flag) {
        if (least > 0 && !(best >= least)) {
            throw new RunFailure(String.format(
                    Locale.ROOT, "the %s of %f %s is below the %f that %s asks for", what, best, unit, least, flag));
        }
    }

    /** Ends the output, also after a failure. A test that never started leaves the files as they were. */
    public void finish(@Nullable String error) {
        endTable(error != null);
        if (output.shows(Output.Extra.COUNTERS)) {
            counters.get().forEach((name, value) -> out.println(name + ": " + value));
        }
        out.flush();
        notices.release(error != null);
        if (files != null) {
            files.finish(longestStall, error);
        }
    }

    public boolean hasStarted() {
        return info != null;
    }

    private void endTable(boolean failed) {
        if (!hasEnded && hasStarted() && (hasRows || !failed)) {
            table.printRule();
            addOwnLine(String.format(Locale.ROOT, " Longest engine stall: %.0f usec", longestStall.toNanos() / 1e3));
        }
        hasEnded = true;
        afterTable.forEach(text::println);
        afterTable.clear();
    }

    /** 0 until the test has started. */
    int testNumber() {
        return testNumber;
    }

    String heading() {
        return table.headingOf(test());
    }

    void afterEndlessRows(Runnable action) {
        afterEndlessRows = action;
    }

    private ResultFiles files() {
        return requireNonNull(files);
    }

    private TestParameters test() {
        return requireNonNull(info).layout().test();
    }

    private boolean listsSamples() {
        return output.shows(Output.Extra.SORTED_SAMPLES) || output.shows(Output.Extra.SAMPLES_IN_ORDER);
    }

    private void printHeading() {
        notices.hold();
        hasHeading = true;
        text.println(heading());
        text.flush();
    }

    private void printRow(Bandwidth result, Readings readings) {
        table.printRow(result, readings);
        printAlone(Output.Figure.BANDWIDTH, result.averageBytesPerSecond() / output.unitBytes());
        printAlone(Output.Figure.MESSAGE_RATE, result.messagesPerSecond() / 1e6);
    }

    private void addOwnLine(String line) {
        if (!output.isStock()) {
            afterTable.add(line);
        }
    }

    private void printAlone(Output.Figure figure, double value) {
        if (output.only() == figure) {
            out.printf(Locale.ROOT, "%f%n", value).flush();
        }
    }
}
