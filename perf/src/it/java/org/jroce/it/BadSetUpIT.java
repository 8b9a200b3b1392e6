package org.jroce.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Faults that stop {@code write_bw} before any data flows. */
class BadSetUpIT {
    private static final int PORT = 18_515;

    @RegisterExtension
    final Lan lan = new Lan();

    @Test
    void withoutThePrivilegeItPrintsACommandThatWorks(@TempDir Path directory) throws IOException {
        List<String> flags = Program.words("write_bw -d wire0 -n 10 --verify" + Jroce.LONG_TIMEOUTS);

        String message = Failure.of(lan.server.start(Nobody.SWITCH_USER, Nobody.install(directory), flags), 1);

        assertThat(message).contains("CAP_NET_RAW", "sudo -E setpriv").doesNotContain("setcap");
        // The user's shell expands the words, and root then runs them, as sudo would.
        String advice = message.substring(message.indexOf("setpriv"));
        ProgramResult words = Program.run(Nobody.SWITCH_USER, "sh", "-c", "printf '%s\\n' " + advice);
        Program server =
                lan.server.start(words.succeeded().out().lines().toList()).awaitOutput("listening");
        assertThat(Files.readString(Path.of("/proc/" + server.pid() + "/status")))
                .contains("Uid:" + ("\t" + Nobody.ID).repeat(4), "CapEff:\t0000000000002000");
        Report.of(lan.startClient("-n 10" + Jroce.LONG_TIMEOUTS));
        assertThat(Report.of(server).verifiedBytes()).isEqualTo(10 * 65_536);
    }

    @Test
    void anUnknownInterface() {
        assertThat(Failure.of(Jroce.writeBw(lan.server, "-d wire7"), 2)).contains("no interface 'wire7'", "wire0");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    link set wire0 down     |         | 1 | wire0 is down
                    link set wire0 mtu 1500 | -m 4096 | 2 | 1500
                    link set wire0 mtu 200  |         | 2 | 200
                    """)
    void anUnfitInterface(String change, String flags, int status, String words) {
        lan.server.ip(change);

        assertThat(Failure.of(Jroce.writeBw(lan.server, "-d wire0 " + Objects.toString(flags, "")), status))
                .contains("wire0", words);
    }

    @Test
    void anInterfaceWithoutACarrier() {
        lan.middle.ip("link set " + Lan.CLIENT_PORT.device() + " down");

        assertThat(Failure.of(lan.startClient(""), 1)).contains("wire0 has no carrier");
    }

    @Test
    void aBusyPort() {
        lan.startServer("");

        assertThat(Failure.of(Jroce.writeBw(lan.server, "-d wire0"), 1)).contains("port " + PORT, "in use", "-p");
    }

    @Test
    void aCaptureFileThatCannotBeWritten(@TempDir Path directory) {
        Path file = directory.resolve("missing/run.pcap");

        assertThat(Failure.of(lan.startClient("", "--pcap", file), 1)).contains(file.toString());
    }

    @ParameterizedTest
    @CsvSource({"198.18.0.2, Start the server first", "198.18.0.99, Check the address", "198.19.0.1, unreachable"})
    void anUnreachableServer(String address, String words) {
        assertThat(Failure.of(Jroce.writeBw(lan.client, "-d wire0 " + address), 1))
                .contains("cannot connect to " + address, words);
    }

    @Test
    void aServerBehindASilentFirewall() {
        lan.client.ip("neighbour add " + Lan.SERVER + " lladdr 02:00:00:00:00:02 dev wire0");
        // The kernel would give up by itself after two minutes, and so hide a missing timeout in jroce.
        lan.client.sysctl("ipv4.tcp_syn_retries=127");
        lan.bridge.cut();

        assertThat(Failure.of(lan.startClient(""), 1)).contains("timed out", "firewall");
    }

    @Test
    void aServerThatNeverAnswers() throws IOException {
        try (ServerSocket listener = listen()) {
            assertThat(Failure.of(lan.startClient("-p " + listener.getLocalPort()), 1))
                    .contains("the server " + Lan.SERVER, "no complete answer for 8 s");
        }
    }

    @Test
    void aClientThatStallsInARecordUnderAShortPeerTimeout() throws IOException {
        Program server = lan.startServer("--peer-timeout 1");
        try (Socket client = connect()) {
            client.getOutputStream().write("6.0".getBytes(ISO_8859_1));

            assertThat(Failure.of(server, 1)).contains("the client " + Lan.CLIENT, "no complete answer for 1 s");
        }
    }

    @Test
    void aServerThatSpeaksAnotherProtocol() throws IOException {
        try (ServerSocket listener = listen()) {
            Program client = lan.startClient("");
            try (Socket server = listener.accept()) {
                server.getOutputStream().write("SSH-2.0-\033[2JOpenSSH\r\n".getBytes(ISO_8859_1));

                assertThat(Failure.of(client, 1)).contains("garbled", "SSH-2.0").doesNotContain("\033");
            }
        }
    }

    @Test
    void aClientWhoseKeysAreGarbled() throws IOException {
        Program server = lan.startServer("");
        try (Socket client = connect()) {
            ByteBuffer records = ByteBuffer.allocate(1024);
            records.put("6.06".getBytes(ISO_8859_1)).position(16); // the version
            records.putInt(4096).putInt(64).put("5\0".getBytes(ISO_8859_1)); // the page, the cache line and the MTU
            records.put("?".repeat(records.remaining()).getBytes(ISO_8859_1));
            client.getOutputStream().write(records.array());

            assertThat(Failure.of(server, 1)).contains("garbled", "????");
        }
    }

    @Test
    void aClientThatHangsUpAtOnce() throws IOException {
        Program server = lan.startServer("");

        connect().close();

        assertThat(Failure.of(server, 1)).contains("the client " + Lan.CLIENT + " closed the connection");
    }

    @Test
    void endsThatDisagreeOnTheirQueuePairs() {
        Program server = lan.startServer("-q 2");

        String[] words = {"the client has -q 3 and the server -q 2", "Give both the same"};
        assertThat(Failure.of(lan.startClient("-q 3"), 1)).contains(words);
        assertThat(Failure.of(server, 1)).contains(words);
    }

    private ServerSocket listen() throws IOException {
        ServerSocket listener = lan.server.call(() -> new ServerSocket(PORT));
        listener.setSoTimeout((int) Wait.TIMEOUT.toMillis());
        return listener;
    }

    private Socket connect() {
        return lan.client.call(() -> new Socket(Lan.SERVER, PORT));
    }
}
