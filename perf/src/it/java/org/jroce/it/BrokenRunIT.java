package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Faults that strike once the handshake is over. */
class BrokenRunIT {
    /** Some tests wait for the retries to run out, which takes two seconds with this ACK timeout. */
    private static final String LONG_RUN = "-D 600 --line-rate 20M" + Jroce.LONG_TIMEOUTS + "-u 16 ";

    private static final int INTERRUPTED = 130;

    @RegisterExtension
    final Lan lan = new Lan();

    private Program server;
    private Program client;

    @Test
    void aFirewallThatDropsRoce() {
        lan.bridge.dropAllRoce(Lan.CLIENT_PORT);
        server = lan.startServer("-s 100 -n 5");

        String message = Failure.of(lan.startClient("-s 100 -n 5"), 1);

        assertThat(message)
                .containsSubsequence(
                        "retry exceeded",
                        "Sent: " + lan.bridge.dropped(Lan.CLIENT_PORT) + " request packets",
                        "Received: 0 ACKs",
                        "while it waited: nothing",
                        "The cause is not known",
                        "firewall on UDP 4791",
                        "Dropped at the server " + Lan.SERVER + ": nothing; no good packets came");
        assertThat(Failure.of(server, 1)).contains("the client " + Lan.CLIENT);
    }

    @Test
    void aServerThatCannotReachItsClientTellsItWhy() {
        lan.server.cable("wire1", lan.middle, "port3", 9000);
        lan.server.ip("address add 198.18.9.2/24 dev wire1");
        server = Jroce.server(lan.server, "-d wire1 -n 5");

        assertThat(Failure.of(lan.startClient("-n 5"), 1)).containsSubsequence("It failed with: ", "wire1");
        assertThat(Failure.of(server, 1)).contains("wire1");
    }

    /** The fault flips a bit after the ICRC has been worked out. */
    @Test
    void bothEndsSayWhatTheServerDropped() {
        server = lan.startServer("-s 100 -n 5");
        String clients = Failure.of(lan.startClient("-s 100 -n 5 --fault corrupt"), 1);

        String drops = lan.bridge.passed(Lan.CLIENT_PORT) + " rx_icrc_encapsulated (a bad ICRC); no good packets came";
        assertThat(clients)
                .contains(
                        "Dropped here during the test: nothing", "Dropped at the server " + Lan.SERVER + ": " + drops);
        assertThat(Failure.of(server, 1))
                .contains(
                        "the client " + Lan.CLIENT + " gave up",
                        "Dropped here during the test: " + drops,
                        "Dropped at the client " + Lan.CLIENT + ": nothing");
    }

    @ParameterizedTest
    @ValueSource(strings = {"write_bw --warm_up 0 -R", "rping -s"})
    void aWaitingServerSaysThatConnectionRequestsComeDamaged(String command) {
        server = Jroce.start(lan.server, command + " -d wire0").awaitOutput("listening");
        client = Jroce.start(lan.client, "rping -c -d wire0 --fault corrupt -a " + Lan.SERVER);
        server.awaitError("dropped while waiting for a client: \\d+ rx_icrc_encapsulated");
    }

    @Test
    void aSwitchThatCannotCarryThePathMtu() {
        lan.middle.ip("link set " + Lan.SERVER_PORT.device() + " mtu 1500");
        server = lan.startServer("");

        assertThat(Failure.of(lan.startClient(""), 1)).contains("retry exceeded", "cannot carry a path MTU of 4096");
        assertThat(Failure.of(server, 1)).contains("the client " + Lan.CLIENT);
    }

    @Test
    void theServerDies() {
        startLongRun("");

        server.signal("KILL");

        assertThat(Failure.of(client, 1)).contains("the server " + Lan.SERVER, "in mid-run");
    }

    @Test
    void theClientDies() {
        startLongRun("");

        client.signal("KILL");

        assertThat(Failure.of(server, 1)).contains("the client " + Lan.CLIENT + " closed the connection");
    }

    @Test
    void theClientFreezes() {
        startLongRun("--peer-timeout 4");

        client.signal("STOP");

        assertThat(Failure.of(server, 1)).contains("no RoCE packet has come", "for 4 s");
    }

    @Test
    void thePathIsCutWithoutAWord() {
        startLongRun("--peer-timeout 4");

        lan.bridge.cut();

        assertThat(Failure.of(client, 1)).contains("retry exceeded", "answered and then fell silent");
        assertThat(Failure.of(server, 1)).contains("the client " + Lan.CLIENT);
    }

    @Test
    void theInterfaceGoesDown() {
        startLongRun("");

        lan.client.ip("link set wire0 down");

        assertThat(Failure.of(client, 1)).contains("tx_link_down_discards", "the interface went down");
    }

    @Test
    void theServersOwnInterfaceGoesDown() {
        startLongRun("--peer-timeout 2");

        lan.server.ip("link set wire0 down");

        assertThat(Failure.of(server, 1)).contains("The interface wire0 went down");
    }

    @Test
    void ctrlCLeavesAWholeCapture(@TempDir Path directory) {
        Path file = directory.resolve("run.pcap");
        startLongRun("", "--counters", "--pcap", file);

        client.signal("INT");

        assertThat(Failure.of(client, INTERRUPTED)).isEqualTo("jroce: interrupted\n");
        long sent = new Report(client.await()).counter("tx_packets");
        assertThat(new Pcap(file).count("infiniband && ip.src == " + Lan.CLIENT))
                .isPositive()
                .isEqualTo(sent);
    }

    @Test
    void ctrlCEndsAWaitingServer(@TempDir Path directory) {
        Path file = directory.resolve("empty.pcap");

        server = lan.startServer("", "--pcap", file).signal("INT");

        assertThat(Failure.of(server, INTERRUPTED)).isEqualTo("jroce: interrupted\n");
        assertThat(new Pcap(file).count("frame")).isZero();
    }

    private void startLongRun(String serverFlags, Object... clientFlags) {
        server = lan.startServer(LONG_RUN + serverFlags);
        client = lan.startClient(LONG_RUN, clientFlags);
        lan.bridge.awaitPassed(Lan.SERVER_PORT, 20);
    }
}
