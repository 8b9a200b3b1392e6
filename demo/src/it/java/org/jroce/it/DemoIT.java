package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code jroce demo}, with each of the privileges that it may find itself with. */
@Alone
class DemoIT {
    private static final String ON_VETH = "AF_PACKET on a veth pair";
    private static final Pattern RATE_LIMIT = Pattern.compile(" ms +(?:on +)?\\d+ +(?:none|([\\d.]+) Gb/s)");

    @TempDir
    Path directory;

    @Test
    void asRootItLeavesItsHostAloneAndKeepsASampleOfEachPhase() {
        Path file = directory.resolve("demo.pcap");
        try (Namespace host = Namespace.create("demo")) {
            String linksBefore = host.ip("-brief link");

            assertTellsTheStory(host.run(Jroce.LAUNCHER, "demo", "--pcap", file), ON_VETH);

            assertThat(host.ip("-brief link")).isEqualTo(linksBefore);
        }
        Pcap pcap = new Pcap(file);
        List<List<String>> psns = pcap.fields("infiniband.bth.opcode <= 11", "infiniband.bth.psn");
        assertThat(Set.copyOf(psns)).as("PSNs, without resends").hasSizeLessThan(psns.size());
        assertThat(pcap.count("ip.dsfield.ecn == 3")).as("CE marks").isPositive();
        assertThat(pcap.count(Pcap.CNP)).as("CNPs").isPositive();
    }

    @Test
    void anOrdinaryUserGetsAVethPairInAUserNamespace() {
        Path launcher = Nobody.install(directory);
        Needs.programs("unshare");
        Needs.toSucceed("user namespaces", Nobody.SWITCH_USER, "env", "unshare", "-Urn", "true");

        try (Namespace host = Namespace.create("demo")) {
            assertTellsTheStory(host.run(Nobody.SWITCH_USER, launcher, "demo"), ON_VETH);
        }
    }

    @Test
    void whereNamespacesAreNotAllowedItUsesMemoryAndSaysSo() {
        Needs.programs("unshare");
        Needs.toSucceed("user namespaces", "unshare", "--user", "--net", "true");

        // A user that its namespace does not map has no capabilities, and may not make another user namespace.
        ProgramResult result = Program.run("unshare", "--user", "--net", Jroce.LAUNCHER, "demo");

        assertTellsTheStory(result, "the in-memory link, because a private network is not allowed here");
    }

    private static void assertTellsTheStory(ProgramResult result, String link) {
        assertThat(result.succeeded().err()).isEmpty();
        assertThat(result.out())
                .containsSubsequence(link, "1. A clean link", "2. Each way, 1%", "3. A queue marks", "all intact")
                .as("resends under loss")
                .containsPattern("go back\n.* [1-9]\\d* resent")
                .as("CNPs under marks")
                .containsPattern("ms +on +[1-9]");
        List<Double> limitsGbps = RATE_LIMIT
                .matcher(result.out())
                .results()
                .map(row -> row.group(1) == null ? Double.POSITIVE_INFINITY : Double.parseDouble(row.group(1)))
                .toList();
        assertThat(limitsGbps)
                .as("rate limits in %s", result)
                .last()
                .satisfies(last -> assertThat(last).isGreaterThan(2 * Collections.min(limitsGbps)));
    }
}
