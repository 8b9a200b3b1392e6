package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The life of a network, as whichever user runs the tests. */
class NetIT {
    private static final String PING_PONG = "ibv_rc_pingpong -g 0 -n 50";
    private static final int PING_PONG_PORT = 18_515;

    @TempDir
    Path folder;

    private RunningNet net;

    @BeforeEach
    void prepare() {
        Needs.programs("ibv_rc_pingpong", "ip");
        net = new RunningNet(folder, Jroce.LAUNCHER, List.of());
    }

    @AfterEach
    void takeDown() {
        CloseHelper.close(net);
    }

    @Test
    void eachHostIsAMachineOfItsOwnAndRunsProgramsAsTheyWereGiven() {
        net.up("--hosts 3");

        assertThat(net.output("198.18.0.3", "uname -n; ls /sys/class/net; ip -4 route; getent hosts h0; pwd"))
                .matches("h2\nlo\nwire0\n198.18.0.0/24 dev wire0 .* src 198.18.0.3 *\n198.18.0.1 +h0\n"
                        + Pattern.quote(folder + "\n"));
        String bootId = "cat /proc/sys/kernel/random/boot_id";
        assertThat(net.output("h0", bootId)).isNotEqualTo(net.output("h1", bootId));
        ProgramResult result = net.exec("h1", "sh", "-c", "printf '%s|' \"$@\"; exit 42", "sh", "a b", "", "$x")
                .await();
        assertThat(List.of(result.out(), result.status())).containsExactly("a b||$x|", 42);
        assertThat(net.exec("h0", Jroce.LAUNCHER, "net", "exec", "h1", "uname -n")
                        .await()
                        .out())
                .isEqualTo("h1\n");
        assertThat(net.exec("h0", "env", "JROCE_JAVA_OPTS=-no-such-flag", Jroce.LAUNCHER, "net", "exec", "h1", "true")
                        .await()
                        .status())
                .as("it starts no JVM")
                .isZero();
        assertThat(net.exec("h1", "no-such-program").await().status()).isEqualTo(127);
        assertThat(Failure.of(net.exec("h3", "true"), 2)).contains("no host 'h3'", "h0 to h2");
        assertThat(Failure.of(net.net("up"), 1)).contains("is up already");
    }

    @Test
    void aFailureIsExplainedOnTheProgramsOwnStandardError() {
        net.up("");
        try (Program server = net.server("h1", PING_PONG_PORT, "ibv_rc_pingpong")) {
            net.exec("h0", "ibv_rc_pingpong", "h1").await();

            assertThat(server.await().err()).contains("RoCE has no LIDs");
        }
    }

    @Test
    void statusAndCapturesShowTheTrafficAndTheFaults() throws IOException {
        net.up("--fault drop,port=h1,psn=7 --pcap all.pcap -m 1024");
        Path live = folder.resolve("live.pcap");
        try (Program capture = new Program(
                "env",
                "JROCE_RUNTIME_DIR=" + net.runtime,
                "sh",
                "-c",
                "exec \"$0\" net capture >\"$1\"",
                Jroce.LAUNCHER,
                live)) {
            capture.awaitWhileAlive("a header", () -> live.toFile().length() > 0);
            pingPong(net);
            capture.awaitWhileAlive("the frames", () -> live.toFile().length() > 2 * 50 * 4096);

            JsonNode status = net.status();
            assertThat(status.at("/hosts/1/address").asText()).isEqualTo("198.18.0.2");
            assertThat(status.at("/hosts/1/counters/rx_send_requests").asInt()).isEqualTo(50);
            assertThat(status.at("/hosts/0/counters/retransmitted_packets").asInt())
                    .isPositive();
            assertThat(status.at("/switch/faults").elements().next().asInt()).isOne();
            assertThat(net.net("status").await().succeeded().out())
                    .containsPattern("h1 +198.18.0.2 +up")
                    .contains("switch>h1");
            net.close();
            capture.await().succeeded();
        }
        for (Path file : List.of(live, folder.resolve("all.pcap"))) {
            assertThat(Program.run(Jroce.LAUNCHER, "inspect", file).out())
                    .contains("RC 50 send")
                    .containsPattern("RoCE packets (\\d+),.* ICRCs: \\1 ok\\.");
        }
    }

    @Test
    void aStockProgramRunsOverTheExtensionAtTheLargestPathMtu() {
        net.up("--hosts 2 --cc hpcc --recovery selective");
        pingPong(net);
        assertThat(net.status().at("/hosts/0/counters/ext_agreed").asLong()).isOne();
    }

    @Test
    void anIncastIsMarkedAndPausedAndLosesNothing() {
        Needs.programs("ib_write_bw");
        // The floor keeps DCQCN from slowing the senders, which it may otherwise do before any pause is needed.
        net.up("--hosts 3 --rate 100M --pfc 0 --window 0 --set queues.all.ecn=10KB --set queues.all.xoff=20KB"
                + " --dcqcn min_rate=100Mbps");
        List<Program> programs = new ArrayList<>();
        for (int port : List.of(7001, 7002)) {
            programs.add(net.server("h2", port, "ib_write_bw -F -u 20 -n 200 -p " + port));
        }
        for (int host = 0; host < 2; host++) {
            programs.add(net.net("exec h" + host, "exec ib_write_bw -F -u 20 -n 200 h2 -p " + (7001 + host)));
        }
        programs.forEach(program -> program.await().succeeded());

        JsonNode status = net.status();
        assertThat(Stream.of("/switch/marks", "/switch/pause_frames", "/hosts/2/counters/np_cnp_sent"))
                .allMatch(key -> status.at(key).asLong() > 0);
        assertThat(status.at("/switch/drops").asLong()).isZero();
    }

