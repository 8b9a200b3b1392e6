package org.jroce.cli.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code jroce write_bw} against an unmodified {@code ib_write_bw} on Soft-RoCE. */
@ExtendWith(SoftRoce.Shared.class)
class PerftestInteropIT {
    /** A stock program that a failed test leaves in the guest must not hold the next test's port. */
    private static int nextPort = 20_000;

    record Run(int linkMtuBytes, int queuePairs, int messageBytes, boolean lossy) {
        int pathMtuBytes() {
            return linkMtuBytes == 1500 ? 1024 : 4096;
        }

        int packetsPerMessage() {
            return (messageBytes + pathMtuBytes() - 1) / pathMtuBytes();
        }

        /** Some hundreds of packets, since the guest is slow. perftest takes no fewer than 5 messages per QP. */
        int iterations() {
            return Math.max(5, 600 / packetsPerMessage() / queuePairs);
        }

        long messages() {
            return (long) iterations() * queuePairs;
        }

        long packets() {
            return messages() * packetsPerMessage();
        }

        /** The guest needs the longer ACK timeout with several QPs even against itself. */
        String flags(int port) {
            return "-s %d -n %d -q %d -u %d -p %d"
                    .formatted(messageBytes, iterations(), queuePairs, queuePairs > 1 ? 18 : 16, port);
        }
    }

    static List<Run> runs() {
        List<Run> runs = new ArrayList<>();
        for (int linkMtuBytes : List.of(1500, 9000)) {
            for (int queuePairs : List.of(1, 8)) {
                for (int messageBytes : List.of(1, 2501, 65_536)) {
                    runs.add(new Run(linkMtuBytes, queuePairs, messageBytes, false));
                    runs.add(new Run(linkMtuBytes, queuePairs, messageBytes, true));
                }
            }
        }
        return runs;
    }

    @ParameterizedTest
    @MethodSource("runs")
    void jroceWritesToAStockServer(Run run, SoftRoce guest) {
        prepare(guest, run);
        int port = nextPort++;
        try (Program stock = startStockServer(guest, run.flags(port), port)) {
            Report jroce = Report.of(
                    Jroce.writeBw(guest.host, "-d wire0 --counters " + run.flags(port) + " " + SoftRoce.GUEST));

            assertCompleted(run, guest, jroce, Report.of(stock));
            long resends = jroce.counter("retransmitted_packets");
            assertThat(jroce.counter("tx_request_packets") - resends).isEqualTo(run.packets());
            assertThat(resends).isGreaterThanOrEqualTo(guest.bridge.dropped(Bridge.Port.PORT1));
        }
    }

    @ParameterizedTest
    @MethodSource("runs")
    void aStockClientWritesToJroce(Run run, SoftRoce guest) {
        prepare(guest, run);
        String flags = run.flags(nextPort++);
        Program server = Jroce.server(guest.host, "-d wire0 --counters " + flags);
        try (Program stock = guest.start(stockCommand(flags + " " + SoftRoce.HOST))) {
            Report client = Report.of(stock);
            Report jroce = Report.of(server);

            assertCompleted(run, guest, jroce, client);
            assertThat(jroce.counter("rx_write_requests")).isEqualTo(run.messages());
            assertThat(jroce.counter("rx_packets")).isGreaterThanOrEqualTo(run.packets());
        }
    }

    @Test
    void verifyingAgainstPerftestIsRefused(SoftRoce guest) {
        int port = nextPort++;
        try (Program stock = startStockServer(guest, "-p " + port, port)) {
            Program client = Jroce.writeBw(guest.host, "-d wire0 --verify -p " + port + " " + SoftRoce.GUEST);

            assertThat(Failure.of(client, 1)).contains("--verify needs jroce at both ends");
            assertThat(stock.await().status()).isNotZero();
        }
    }

    private static void prepare(SoftRoce guest, Run run) {
        guest.setMtu(run.linkMtuBytes());
        if (run.lossy()) {
            guest.bridge.loseOnePercent();
        }
    }

    /** Its banner comes before it listens, so ask the guest's kernel. */
    private static Program startStockServer(SoftRoce guest, String flags, int port) {
        String listening = "grep -qs ':%04X 0*:0000 0A' /proc/net/tcp /proc/net/tcp6".formatted(port);
        return guest.start("%s & until %s; do kill -0 $! || exit; sleep 0.2; done; echo listening; wait $!"
                        .formatted(stockCommand(flags), listening))
                .awaitOutput("listening");
    }

    /** {@code -F} only quiets a warning about the emulated processor's clock. */
    private static String stockCommand(String flags) {
        return "timeout " + Wait.PATIENCE.toSeconds() + " ib_write_bw -d rxe0 -F " + flags;
    }

    private static void assertCompleted(Run run, SoftRoce guest, Report jroce, Report stock) {
        for (Report report : List.of(jroce, stock)) {
            assertThat(report.pathMtuBytes()).isEqualTo(run.pathMtuBytes());
            assertThat(report.messageBytes()).isEqualTo(run.messageBytes());
            assertThat(report.messages()).isEqualTo(run.messages());
        }
        assertThat(jroce.counter("rx_icrc_encapsulated")).isZero();
        if (run.lossy()) {
            guest.bridge.assertDroppedBothWays();
        }
    }
}
