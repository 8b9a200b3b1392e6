package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A failed write to standard output ends any command, with status 1 and one line that says why. */
class StandardOutputIT {
    private static final String FULL = "No space left on device";
    private static final String BROKEN = "Broken pipe";

    /** Far more work than any test waits for. */
    private static final String ENDLESS_SIM = "sim victim --set duration=1000s";

    @TempDir
    Path folder;

    /** Runs shell text in the test's folder. The shell function jroce calls the launcher. */
    private List<Object> shell(String text) {
        return List.of(
                new RuntimeFolder(folder.resolve("run")).environment(),
                List.of("env", "-C", folder, "bash", "-o", "pipefail", "-c"),
                "jroce() { \"$0\" \"$@\"; }; " + text,
                Jroce.LAUNCHER);
    }

    private static void assertEndedBy(String reason, ProgramResult result) {
        assertThat(result.status()).as("the status of %s", result).isOne();
        assertThat(result.err().replaceAll("(?m)^jroce: (listening|switching) .*\n", ""))
                .isEqualTo("jroce: cannot write to standard output: " + reason + "\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--version", "write_bw --help", "learn loss", "stat -w 0.01", "check --list", ENDLESS_SIM})
    void aFullDeviceEndsIt(String command) {
        assertEndedBy(FULL, Program.run(shell("jroce " + command + " >/dev/full")));
    }

    @ParameterizedTest
    @CsvSource({"stat -w 0.01 --json,head -n 1", ENDLESS_SIM + ",true"})
    void aReaderThatLeavesEndsIt(String command, String reader) {
        assertEndedBy(BROKEN, Program.run(shell("jroce " + command + " | " + reader)));
    }

    @Test
    void aReaderThatLeavesAfterTheLastWriteIsNoFailure() {
        assertThat(Program.run(shell("jroce --version | head -n 1")).succeeded().err())
                .isEmpty();
    }

    @Test
    void aLessonDoesNotWaitForAKeyAfterItsPromptHasFailed() {
        assertEndedBy(FULL, Program.run(shell("JROCE_JAVA_OPTS=-Djroce.terminal=true jroce learn loss >/dev/full")));
    }

    @Test
    void inspectStopsReadingAnEndlessCapture() {
        String endless = "cat loss.pcap; while tail -c +25 loss.pcap; do :; done";
        assertEndedBy(
                BROKEN,
                Program.run(
                        shell("jroce learn loss --pcap loss.pcap; jroce inspect --list --report page.html - < <(exec"
                                + " 2>&-; " + endless + ") | head -n 1")));
    }

    @Test
    void theSwitchEndsAlthoughItPrintsOnlyAtItsEnd() {
        try (Namespace middle = Namespace.create("switch")) {
            middle.cable("wire0", middle, "wire1", 1500);
            middle.cable("wire2", middle, "wire3", 1500);
            assertEndedBy(BROKEN, middle.run(shell("jroce switch wire0 wire2 --rate 100M | true")));
        }
    }

    @Test
    void anEndlessTestEndsAtItsNextRow() {
        String line = "write_bw -d lo --warm_up 0 --no_live --run_infinitely -D 1" + Jroce.LONG_TIMEOUTS;
        assertClientEndsWhenItsReaderLeaves(line, line + "127.0.0.1", "BW average");
    }

    @Test
    void anEndlessPingEnds() {
        assertClientEndsWhenItsReaderLeaves("rping -d lo -s", "rping -d lo -c -v -a 127.0.0.1", "ping data");
    }

    private void assertClientEndsWhenItsReaderLeaves(String server, String client, String lastRead) {
        try (Namespace host = Namespace.create("output")) {
            Jroce.start(host, server).awaitOutput("listening");
            assertEndedBy(BROKEN, host.run(shell("jroce " + client + " | grep -q '" + lastRead + "'")));
        }
    }

    @Test
    void aServerThatStaysUpEndsToo() {
        String flags = "write_bw -d lo --warm_up 0 --no_live -n 10 --output bandwidth" + Jroce.LONG_TIMEOUTS;
        try (Namespace host = Namespace.create("output")) {
            Program server = host.start(shell("jroce " + flags + "--stay_up --out_json >/dev/full"))
                    .awaitOutput("listening");
            Jroce.start(host, flags + "127.0.0.1").await();

            assertEndedBy(FULL, server.await());
            assertThat(JsonOutput.of(folder.resolve("perftest_out.json")).has("settings"))
                    .isTrue();
        }
    }
}