    @Test
    void jrocesOwnCommandsRunOnAHostBesideItsDevice() {
        Needs.programs("ib_send_bw");
        net.up("");
        try (Program server = net.server("h1", PING_PONG_PORT, "ib_send_bw -F -u 20 -n 20")) {
            ProgramResult client = net.exec(
                            "h0", Jroce.LAUNCHER, Program.words("send_bw --warm_up=0 -n 20 h1" + Jroce.LONG_TIMEOUTS))
                    .await();

            assertThat(client.succeeded().err()).doesNotContain("warning");
            server.await().succeeded();
        }
        assertThat(net.counter("h1", "rx_send_requests")).isEqualTo(20);
    }

    @Test
    void networksWithOtherNamesDoNotMeet() {
        net.up("--hosts 1");
        try {
            net.up("--name other --hosts 2");

            assertThat(net.net("exec --name other h1 -- uname -n").await().out())
                    .isEqualTo("h1\n");
            assertThat(net.exec("h1", "true").await().status()).isEqualTo(2);
        } finally {
            net.net("down --name=other").await().succeeded();
        }
        assertThat(net.output("h0", "uname -n")).isEqualTo("h0\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"down", "down on a host", "the JVM is killed", "its supervisor is killed"})
    void nothingIsLeftAfter(String end) {
        net.up("");
        ProcessHandle jvm = ProcessHandle.of(net.status().get("pid").asLong()).orElseThrow();
        ProcessHandle supervisor = jvm.parent().orElseThrow();
        try (Program stubborn = net.exec("h1", "sh", "-c", "trap '' TERM; echo ready; exec sleep 1000")
                .awaitOutput("ready")) {
            switch (end) {
                case "down" -> net.close();
                case "down on a host" ->
                    net.exec("h0", Jroce.LAUNCHER, "net", "down").await().succeeded();
                case "the JVM is killed" -> jvm.destroyForcibly();
                default -> supervisor.destroyForcibly();
            }

            assertThat(stubborn.await().status()).isEqualTo(128 + 9);
        }
        Wait.until(
                () -> "an empty " + net.runtime,
                () -> net.runtime.toFile().list().length == 0
                        && Stream.of(jvm, supervisor)
                                .allMatch(each -> each.info().command().isEmpty()));
        assertThat(Failure.of(net.exec("h0", "true"), 1)).contains("is not up");
    }

    @Test
    void theCleanUpOfAKilledNetworkSparesTheNextOfItsName() {
        net.up("");
        ProcessHandle jvm = ProcessHandle.of(net.status().get("pid").asLong()).orElseThrow();
        ProcessHandle supervisor = jvm.parent().orElseThrow();
        try (Program stubborn = net.exec("h1", "sh", "-c", "trap '' TERM; echo ready; exec sleep 1000")
                .awaitOutput("ready")) {
            jvm.destroyForcibly();
            Wait.until(() -> "the JVM's end", () -> !jvm.isAlive());
            net.up("");
            assertThat(stubborn.await().status()).isEqualTo(128 + 9);
        }
        Wait.until(() -> "the clean-up", () -> supervisor.info().command().isEmpty());

        pingPong(net);
    }

    @Test
    void aLargeNetworkLeavesTheMachinesArpTableAlone() {
        net.up("--hosts 17");
        pingPong(net);

        assertThat(net.output("h0", "ip -4 neighbour").lines())
                .hasSize(16)
                .allMatch(line -> line.contains("PERMANENT"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            up --hosts 33                | 2 | --hosts
            up --name ../x               | 2 | a network's name
            up --fault drop,port=h2      | 2 | names a port
            up --set queues.all.ecn=much | 2 | much
            up --pcap /no/such/x         | 1 | /no/such/x
            status                       | 1 | is not up
            exec                         | 2 | usage
            """)
    void aMistakeSaysWhyAndLeavesNothing(String words, int status, String message) {
        assertThat(Failure.of(net.net(words), status)).contains(message);
        assertThat(net.runtime.resolve("default.net")).doesNotExist();
    }

    @Test
    void anOrdinaryUserHasANetworkAndStaysThatUser(@TempDir Path copy) {
        Path launcher = Nobody.install(copy);
        Path home = copy.resolve("home");
        Program.run("install", "-d", "-m700", "-o" + Nobody.ID, home).succeeded();
        try (RunningNet own = new RunningNet(home, launcher, Nobody.SWITCH_USER).up("")) {
            assertThat(own.output("h0", "id -u")).isEqualTo(Nobody.ID + "\n");
            pingPong(own);
            assertThat(own.counter("h1", "rx_send_requests")).isEqualTo(50);
        }
    }

    private static void pingPong(RunningNet on) {
        try (Program server = on.server("h1", PING_PONG_PORT, PING_PONG)) {
            assertThat(on.output("h0", PING_PONG + " h1")).contains("50 iters in");
            server.await().succeeded();
        }
    }
}
