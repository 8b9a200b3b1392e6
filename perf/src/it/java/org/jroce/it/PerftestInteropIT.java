package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.jroce.it.StockPair.Role;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code jroce write_bw} against an unmodified {@code ib_write_bw} on Soft-RoCE, packet by packet and with loss. */
@ExtendWith(SoftRoce.Shared.class)
class PerftestInteropIT {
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
        String commandLine() {
            return "write_bw -s %d -n %d -q %d -u %d"
                    .formatted(messageBytes, iterations(), queuePairs, queuePairs > 1 ? 18 : 16);
        }
    }

    /** Every pair of values from two different columns occurs in some run. */
    static List<Run> runs() {
        return List.of(
                new Run(1500, 1, 1, false),
                new Run(1500, 8, 2501, true),
                new Run(1500, 8, 65_536, false),
                new Run(9000, 8, 1, true),
                new Run(9000, 1, 2501, false),
                new Run(9000, 1, 65_536, true));
    }

    @ParameterizedTest
    @MethodSource("runs")
    void jroceWritesToAStockServer(Run run, SoftRoce guest) {
        prepare(guest, run);
        try (StockPair pair = StockPair.start(guest, Role.CLIENT, run.commandLine())) {
            Report jroce = Report.of(pair.jroce());

            assertCompleted(run, guest, jroce, Report.of(pair.stock()));
            long resends = jroce.counter("retransmitted_packets");
            assertThat(jroce.counter("tx_request_packets") - resends).isEqualTo(run.packets());
            assertThat(resends).isGreaterThanOrEqualTo(guest.bridge.dropped(Bridge.Port.PORT1));
        }
    }

    @ParameterizedTest
    @MethodSource("runs")
    void aStockClientWritesToJroce(Run run, SoftRoce guest) {
        prepare(guest, run);
        try (StockPair pair = StockPair.start(guest, Role.SERVER, run.commandLine())) {
            Report stock = Report.of(pair.stock());
            Report jroce = Report.of(pair.jroce());

            assertCompleted(run, guest, jroce, stock);
            assertThat(jroce.counter("rx_write_requests")).isEqualTo(run.messages());
            assertThat(jroce.counter("rx_packets")).isGreaterThanOrEqualTo(run.packets());
            assertThat(jroce.servedBytes()).isEqualTo(run.messages() * run.messageBytes());
        }
    }

    @Test
    void verifyingAgainstPerftestIsRefused(SoftRoce guest) {
        try (StockPair pair = StockPair.start(guest, Role.CLIENT, "write_bw --verify", "write_bw")) {
            assertThat(Failure.of(pair.jroce(), 1)).contains("--verify needs jroce at both ends");
            assertThat(pair.stock().await().status()).isNotZero();
        }
    }

    private static void prepare(SoftRoce guest, Run run) {
        guest.setMtu(run.linkMtuBytes());
        if (run.lossy()) {
            guest.bridge.loseOnePercent();
        }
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
