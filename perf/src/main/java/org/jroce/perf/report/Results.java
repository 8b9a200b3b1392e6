package org.jroce.perf.report;

import static java.util.Objects.requireNonNull;

import java.io.PrintWriter;
import java.io.Writer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jroce.perf.control.KeyRecord;
import org.jroce.perf.measure.Bandwidth;
import org.jroce.perf.measure.Latency;
import org.jroce.perf.plan.Output;
import org.jroce.perf.plan.Plan;
import org.jspecify.annotations.Nullable;

/** Hears all that one test finds, and passes it on to the table and the files that were asked for. */
public final class Results {
    private final Output output;
    private final Console console;
    private final Table table;
    private final Map<String, Object> nicSettings;
    private final @Nullable JsonReport json;
    private final @Nullable HistogramLog log;
    private final List<String> afterTable = new ArrayList<>();
    private boolean tableIsOpen;
    private boolean hasRows;
    private Duration longestStall = Duration.ZERO;

    /** @param nicSettings how the device was set up, for the record */
    public Results(Plan plan, Map<String, Object> nicSettings, Console console) {
        this.output = plan.output();
        this.console = console;
        this.nicSettings = nicSettings;
        this.table = new Table(output.only() == null ? console.out() : new PrintWriter(Writer.nullWriter()), output);
        this.json = output.json() == null ? null : new JsonReport(plan);
        this.log = output.hlog() == null ? null : new HistogramLog();
    }

    public void onSetUp(Setting setting, List<KeyRecord> own, List<KeyRecord> theirs) {
        table.printSetting(setting);
        table.printAddresses("local", own);
        table.printAddresses("remote", theirs);
        table.printHeading(setting.layout().terms());
        tableIsOpen = true;
        if (json != null) {
            json.add(setting, nicSettings);
        }
    }

    public void add(Bandwidth result) {
        hasRows = true;
        table.printRow(result);
        printAlone(Output.Figure.BANDWIDTH, result.averageBytesPerSecond() / output.unitBytes());
        printAlone(Output.Figure.MESSAGE_RATE, result.messagesPerSecond() / 1e6);
        if (json != null) {
            json.add(result);
        }
    }

    public void add(Latency result) {
        hasRows = true;
        table.printRow(result);
        printAlone(Output.Figure.LATENCY, result.averageNs() / 1e3);
        afterTable.add(Table.percentilesOf(result));
        if (json != null) {
            json.add(result);
        }
        if (log != null) {
            log.add(result);
        }
    }

    /** What a NIC took as responder, by its own count. */
    public void onServed(boolean here, long messages, long bytes) {
        afterTable.add(" Counted at " + (here ? "this" : "the peer's") + " responder: " + messages + " messages, "
                + bytes + " bytes");
        if (json != null) {
            json.addCount(here ? "responder" : "peer_responder", messages, bytes);
        }
    }

    public void onVerified(long messages, long bytes) {
        afterTable.add(" Verified " + messages + " messages, " + bytes + " bytes: all intact");
        if (json != null) {
            json.addCount("verified", messages, bytes);
        }
    }

    public void onStall(Duration stall) {
        longestStall = stall.compareTo(longestStall) > 0 ? stall : longestStall;
    }

    /**
     * Ends the output, also after a failure. A test that never started leaves the files as they were.
     *
     * @param testNumber counts a server's clients from 1
     */
    public void finish(int testNumber, Map<String, Long> counters, @Nullable String error) {
        if (tableIsOpen && (hasRows || error == null)) {
            table.printRule();
            afterTable.add(
                    String.format(Locale.ROOT, " Longest engine stall: %.0f usec", longestStall.toNanos() / 1e3));
        }
        if (output.only() == null) {
            afterTable.forEach(console.out()::println);
        }
        if (output.shows(Output.Extra.COUNTERS)) {
            counters.forEach((name, value) -> console.out().println(name + ": " + value));
        }
        console.out().flush();
        if (json != null && tableIsOpen) {
            ResultFile.write(requireNonNull(output.json()), testNumber, json.finish(longestStall, counters, error));
        }
        if (log != null && hasRows) {
            ResultFile.write(requireNonNull(output.hlog()), testNumber, log.finish());
        }
    }

    public boolean hasStarted() {
        return tableIsOpen;
    }

    private void printAlone(Output.Figure figure, double value) {
        if (output.only() == figure) {
            console.out().printf(Locale.ROOT, "%f%n", value).flush();
        }
    }
}
