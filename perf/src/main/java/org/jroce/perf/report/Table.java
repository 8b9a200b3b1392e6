package org.jroce.perf.report;

import java.io.PrintWriter;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import org.jroce.perf.control.KeyRecord;
import org.jroce.perf.measure.Bandwidth;
import org.jroce.perf.measure.Latency;
import org.jroce.perf.plan.Extent;
import org.jroce.perf.plan.Metric;
import org.jroce.perf.plan.Output;
import org.jroce.perf.plan.Terms;
import org.jroce.perf.traffic.Layout;

/**
 * Prints in perftest's layout, column for column, because people's scripts cut it up. Our own additions come after the
 * table, and start with a word, so that none is taken for a row.
 */
final class Table {
    private static final String RULE = "-".repeat(87);

    private final PrintWriter out;
    private final Output output;

    Table(PrintWriter out, Output output) {
        this.out = out;
        this.output = output;
    }

    void printSetting(Setting setting) {
        Layout layout = setting.layout();
        Terms terms = layout.terms();
        out.println(RULE);
        out.println("                    " + setting.title());
        out.println(" Dual-port       : OFF\t\tDevice         : " + setting.device());
        out.println(" Number of qps   : " + terms.queuePairs() + "\t\tTransport type : IB");
        out.println(" Connection type : " + terms.transport() + "\t\tUsing SRQ      : " + setting.sharedReceives());
        if (layout.sendDepth() > 0) {
            out.println(" TX depth        : " + layout.sendDepth());
        }
        if (layout.postList() > 1) {
            out.println(" Post List       : " + layout.postList());
        }
        if (layout.receiveDepth() > 0) {
            out.println(" RX depth        : " + layout.receiveDepth());
        }
        if (terms.metric() == Metric.BANDWIDTH) {
            out.println(" CQ Moderation   : " + layout.completionInterval());
        }
        out.println(" Mtu             : " + setting.pathMtuBytes() + "[B]");
        out.println(" Link type       : Ethernet");
        out.println(
                terms.operation().fetchesData()
                        ? " Outstand reads  : " + layout.tuning().outstandingReads()
                        : " Max inline data : " + layout.inlineBytes() + "[B]");
        out.println(" rdma_cm QPs\t : " + setting.cmQps());
        out.println(" Data ex. method : " + setting.exchangeMethod());
        out.println(" Peer            : " + setting.peer());
        out.println(RULE);
    }

    void printAddresses(String side, List<KeyRecord> records) {
        for (KeyRecord record : records) {
            out.printf(
                    " %s address: LID 0000 QPN 0x%04x PSN 0x%04x RKey 0x%06x VAddr 0x%014x%n",
                    side,
                    record.endpoint().queuePairNumber(),
                    record.endpoint().firstPsn(),
                    record.remoteKey(),
                    record.address());
            StringJoiner gid = new StringJoiner(":", " GID: ", "");
            for (byte b : record.gid()) {
                gid.add(String.format(Locale.ROOT, "%02d", b & 0xFF));
            }
            out.println(gid);
        }
    }

    void printHeading(Terms terms) {
        String unit = output.gigabits() ? "Gb/sec" : "MB/sec";
        out.println(RULE);
        if (terms.metric() == Metric.BANDWIDTH) {
            out.println(" #bytes     #iterations    BW peak[" + unit + "]    BW average[" + unit + "]   MsgRate[Mpps]");
        } else if (terms.extent().kind() == Extent.Kind.TIMED) {
            out.println(" #bytes        #iterations       t_avg[usec]    tps average");
        } else {
            out.println(" #bytes #iterations    t_min[usec]    t_max[usec]  t_typical[usec]    t_avg[usec]"
                    + "    t_stdev[usec]   99% percentile[usec]   99.9% percentile[usec] ");
        }
        out.flush();
    }

    void printRow(Bandwidth result) {
        double average = result.averageBytesPerSecond() / output.unitBytes();
        // Two decimals would say next to nothing of a low rate.
        boolean isLow = average < 0.1;
        printf(
                isLow
                        ? " %-7d    %d           %-7.6f            %-7.6f            %-7.6f%n"
                        : " %-7d    %-10d       %-7.2f            %-7.2f\t\t   %-7.6f%n",
                result.messageBytes(),
                result.messages(),
                result.peakBytesPerSecond() / output.unitBytes(),
                average,
                result.messagesPerSecond() / 1e6);
    }

    void printRow(Latency result) {
        if (result.isTimed()) {
            printf(
                    " %-7d       %d            %-7.2f        %-7.2f%n",
                    result.messageBytes(), result.iterations(), result.averageNs() / 1e3, result.perSecond());
            return;
        }
        if (output.shows(Output.Extra.SAMPLES_IN_ORDER)) {
            printSamples(result.inOrder());
        }
        if (output.shows(Output.Extra.SORTED_SAMPLES)) {
            printSamples(result.sorted());
        }
        Latency.Columns ns = result.columns();
        printf(
                " %-7d %d          %-7.2f        %-7.2f      %-7.2f  \t       %-7.2f"
                        + "     \t%-7.2f\t\t%-7.2f \t\t%-7.2f%n",
                result.messageBytes(),
                result.iterations(),
                ns.min() / 1e3,
                ns.max() / 1e3,
                ns.typical() / 1e3,
                ns.average() / 1e3,
                ns.deviation() / 1e3,
                ns.p99() / 1e3,
                ns.p999() / 1e3);
    }

    void printRule() {
        printf("%s%n", RULE);
    }

    static String percentilesOf(Latency result) {
        StringBuilder line = new StringBuilder(" Percentiles at " + result.messageBytes() + " bytes [usec]:");
        result.percentilesNs()
                .forEach((label, ns) -> line.append(String.format(Locale.ROOT, " %s%%=%.2f", label, ns / 1e3)));
        return line + String.format(Locale.ROOT, " max=%.2f", result.maxNs() / 1e3);
    }

    private void printSamples(long[] samplesNs) {
        StringBuilder lines = new StringBuilder("#, usec\n");
        for (int i = 0; i < samplesNs.length; i++) {
            lines.append(i + 1)
                    .append(", ")
                    .append(BigDecimal.valueOf(samplesNs[i], 3).toPlainString())
                    .append('\n');
        }
        out.print(lines);
    }

    private void printf(String format, Object... values) {
        out.print(String.format(Locale.ROOT, format, values));
        out.flush();
    }
}
