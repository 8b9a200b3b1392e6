package org.jroce.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * A server under {@code --stay_up}. Its timeout is so long that a test fails if the server waits for a silent client
 * before it serves the next.
 */
class StayUpIT {
    private static final String RUN = "-s 1000 -n 1000 --write_with_imm" + Jroce.LONG_TIMEOUTS + "--peer-timeout 600 ";
    private static final String CLIENT = RUN + "--verify ";
    private static final long RUN_BYTES = 1000 * 1000;
    private static final String WHOLE_TABLE =
            "(?s).*\\n Client %d \\(198.18.0.1\\):\\n-+\\n +RDMA_Write_imm BW Test\\n[^(]*"
                    + "Time\\n 1000 +1000 [^\\n]*Z\\n-+\\n Counted at this responder: 1000 messages.*";

    @RegisterExtension
    final Lan lan = new Lan();

    @TempDir
    Path directory;

    @Test
    void itServesClientsAtOnceWhateverTheOthersDoAndRefusesThoseBeyondItsLimits() throws IOException {
        Program server = startServer("--max_clients 3 --max_memory 24M");
        Program stopped = startSlowClient("").stop();
        try (Socket silent = connect();
                Socket browser = connect();
                Socket stalled = announceVersion()) {
            browser.getOutputStream().write("GET / HTTP/1.1\r\nHost: \033[2J\r\n\r\n".getBytes(ISO_8859_1));
            server.awaitOutput("ignored a stray connection from " + Lan.CLIENT);
            try (Socket impostor = announceVersion()) {
                assertThat(Failure.of(lan.startClient(CLIENT), 1))
                        .contains("refused the test: the server has 3 clients");
                impostor.getOutputStream().write("?".repeat(200).getBytes(ISO_8859_1));
                server.awaitOutput("garbled");
            }
            try (Socket greedy = announceVersion()) {
                greedy.getOutputStream()
                        .write(ByteBuffer.allocate(10)
                                .putInt(1 << 24)
                                .putInt(64)
                                .put((byte) '5')
                                .array());
                server.awaitOutput("21 MiB of the server's memory, other clients have");
            }
            assertThat(Report.of(lan.startClient(CLIENT)).verifiedBytes()).isEqualTo(RUN_BYTES);
            stopped.signal("KILL").await();
            server.awaitOutput("client 1 (198.18.0.1): the client 198.18.0.1 closed the connection");
            assertThat(silent.getInputStream().available()).isZero();
        }
        assertServed(server, "closed the connection", 2);
    }

    /** Without a TCP connection, the server notices a dead client only by a timeout. */
    @Test
    void underRdmaCmTwoClientsShareTheDeviceWithOneThatWasKilled() {
        Program server = startServer("-R");
        startSlowClient("-R").signal("KILL").await();

        List<Program> clients = List.of(lan.startClient(CLIENT + "-R"), lan.startClient(CLIENT + "-R"));

        assertThat(clients)
                .extracting(client -> Report.of(client).verifiedBytes())
                .containsOnly(RUN_BYTES);
        assertServed(server, "interrupted", 2, 3);
    }

    private Program startServer(String flags) {
        return lan.startServer(RUN + "--stay_up " + flags, "--out_json_file", directory.resolve("run.json"));
    }

    /** Returns in the middle of its run. */
    private Program startSlowClient(String flags) {
        Program client = lan.startClient(CLIENT + "--rate_limit 20 --rate_units p " + flags)
                .awaitOutput("#bytes");
        lan.bridge.awaitPassed(Lan.CLIENT_PORT, lan.bridge.passed(Lan.CLIENT_PORT) + 10);
        return client;
    }

    private void assertServed(Program server, String errorOfFirst, int... others) {
        IntStream.of(others).forEach(number -> server.awaitOutput(" Client " + number));
        ProgramResult result = server.signal("INT").await();

        assertThat(result.err()).endsWith("jroce: interrupted\n").doesNotContain("Exception", "\033");
        assertThat(JsonOutput.of(directory.resolve("run.json")).get("error").asText())
                .contains(errorOfFirst);
        for (int number : others) {
            assertThat(result.out()).matches(WHOLE_TABLE.formatted(number));
            JsonNode report = JsonOutput.of(directory.resolve("run." + number + ".json"));
            assertThat(report.get("error").isNull()).as("%s", report).isTrue();
            assertThat(report.at("/verified/bytes").asLong()).isEqualTo(RUN_BYTES);
            assertThat(report.at("/counters/rx_write_requests").asLong())
                    .as("this client's WRITEs alone")
                    .isEqualTo(1000);
        }
    }

    /** Returns once the server has answered, and so has given this client a place. */
    private Socket announceVersion() throws IOException {
        Socket socket = connect();
        byte[] version = Arrays.copyOf("6.06".getBytes(ISO_8859_1), 16);
        socket.getOutputStream().write(version);
        assertThat(socket.getInputStream().readNBytes(version.length)).startsWith((byte) '6');
        return socket;
    }

    private Socket connect() {
        return lan.client.call(() -> new Socket(Lan.SERVER, 18_515));
    }
}
