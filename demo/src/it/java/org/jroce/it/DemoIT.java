package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * {@code jroce demo}, with each of the privileges that it may be started with. The demo's phases last fixed times, and
 * its faults are random. So a fault is required only if a phase sent so many packets that one was certain.
 */
class DemoIT {
    private static final String ON_VETH = "AF_PACKET on a veth pair";
    private static final Pattern LOSS_PHASE = Pattern.compile("go back\n.* (\\d+) packets, (\\d+) resent +(\\d+) NAKs");
    private static final Pattern ROW = Pattern.compile(" ms +(on)? +(\\d+) +(?:none|([\\d.]+) Gb/s) +([\\d.]+) Gb/s");

    /** Even at the lower probability, 0.5%, the chance that no fault strikes so many packets is below one in 10^8. */
    private static final int ENOUGH_PACKETS = 4000;

    /** A row of the table that the third phase prints. */
    private record DemoRateRow(boolean isMarking, long cnps, double limitGbps, double measuredGbps) {
        /** A row lasts 50 ms or more, and a packet carries 4096 bytes or less. */
        double leastPackets() {
            return measuredGbps * 1e9 * 0.05 / (8 * 4096);
        }
    }

    @TempDir
    Path directory;

    @Test
    void asRootItLeavesItsHostAloneAndKeepsASampleOfEachPhase() {
        Path file = directory.resolve("demo.pcap");
        ProgramResult result;
        try (Namespace host = Namespace.create("demo")) {
            String linksBefore = host.ip("-brief link");

            result = host.run(Jroce.LAUNCHER, "demo", "--pcap", file);

            assertThat(host.ip("-brief link")).isEqualTo(linksBefore);
        }
        assertShowsEachPhase(result, ON_VETH);
        Pcap pcap = new Pcap(file);
        List<List<String>> psns = pcap.fields("infiniband.bth.opcode <= 11", "infiniband.bth.psn");
        assertThat(psns).isNotEmpty();
        if (Long.parseLong(lossPhase(result).group(3)) > 0) {
            assertThat(Set.copyOf(psns)).as("PSNs, without resends").hasSizeLessThan(psns.size());
        }
        if (rateRows(result).stream().anyMatch(row -> row.cnps() > 0)) {
            assertThat(pcap.count("ip.dsfield.ecn == 3")).as("CE marks").isPositive();
            assertThat(pcap.count(Pcap.CNP)).as("CNPs").isPositive();
        }
    }

    @Test
    void anOrdinaryUserGetsAVethPairInAUserNamespace() {
        Path launcher = Nobody.install(directory);
        Needs.programs("unshare");
        Needs.toSucceed("user namespaces", Nobody.SWITCH_USER, "env", "unshare", "-Urn", "true");

        try (Namespace host = Namespace.create("demo")) {
            assertShowsEachPhase(host.run(Nobody.SWITCH_USER, launcher, "demo"), ON_VETH);
        }
    }

    @Test
    void whereNamespacesAreNotAllowedItUsesMemoryAndSaysSo() {
        Needs.programs("unshare");
        Needs.toSucceed("user namespaces", "unshare", "--user", "--net", "true");

        // A user that its namespace does not map has no capabilities, and may not make another user namespace.
        ProgramResult result = Program.run("unshare", "--user", "--net", Jroce.LAUNCHER, "demo");

        assertShowsEachPhase(result, "the in-memory link, because a private network is not allowed here");
    }

    private static void assertShowsEachPhase(ProgramResult result, String link) {
        assertThat(result.succeeded().err()).isEmpty();
        assertThat(result.out())
                .containsSubsequence(link, "1. A clean link", "2. Each way, 1%", "3. A queue marks", "all intact");
        MatchResult loss = lossPhase(result);
        if (Long.parseLong(loss.group(1)) >= ENOUGH_PACKETS) {
            assertThat(Long.parseLong(loss.group(2)))
                    .as("resends in %s", result)
                    .isPositive();
        }
        List<DemoRateRow> rows = rateRows(result);
        List<DemoRateRow> marking = rows.stream().filter(DemoRateRow::isMarking).toList();
        assertThat(marking).as("rows with marks in %s", result).hasSize(7);
        if (marking.stream().mapToDouble(DemoRateRow::leastPackets).sum() >= ENOUGH_PACKETS) {
            assertThat(rows).as("%s", result).anyMatch(row -> row.cnps() > 0 && Double.isFinite(row.limitGbps()));
        }
        // A CNP at the end of one row may cause its cut in the next. After that, the limit can only rise.
        for (int i = 1; i < rows.size(); i++) {
            DemoRateRow previous = rows.get(i - 1);
            if (previous.cnps() + rows.get(i).cnps() == 0
                    && Double.isFinite(rows.get(i).limitGbps())) {
                assertThat(rows.get(i).limitGbps())
                        .as("row %d of %s", i, result)
                        .isGreaterThan(previous.limitGbps());
            }
        }
    }

    private static MatchResult lossPhase(ProgramResult result) {
        return LOSS_PHASE.matcher(result.out()).results().findFirst().orElseThrow();
    }

    private static List<DemoRateRow> rateRows(ProgramResult result) {
        return ROW.matcher(result.out())
                .results()
                .map(row -> new DemoRateRow(
                        row.group(1) != null,
                        Long.parseLong(row.group(2)),
                        row.group(3) == null ? Double.POSITIVE_INFINITY : Double.parseDouble(row.group(3)),
                        Double.parseDouble(row.group(4))))
                .toList();
    }
}
