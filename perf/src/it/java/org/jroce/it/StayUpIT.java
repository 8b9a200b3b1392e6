package org.jroce.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A server under {@code --stay_up}. */
class StayUpIT {
    private static final String RUN = "-s 1000 -n 1000 --verify" + Jroce.LONG_TIMEOUTS;
    private static final long RUN_BYTES = 1000 * 1000;

    @RegisterExtension
    final Lan lan = new Lan();

    @TempDir
    Path directory;

    @Test
    void itServesClientAfterClientWhateverComesBetween() throws IOException {
        // With so long a timeout, the test fails if the server waits for a silent connection before the next client.
        Program server = startServer("--peer-timeout 600");
        runClient();

        connect().close();
        try (Socket silent = connect();
                Socket browser = connect();
                Socket impostor = connect()) {
            browser.getOutputStream().write("GET / HTTP/1.1\r\nHost: \033[2J\r\n\r\n".getBytes(ISO_8859_1));
            server.awaitOutput("ignored a stray connection from " + Lan.CLIENT);
            impostor.getOutputStream().write(Arrays.copyOf("6.06".getBytes(ISO_8859_1), 16));
            impostor.getOutputStream().write("?".repeat(200).getBytes(ISO_8859_1));
            server.awaitOutput("garbled");

            killAClientInMidRun("");
            runClient();
            assertThat(silent.getInputStream().available()).isZero();
        }

        assertServedThree(server, 1, "closed the connection");
    }

    /**
     * Without a TCP connection, the server notices a dead client only by a timeout. Meanwhile two more clients ask to
     * connect, on the same port that the first client's QPs used.
     */
    @Test
    void underRdmaCmTwoClientsWaitBehindOneThatWasKilled() {
        Program server = startServer("-R --peer-timeout 4");

        killAClientInMidRun("-R");
        List<Program> clients = List.of(lan.startClient(RUN + "-R"), lan.startClient(RUN + "-R"));

        assertThat(clients)
                .extracting(client -> Report.of(client).verifiedBytes())
                .containsOnly(RUN_BYTES);
        assertServedThree(server, 0, "no RoCE packet has come");
    }

    private Program startServer(String flags) {
        return lan.startServer(RUN + "--stay_up " + flags, "--out_json_file", directory.resolve("run.json"));
    }

    private void runClient() {
        assertThat(Report.of(lan.startClient(RUN)).verifiedBytes()).isEqualTo(RUN_BYTES);
    }

    private void killAClientInMidRun(String flags) {
        Program client =
                lan.startClient(RUN + "--rate_limit 20 --rate_units p " + flags).awaitOutput("#bytes");
        lan.bridge.awaitPassed(Lan.CLIENT_PORT, lan.bridge.passed(Lan.CLIENT_PORT) + 10);
        client.signal("KILL").await();
    }

    private void assertServedThree(Program server, int killedIndex, String cause) {
        List<Path> files = new ArrayList<>(Stream.of("run.json", "run.2.json", "run.3.json")
                .map(directory::resolve)
                .toList());
        Path last = files.get(2);
        Wait.until(last::toString, () -> last.toFile().length() > 0);
        ProgramResult result = server.signal("INT").await();
        assertThat(result.err()).endsWith("jroce: interrupted\n").doesNotContain("Exception", "\033");

        assertThat(JsonOutput.of(files.remove(killedIndex)).get("error").asText())
                .contains("the client " + Lan.CLIENT, cause);
        for (Path file : files) {
            JsonNode report = JsonOutput.of(file);
            assertThat(report.get("error").isNull()).as("%s", report).isTrue();
            assertThat(report.at("/verified/bytes").asLong()).isEqualTo(RUN_BYTES);
            assertThat(report.at("/counters/rx_write_requests").asLong())
                    .as("this client's WRITEs alone")
                    .isEqualTo(1000);
        }
    }

    private Socket connect() {
        return lan.client.call(() -> new Socket(Lan.SERVER, 18_515));
    }
}
