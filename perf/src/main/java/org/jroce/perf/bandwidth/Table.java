package org.jroce.perf.bandwidth;

import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import org.jroce.perf.control.KeyRecord;
import org.jroce.perf.control.Opening;
import org.jroce.perf.control.Report;
import org.jroce.perf.traffic.Layout;

/** Prints in perftest's layout, column for column, because people's scripts cut it up. */
final class Table {
    private static final String RULE = "-".repeat(87);

    private final PrintWriter out;
    private final boolean gigabits;

    Table(PrintWriter out, boolean gigabits) {
        this.out = out;
        this.gigabits = gigabits;
    }

    /** The bytes per second in one unit of the table. perftest's MB is 2^20 bytes. */
    double unitBytes() {
        return gigabits ? 1e9 / 8 : 1 << 20;
    }

    void printSetUp(String deviceName, Layout layout, Opening opening, boolean client) {
        out.println(RULE);
        out.println("                    RDMA_Write BW Test");
        out.println(" Dual-port       : OFF\t\tDevice         : " + deviceName);
        out.println(" Number of qps   : " + layout.queuePairs() + "\t\tTransport type : IB");
        out.println(" Connection type : RC\t\tUsing SRQ      : OFF");
        if (client) {
            out.println(" TX depth        : " + layout.depth());
        }
        out.println(" CQ Moderation   : 1");
        out.println(" Mtu             : " + opening.pathMtuBytes() + "[B]");
        out.println(" Link type       : Ethernet");
        out.println(" Max inline data : 0[B]");
        out.println(" rdma_cm QPs\t : OFF");
        out.println(" Data ex. method : Ethernet");
        out.println(" Peer            : " + (opening.peerIsJroce() ? "jroce" : "perftest " + opening.peerVersion()));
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

    void printHeading() {
        String unit = gigabits ? "Gb/sec" : "MB/sec";
        out.println(RULE);
        out.println(" #bytes     #iterations    BW peak[" + unit + "]    BW average[" + unit + "]   MsgRate[Mpps]");
        out.flush();
    }

    void printResult(Report report) {
        out.printf(
                Locale.ROOT,
                " %-7d    %-10d       %-7.2f            %-7.2f\t\t   %-7.6f%n",
                report.messageBytes(),
                report.messages(),
                report.peakBytesPerSecond() / unitBytes(),
                report.averageBytesPerSecond() / unitBytes(),
                report.messagesPerSecond() / 1e6);
        out.println(RULE);
        out.flush();
    }

    void printVerified(long messages, int messageBytes) {
        out.println(" Verified " + messages + " messages, " + messages * messageBytes + " bytes: all intact");
        out.flush();
    }

    void printCounters(Map<String, Long> counters) {
        counters.forEach((name, value) -> out.println(name + ": " + value));
        out.flush();
    }
}
