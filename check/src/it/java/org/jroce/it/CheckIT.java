package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** {@code check} against a jroce in another namespace. */
class CheckIT {
    /**
     * Any machine keeps up with this rate. The slow rate timer makes a cut last while the sender of CNPs is stalled.
     */
    private static final String PEER_FLAGS = "-d wire0 --warm_up 0 --peer-timeout 120 --line-rate 10M --pfc 0"
            + " --dcqcn cnp_interval=500us,min_rate=200kbps,rate_timer=40ms,cut_from_measured=off";

    @RegisterExtension
    final Lan lan = new Lan();

    @TempDir
    Path folder;

    private Program check(Object... flags) {
        return Jroce.start(
                lan.client,
                "check -d wire0 --json --patience 20 --peer-timeout 100 " + Lan.SERVER,
                "--peer-shell",
                "ip netns exec " + lan.server.name() + " sh -c",
                "--peer-prefix",
                "'" + Jroce.LAUNCHER + "' ",
                "--peer-flags",
                PEER_FLAGS,
                List.of(flags));
    }

    private void assertNothingRunsAtThePeer() {
        assertThat(Program.run("ip", "netns", "pids", lan.server.name())
                        .succeeded()
                        .out())
                .isEmpty();
    }

    @Test
    void jrocePassesItsOwnChecks() throws Exception {
        Path junit = folder.resolve("junit.xml");
        Path page = folder.resolve("page.html");
        Recorder recorder = lan.bridge.record(Lan.CLIENT_PORT, folder.resolve("wire.pcap"));
        JsonNode checks = JsonOutput.of(check(
                                TimedChecks.onlyTheOthers(),
                                "--junit",
                                junit,
                                "--report",
                                page,
                                "--pcaps",
                                folder.resolve("pcaps"))
                        .await()
                        .succeeded()
                        .out())
                .get("checks");

        assertThat(checks)
                .hasSize(47)
                .filteredOn(each -> !each.get("verdict").asText().equals("pass"))
                .map(each ->
                        each.get("name").asText() + " " + each.get("verdict").asText())
                .containsExactly("cnp-interval measured", "cnp-scope measured");
        assertThat(checks.findValue("mean_gap_us").asDouble())
                .as("its cnp_interval is 500 us")
                .isGreaterThan(470);
        assertThat(recorder.finish(lan.client, Lan.SERVER).count("macc"))
                .as("pause frames")
                .isZero();
        assertThat(new Pcap(folder.resolve("pcaps/udp-checksum.pcap")).count("udp.checksum.status == 1"))
                .isOne();
        assertThat(DocumentBuilderFactory.newInstance()
                        .newDocumentBuilder()
                        .parse(junit.toFile())
                        .getElementsByTagName("testcase")
                        .getLength())
                .isEqualTo(47);
        assertThat(Jsoup.parse(page).select("details:has(a[download]):has(figure)"))
                .hasSize(47);
        assertNothingRunsAtThePeer();
    }

    @Test
    void jrocePassesTheChecksThatMeasureTime() {
        TimedChecks.repeatUntil(TimedChecks.ACK_TIMEOUT, "pass", this::check);
        TimedChecks.repeatUntil(TimedChecks.RATE_AFTER_CNP, "measured", this::check);
    }

    @Test
    void thePageMarksThePacketThatFailsACheck() throws IOException {
        String writes = IntStream.range(0, 60)
                .mapToObj(psn -> "> WRITE_ONLY " + psn + " 8B\n")
                .collect(Collectors.joining());
        Path checks = Files.writeString(folder.resolve("own.checks"), """
                peer write responder
                check repeated
                rule A <b>repeated</b> WRITE is acknowledged again.
                > WRITE_ONLY 0 8B AckReq
                < ACK 0
                > WRITE_ONLY 0 8B AckReq
                < ACK 0
                check late-failure
                rule This rule is wrong, so that a packet far down the ladder breaks it.
                """ + writes + "> WRITE_ONLY 61 8B\n< ACK 61\n");
        Path page = folder.resolve("page.html");
        try (Chromium browser = new Chromium()) {
            assertThat(check("--checks", checks, "--report", page).await().status())
                    .isOne();
            Document shown = browser.open(page.toUri()).document();
            assertThat(shown.select("#late-failure .seen.notable .arrow").text())
                    .matches("NAK 60 .* \\(fails the check\\)");
            assertThat(shown.select("#late-failure .omitted")).hasSize(1);
            assertThat(shown.select("#late-failure .note").text()).matches("The ladder shows 31 of the 6. packets.*");
            assertThat(shown.select("#repeated .resent").eachAttr("data-frame")).containsExactly("3");
            assertThat(shown.select("#repeated .seen").eachAttr("data-frame")).containsExactly("4");
            assertThat(shown.select("#repeated summary").text()).contains("<b>repeated</b>");

            assertThat(browser.find("#repeated .ladder").isDisplayed()).isFalse();
            browser.press(Keys.TAB, Keys.TAB, Keys.ENTER);
            assertThat(browser.find("#repeated .ladder").isDisplayed()).isTrue();
            browser.assertReadable("check");
        }
    }

    @Test
    void aPeerWithoutPerftestIsAnError() {
        ProgramResult result = check("--peer-prefix", "no_such_").await();
        assertThat(result.status()).isOne();
        assertThat(result.err()).contains("ended before it was connected", "no_such_write_bw");
        assertThat(JsonOutput.of(result.out()).get("checks")).isEmpty();
    }

    @Test
    void aSilentPeerIsAnErrorAndNoVerdict() {
        lan.addRule("udp dport 4791 drop");
        ProgramResult result = check("--patience", "0.5").await();
        assertThat(result.status()).isOne();
        assertThat(JsonOutput.of(result.out()).get("error").asText()).contains("gone silent");
        assertThat(JsonOutput.of(result.out()).get("checks")).isEmpty();
        assertNothingRunsAtThePeer();
    }

    @Test
    void anInterruptEndsThePeersProgramToo() {
        check().awaitOutput("every-pad-count").signal("INT").await();
        assertNothingRunsAtThePeer();
    }
}
