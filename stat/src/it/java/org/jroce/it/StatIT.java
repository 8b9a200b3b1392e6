package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** {@code jroce stat} on running processes. */
class StatIT {
    private static final String WRITE_BW = "write_bw -d wire0 --warm_up 0 --no_live" + Jroce.LONG_TIMEOUTS;

    @RegisterExtension
    final Lan lan = new Lan();

    @TempDir
    Path directory;

    private RuntimeFolder folder;

    @BeforeEach
    void chooseFolder() {
        folder = new RuntimeFolder(directory.resolve("run"));
    }

    @Test
    void itShowsWhichQueuePairIsCongested() {
        // With timers this slow, neither the rate nor alpha moves back when the machine stalls.
        String run = WRITE_BW + "-D 600 -q 2 -s 4K -t 4 --rate_limit 40Mbps --udp_sport 50000-50001"
                + " --dcqcn initial_alpha=1/4,alpha_period=3600s,rate_timer=3600s,byte_counter=0 ";
        lan.addRule("ip saddr " + Lan.CLIENT + " udp sport 50001 ip ecn set ce");
        Program server = folder.jroce(lan.server, run).awaitOutput("listening");
        Program client = folder.jroce(lan.client, run + Lan.SERVER);
        folder.awaitCount(client, "rp_rate_decreases");

        List<JsonNode> looks =
                stat("--json --watch 0.05 -n 3").lines().map(JsonOutput::of).toList();
        assertThat(looks)
                .hasSize(3)
                .allSatisfy(look -> assertThat(look.get("nics"))
                        .extracting(nic -> nic.get("pid").asLong())
                        .containsExactlyInAnyOrder(client.pid(), server.pid()));

        JsonNode nics = JsonOutput.of(stat("--json --pid " + client.pid())).get("nics");
        assertThat(nics).hasSize(1);
        assertThat(nics.at("/0/device").asText()).isEqualTo("wire0");
        assertThat(nics.at("/0/counters/rp_cnp_handled").asLong()).isPositive();
        assertThat(nics.at("/0/qps"))
                .satisfiesExactlyInAnyOrder(StatIT::assertUntouched, StatIT::assertCongested)
                .allSatisfy(qp -> assertThat(qp.get("peer").asText()).isEqualTo(Lan.SERVER));

        List<String> texts =
                List.of(stat("-d wire0 -w 0.05 -n 2 --pid " + client.pid()).split("\n\n"));
        String qp = "0x\\p{XDigit}{6} +RC +RTS +" + Lan.SERVER + " 0x\\p{XDigit}{6} +";
        String rate = "[\\d.]+ [kMG]?b/s +";
        assertThat(texts).hasSize(2).allMatch(text -> text.startsWith("wire0, process " + client.pid() + ", up "));
        assertThat(texts.get(0))
                .containsPattern("(?m)^  tx_packets +\\d+$")
                .containsPattern("(?m)" + qp + "- +no limit +0\\.2500 +\\d+ +0$")
                .containsPattern("(?m)" + qp + "- +" + rate + "[01]\\.\\d{4} +\\d+ +[1-9]\\d*$");
        assertThat(texts.get(1))
                .containsPattern("(?m)^  tx_packets +\\d+ +\\d+/s$")
                .containsPattern(qp + rate + "no limit");
    }

    private static void assertUntouched(JsonNode qp) {
        assertThat(qp.at("/counters/rp_cnp_handled").asLong()).isZero();
        assertThat(qp.get("rate_limit_bps").isNull()).isTrue();
        assertThat(qp.get("alpha").asDouble()).isEqualTo(0.25);
    }

    private static void assertCongested(JsonNode qp) {
        assertThat(qp.at("/counters/rp_cnp_handled").asLong()).isPositive();
        assertThat(qp.get("rate_limit_bps").asDouble()).isPositive();
        assertThat(qp.get("alpha").asDouble()).isGreaterThan(0.25).isLessThanOrEqualTo(1);
    }

    @Test
    void onlyTheOwnerMayLook() throws IOException {
        Path launcher = Nobody.install(directory);
        folder.jroce(lan.server, WRITE_BW).awaitOutput("listening");

        assertThat(modeOf(folder.path())).isEqualTo("rwx------");
        assertThat(sockets()).extracting(StatIT::modeOf).containsExactly("rw-------");
        assertThat(Failure.of(lan.server.start(folder.environment(), Nobody.SWITCH_USER, launcher, "stat"), 1))
                .contains(folder.path() + " must be a folder of your own");
    }

    @Test
    void aFolderThatOthersMayEnterIsNotUsedAndTheNicRunsWithoutIt() throws IOException {
        Files.createDirectory(folder.path());
        Files.setPosixFilePermissions(folder.path(), PosixFilePermissions.fromString("rwxrwxrwx"));

        folder.jroce(lan.server, WRITE_BW).awaitOutput("listening").awaitError("warning: .*mode 700");

        assertThat(sockets()).isEmpty();
    }

    @Test
    void noSocketOutlastsItsProcess() throws IOException {
        Program interrupted = folder.jroce(lan.server, WRITE_BW);
        Program killed = folder.jroce(lan.client, WRITE_BW);
        interrupted.awaitOutput("listening").signal("INT").await();
        killed.awaitOutput("listening").signal("KILL").await();
        assertThat(sockets()).singleElement().asString().contains("/" + killed.pid() + "-");

        assertThat(Failure.of(folder.jroce(lan.client, "stat"), 1)).contains("no NIC answers in " + folder.path());

        assertThat(sockets()).isEmpty();
    }

    private String stat(String flags) {
        ProgramResult result = folder.jroce(lan.middle, "stat " + flags).await().succeeded();
        assertThat(result.err()).isEmpty();
        return result.out();
    }

    private List<Path> sockets() throws IOException {
        try (Stream<Path> files = Files.list(folder.path())) {
            return files.toList();
        }
    }

    private static String modeOf(Path file) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
    }
}
