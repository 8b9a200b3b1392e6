package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the commands of docs/cluster.md in one shell, on one rail of 64 NICs, and checks what the page claims. */
class ClusterPageIT {
    private static final Path DOCS = Jroce.ROOT.resolve("docs");
    private static final String SETTING = "rate_reduce_monitor_period";

    /** Stands in for the launcher. It keeps four leaves, so that every hop of a ring still crosses the spines. */
    private static final String SMALLER = """
            #!/bin/sh
            if [ "$1" = sim ]; then
              set -- "$@" --set topology.servers=64 --set topology.nics_per_server=1 \\
                --set topology.hosts_per_leaf=16 --set traffic.0.rings=16
            fi
            "$LAUNCHER" "$@"
            status=$?
            echo $status >> "$STATUSES"
            exit $status
            """;

    @TempDir
    static Path folder;

    private static String page;
    private static Path clone;
    private static Path work;
    private static ProgramResult walk;

    @BeforeAll
    static void runThePagesCommands() throws IOException {
        page = Files.readString(DOCS.resolve("cluster.md"));
        clone = folder.resolve("a clone");
        Path inputs = Files.createDirectories(clone.resolve("docs/cluster"));
        for (Path input : list(DOCS.resolve("cluster"))) {
            Files.copy(input, inputs.resolve(input.getFileName()));
        }
        assertThat(Files.writeString(clone.resolve("jroce"), SMALLER).toFile().setExecutable(true))
                .isTrue();
        Path scratch = Files.createDirectory(folder.resolve("scratch"));
        walk = Program.run(
                new RuntimeFolder(folder.resolve("run")).environment(),
                List.of("env", "-C", clone, "TMPDIR=" + scratch, "LAUNCHER=" + Jroce.LAUNCHER),
                "STATUSES=" + folder.resolve("statuses"),
                List.of("bash", "-c", String.join("", blocks("sh")) + "true"));
        work = list(scratch).get(0);
    }

    private static List<Path> list(Path path) throws IOException {
        try (Stream<Path> files = Files.list(path)) {
            return files.toList();
        }
    }

    private static List<String> blocks(String language) {
        return Pattern.compile("(?ms)^```" + language + "\n(.*?)^```$")
                .matcher(page)
                .results()
                .map(block -> block.group(1))
                .toList();
    }

    /** The bus bandwidth in the row of a table that starts with this case or value. */
    private static double busbw(String row) {
        Matcher found = Pattern.compile("(?m)^  " + row + " .* ([\\d.]+) GB/s").matcher(walk.out());
        assertThat(found.find()).as("the row %s in %s", row, walk).isTrue();
        return Double.parseDouble(found.group(1));
    }

    private static List<String> settings(String file) throws IOException {
        return Files.readAllLines(work.resolve(file)).stream()
                .filter(line -> !line.startsWith("#"))
                .toList();
    }

    @Test
    void everyCommandSucceedsExceptTheReview() throws IOException {
        assertThat(Files.readAllLines(folder.resolve("statuses")))
                .as("%s", walk)
                .containsExactly("0", "1", "0", "0", "0");
    }

    @Test
    void nothingIsLeftInTheClone() throws IOException {
        assertThat(list(clone)).hasSize(2);
        assertThat(list(clone.resolve("docs/cluster"))).hasSameSizeAs(list(DOCS.resolve("cluster")));
    }

    @Test
    void thePageShowsTheJobFile() throws IOException {
        assertThat(blocks("yaml")).containsExactly(Files.readString(DOCS.resolve("cluster/job.yaml")));
    }

    @Test
    void theReviewFindsTheDscpsThatOnlyTheNicKeepsLossless() {
        assertThat(List.of(page, walk.out()))
                .allSatisfy(text -> assertThat(text).contains("DSCPs 24-25, 27-31 is lossless at the NIC"));
    }

    @Test
    void moreQpsBeatEcmpAndSprayingBeatsBoth() {
        assertThat(busbw("more-qps")).isGreaterThan(1.2 * busbw("ecmp"));
        assertThat(busbw("spraying")).isGreaterThan(2 * busbw("more-qps")).isLessThan(50);
    }

    @Test
    void aLinkOfASpineHoldsEcmpUp() {
        assertThat(walk.out().lines().filter(line -> line.contains("GB/s  rank ")))
                .first()
                .asString()
                .contains("spine");
    }

    @Test
    void fewerCutsRaiseTheBusBandwidth() {
        assertThat(busbw("4")).isEqualTo(busbw("more-qps"));
        assertThat(busbw("50")).isGreaterThan(1.4 * busbw("4"));
    }

    @Test
    void theExportHasTheNewValue() {
        assertThat(work.resolve("better/nic.sh"))
                .content()
                .contains("echo 50 > \"/sys/class/net/$IF/ecn/roce_rp/" + SETTING + "\"");
    }

    @Test
    void importingTheExportChangesOnlyThatSetting() throws IOException {
        String changed = "  dcqcn: {preset: connectx, " + SETTING + ": 50}";
        assertThat(settings("better.yaml"))
                .contains(changed)
                .isEqualTo(settings("site.yaml").stream()
                        .map(line -> line.startsWith("  dcqcn:") ? changed : line)
                        .toList());
        assertThat(List.of(page, walk.out()))
                .allSatisfy(text -> assertThat(text).contains("> " + changed));
    }
}
