package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.agrona.CloseHelper;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Debian's programs on jroce at both ends: under two runs on a cable, and under one. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RunWireIT {
    private final Lan lan = new Lan();
    private RunningService client;
    private RunningService server;

    @BeforeAll
    void open() {
        Needs.programs("ibv_devinfo", "ib_write_bw", "rping");
        lan.beforeEach(null);
        client = new RunningService(lan.client, "-d", "wire0");
        server = new RunningService(lan.server, "-d", "wire0");
    }

    @AfterEach
    void endPrograms() {
        client.endPrograms();
        server.endPrograms();
        lan.bridge.reset();
    }

    @AfterAll
    void close() {
        CloseHelper.closeAll(client, server, () -> lan.afterEach(null));
    }

    @ParameterizedTest
    @MethodSource("org.jroce.it.Unmodified#all")
    void betweenTwoHosts(Unmodified program) {
        exchange(program, client);
        assertThat(lan.bridge.passed(Lan.CLIENT_PORT)).isGreaterThanOrEqualTo(10);
    }

    @ParameterizedTest
    @MethodSource("org.jroce.it.Unmodified#all")
    void betweenTwoProcessesOfOneRun(Unmodified program) {
        exchange(program, server);
        assertThat(lan.bridge.passed(Lan.SERVER_PORT)).isZero();
    }

    @Test
    void theDeviceHasTheInterfacesAddressAndMtu() {
        assertThat(client.start("ibv_devinfo", "-v").await().succeeded().out())
                .contains("hca_id:\tjroce0", "PORT_ACTIVE", "Ethernet", "::ffff:" + Lan.CLIENT + ", RoCE v2")
                .containsPattern("active_mtu:\\s+4096");
    }

    @Test
    void aCaptureShowsThePlantedFaultAndIsWholeWhenRunReturns(@TempDir Path folder) {
        Path file = folder.resolve("run.pcap");
        int port = Stock.freshPort();
        Program serving = server.server("ib_write_bw -d jroce0 -F -n 10 -u 18 -p " + port, port);
        ProgramResult result = lan.client.run(
                Jroce.LAUNCHER,
                "run",
                "-d",
                "wire0",
                "--pcap",
                file,
                Program.words("--fault drop,psn=5 --trace --counters --dcqcn preset=paper --"),
                Program.words("ib_write_bw -d jroce0 -F -n 10 -u 18 -p " + port),
                Lan.SERVER);

        assertThat(result.succeeded().err())
                .contains("sent BTH RC_WRITE_FIRST")
                .containsPattern("\npacket_seq_err: [1-9]");
        assertThat(result.out()).doesNotContain("packet_seq_err");
        serving.await().succeeded();
        Pcap capture = new Pcap(file);
        assertThat(capture.distinct("infiniband.bth.opcode in {6..8}", "infiniband.bth.psn"))
                .hasSize(160);
        capture.assertScapyAgreesWithEveryIcrc();
    }

    @Test
    void aStockClientRunsAgainstJrocesOwnServerWithOffload() {
        int port = Stock.freshPort();
        Program own = lan.startServer("-n 200 -u 18 -p " + port);
        ProgramResult stock = lan.client.run(
                Jroce.LAUNCHER,
                Program.words("run -d wire0 --offload ib_write_bw -d jroce0 -F -n 200 -u 18 -p " + port),
                Lan.SERVER);

        assertThat(new Report(stock.succeeded()).messages()).isEqualTo(200);
        assertThat(Report.of(own).servedBytes()).isEqualTo(200 * 65_536);
    }

    @Test
    void aFrameBetweenTwoProcessesOfOneRunIsCapturedOnce(@TempDir Path folder) {
        Path file = folder.resolve("own.pcap");
        try (RunningService run = new RunningService(lan.client, "--pcap", file)) {
            Unmodified datagrams = new Unmodified("ibv_ud_pingpong -s 1000");
            Program serving = run.server(datagrams.server("jroce0", 7000), 7000);
            datagrams.assertWentWell(run.start(Program.words(datagrams.client("jroce0", 7000, "127.0.0.1"))), serving);
        }
        assertThat(new Pcap(file).count(Pcap.ROCE)).isEqualTo(2 * 20);
    }

    @Test
    void aHostThatDoesNotAnswerIsAnEventWithAReason() {
        ProgramResult result = lan.client.run(Jroce.LAUNCHER, Program.words("run -d wire0 rping -c -a 198.18.0.99"));

        assertThat(result.status()).isNotZero();
        assertThat(result.err()).contains("RDMA_CM_EVENT_ADDR_ERROR", "resolve_addr: ", "198.18.0.99");
    }

    @Test
    void twoRunsMeetOnLo() {
        try (RunningService first = new RunningService(lan.client, "-d", "lo");
                RunningService second = new RunningService(lan.client, "-d", "lo")) {
            Unmodified rping = new Unmodified("rping");
            Program serving = first.server(rping.server("", 7174), 7174);
            rping.assertWentWell(second.start(Program.words(rping.client("", 7174, "127.0.0.1"))), serving);
        }
    }

    private void exchange(Unmodified program, RunningService from) {
        int port = Stock.freshPort();
        Program serving = server.server(program.server("jroce0", port), port);
        program.assertWentWell(from.start(Program.words(program.client("jroce0", port, Lan.SERVER))), serving);
    }
}
