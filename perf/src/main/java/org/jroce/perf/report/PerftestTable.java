package org.jroce.perf.report;

import java.io.PrintWriter;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import org.jroce.perf.control.KeyRecord;
import org.jroce.perf.measure.Bandwidth;
import org.jroce.perf.measure.Latency;
import org.jroce.perf.plan.Metric;
import org.jroce.perf.plan.Output;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.plan.SetupMethod;
import org.jroce.perf.plan.TestOperation;
import org.jroce.perf.plan.TestParameters;
import org.jroce.perf.traffic.Layout;
import org.jroce.report.WallClock;

/**
 * Prints in perftest's exact layout, because scripts parse it by column. Our own lines come after the table and start
 * with a word, so that a script does not take them for rows.
 */
final class PerftestTable {
    private static final String RULE = "-".repeat(87);

    /** perftest leaves these out of its sorted list, as it does of its columns. */
    private static final int LARGEST_SAMPLES = 2;

    private final PrintWriter out;
    private final Plan plan;
    private final Output output;

    PerftestTable(PrintWriter out, Plan plan) {
        this.out = out;
        this.plan = plan;
        this.output = plan.output();
    }

    static void printBanner(PrintWriter out) {
        String words = "* Waiting for client to connect... *";
        String stars = "*".repeat(words.length());
        out.printf("%n%s%n%s%n%s%n", stars, words, stars).flush();
    }

    void printTestInfo(TestInfo info) {
        Layout layout = info.layout();
        TestParameters test = layout.test();
        boolean stock = output.isStock();
        out.println(RULE);
        out.println("                    " + info.title());
        out.println(" Dual-port       : OFF\t\tDevice         : " + info.device());
        out.println(" Number of qps   : " + test.queuePairs() + "\t\tTransport type : IB");
        out.println(" Connection type : " + test.transport() + "\t\tUsing SRQ      : " + info.sharedReceives());
        printIf(stock, " PCIe relax order: Unsupported");
        printIf(stock, " ibv_wr* API     : OFF");
        printIf(stock ? info.showsSendDepth() : layout.sendDepth() > 0, " TX depth        : " + layout.sendDepth());
        printIf(layout.postList() > 1, " Post List       : " + layout.postList());
        printIf(
                stock ? info.showsReceiveDepth() : layout.receiveDepth() > 0,
                " RX depth        : " + layout.receiveDepth());
        printIf(test.metric() == Metric.BANDWIDTH, " CQ Moderation   : " + layout.completionInterval());
        out.println(" Mtu             : " + info.pathMtuBytes() + "[B]");
        out.println(" Link type       : Ethernet");
        printIf(stock, " GID index       : " + info.gidIndex());
        out.println(
                test.operation().isReadOrAtomic()
                        ? " Outstand reads  : " + layout.tuning().outstandingReads()
                        : " Max inline data : " + layout.inlineBytes() + "[B]");
        out.println(" rdma_cm QPs\t : " + info.cmQps());
        out.println(" Data ex. method : " + info.exchangeMethod()
                + (stock && info.showsTos() ? " \tTOS    : " + plan.path().trafficClass() : ""));
        printIf(!stock, " Peer            : " + info.peer());
        printIf(!stock, " Data path       : " + info.dataPath());
        int threads = info.dataPathOfEngines().size();
        printIf(!stock && threads > 1, " Threads         : " + threads);
        printIf(output.numaNode() != null, " NUMA node       : " + output.numaNode());
        if (stock && test.setup() == SetupMethod.CM_QPS && !plan.control().isClient()) {
            out.println(RULE);
            out.println(" Waiting for client rdma_cm QP to connect");
            out.println(" Please run the same command with the IB/RoCE interface IP");
        }
        out.println(RULE);
    }

    void printAddresses(String side, List<KeyRecord> records) {
        // perftest shows the keys only of plain WRITEs and READs, and only after a handshake over TCP.
        TestOperation operation = plan.test().operation();
        boolean showsKeys = !output.isStock()
                || (plan.test().setup() == SetupMethod.TCP
                        && (operation == TestOperation.WRITE || operation == TestOperation.READ));
        for (KeyRecord record : records) {
            out.printf(
                    " %s address: LID 0000 QPN 0x%04x PSN 0x%04x",
                    side, record.endpoint().queuePairNumber(), record.endpoint().firstPsn());
            if (showsKeys && output.isStock() && operation == TestOperation.READ) {
                out.printf(" OUT 0x%02x", record.outstandingReads());
            }
            if (showsKeys) {
                out.printf(" RKey 0x%06x VAddr 0x%014x", record.remoteKey(), record.address());
            }
            out.println();
            StringJoiner gid = new StringJoiner(":", " GID: ", "");
            for (byte b : record.gid()) {
                gid.add(String.format(Locale.ROOT, "%02d", b & 0xFF));
            }
            out.println(gid);
        }
        out.flush();
    }

    String headingOf(TestParameters test) {
        String unit = output.gigabits() ? "Gb/sec" : "MB/sec";
        String heading;
        if (test.metric() == Metric.BANDWIDTH) {
            heading = " #bytes     #iterations    BW peak[" + unit + "]    BW average[" + unit + "]   MsgRate[Mpps]";
        } else if (test.isTimed()) {
            heading = " #bytes        #iterations       t_avg[usec]    tps average";
        } else {
            heading = " #bytes #iterations    t_min[usec]    t_max[usec]  t_typical[usec]    t_avg[usec]"
                    + "    t_stdev[usec]   99% percentile[usec]   99.9% percentile[usec] ";
        }
        // perftest's heading says microseconds even above cycles.
        return RULE
                + System.lineSeparator()
                + (output.isStock() ? heading : heading.replace("usec", latencyUnit()))
                + (output.shows(Output.Extra.CPU_UTILISATION) ? "    CPU_Util[%]" : "")
                + (showsTime() ? "    Time" : "");
    }

    /** The column comes last, so that a script finds each of perftest's in its place. */
    private boolean showsTime() {
        return !output.isStock() && (plan.test().isEndless() || plan.control().stayUp());
    }

    /** The title of a further table, as under {@code --report-both}. */
    void printTitle(String title) {
        printf("%s%n%n %s %n", RULE, title);
    }

    void printRow(Bandwidth result, Readings readings) {
        printf(
                isLow(result, output)
                        ? " %-7d    %d           %-7.6f            %-7.6f            %-7.6f"
                        : " %-7d    %-10d       %-7.2f            %-7.2f\t\t   %-7.6f",
                result.messageBytes(),
                result.messages(),
                result.peakBytesPerSecond() / output.unitBytes(),
                result.averageBytesPerSecond() / output.unitBytes(),
                result.messagesPerSecond() / 1e6);
        endRow(readings);
    }

    /** Whether the rate is so low that it needs six decimals. perftest does this only for Gb/s. */
    static boolean isLow(Bandwidth result, Output output) {
        return result.averageBytesPerSecond() / output.unitBytes() < 0.1 && (output.gigabits() || !output.isStock());
    }

    void printRow(Latency result, Readings readings) {
        double unitNs = output.unitNs();
        if (result.isTimed()) {
            printf(
                    " %-7d       %d            %-7.2f        %-7.2f",
                    result.messageBytes(), result.iterations(), result.averageNs() / unitNs, result.perSecond());
        } else {
            Latency.Columns ns = result.columns();
            printf(
                    " %-7d %d          %-7.2f        %-7.2f      %-7.2f  \t       %-7.2f"
                            + "     \t%-7.2f\t\t%-7.2f \t\t%-7.2f",
                    result.messageBytes(),
                    result.iterations(),
                    ns.min() / unitNs,
                    ns.max() / unitNs,
                    ns.typical() / unitNs,
                    ns.average() / unitNs,
                    ns.deviation() / unitNs,
                    ns.p99() / unitNs,
                    ns.p999() / unitNs);
        }
        endRow(readings);
    }

    private void endRow(Readings readings) {
        readings.cpuPercent().ifPresent(percent -> printf("\t    %-3.2f", percent));
        out.println(showsTime() ? "    " + WallClock.textOf(readings.time()) : "");
        readings.counters().forEach((name, change) -> out.println("\t" + name + "=" + change));
        printIf(!readings.counters().isEmpty(), "");
        out.flush();
    }

    void printSamples(Latency result) {
        if (output.shows(Output.Extra.SAMPLES_IN_ORDER)) {
            printSamples(result.inOrder());
        }
        if (output.shows(Output.Extra.SORTED_SAMPLES)) {
            long[] sorted = result.sorted();
            printSamples(output.isStock() ? Arrays.copyOf(sorted, sorted.length - LARGEST_SAMPLES) : sorted);
        }
    }

    void printRule() {
        out.println(RULE);
    }

    static String percentilesOf(Latency result) {
        StringBuilder line = new StringBuilder(" Percentiles at " + result.messageBytes() + " bytes [usec]:");
        result.percentilesNs()
                .forEach((label, ns) -> line.append(String.format(Locale.ROOT, " %s%%=%.2f", label, ns / 1e3)));
        return line + String.format(Locale.ROOT, " max=%.2f", result.maxNs() / 1e3);
    }

    private void printSamples(long[] samplesNs) {
        StringBuilder lines = new StringBuilder("#, " + latencyUnit() + "\n");
        for (int i = 0; i < samplesNs.length; i++) {
            BigDecimal sample = BigDecimal.valueOf(Math.round(1e3 * samplesNs[i] / output.unitNs()), 3);
            lines.append(i + 1).append(", ").append(sample.toPlainString()).append('\n');
        }
        out.print(lines);
    }

    private String latencyUnit() {
        return output.cyclesPerUs() == 0 ? "usec" : "cycles";
    }

    private void printIf(boolean shown, String line) {
        if (shown) {
            out.println(line);
        }
    }

    private void printf(String format, Object... values) {
        out.print(String.format(Locale.ROOT, format, values));
    }
}
