package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jroce.it.Report.Row;
import org.jroce.it.StockPair.Role;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * All of perftest's tests, and a spread of its flags, against the unmodified programs. A passive stock server checks
 * nothing and prints what its client tells it, so the proof is in what our NIC counted.
 */
@ExtendWith(SoftRoce.Shared.class)
class EightTestsInteropIT {
    /** An ACK timeout of a second, since the guest may stall for longer than the default retries last. */
    private static final String LONG_ACK_TIMEOUT = " -u 18";

    private SoftRoce guest;

    /** A command line for both ends, and what it asks for. */
    record Run(String commandLine) {
        boolean has(String flag) {
            return Program.words(commandLine).contains(flag);
        }

        String value(String flag, String otherwise) {
            List<String> words = Program.words(commandLine);
            return has(flag) ? words.get(words.indexOf(flag) + 1) : otherwise;
        }

        /** Under {@code -a}, UD stops at the path MTU. */
        List<Row> rows() {
            long messages = Long.parseLong(value("-n", "0")) * Long.parseLong(value("-q", "1"));
            long largest = has("UD") ? 4096 : 1 << 23;
            LongStream sizes = has("-a")
                    ? LongStream.iterate(2, size -> size <= largest, size -> 2 * size)
                    : LongStream.of(Long.parseLong(value("-s", is("atomic_") ? "8" : isLatency() ? "2" : "65536")));
            return sizes.mapToObj(size -> new Row(size, messages)).toList();
        }

        /** A passive server prints no latency, and its client tells it only the last size's bandwidth. */
        List<Row> rowsAtServer() {
            List<Row> rows = rows();
            if (isTwoWay() || is("send_")) {
                return rows;
            }
            return isLatency() ? List.of() : rows.subList(rows.size() - 1, rows.size());
        }

        boolean isTwoWay() {
            return has("-b") || is("write_lat") || is("send_lat");
        }

        boolean is(String prefix) {
            return commandLine.startsWith(prefix);
        }

        private boolean isLatency() {
            return commandLine.contains("_lat ");
        }

        String requestCounter() {
            return "rx_" + commandLine.substring(0, commandLine.indexOf('_')) + "_requests";
        }
    }

    @BeforeEach
    void open(SoftRoce shared) {
        guest = shared;
        guest.setMtu(9000);
    }

    static Stream<Arguments> runs() {
        return Stream.of(
                        "write_bw -n 10",
                        "read_bw -n 10",
                        "send_bw -n 10",
                        "atomic_bw -n 100",
                        "write_lat -n 300", // The byte that each end watches wraps at 256.
                        "read_lat -n 20",
                        "send_lat -n 20",
                        "atomic_lat -n 20",
                        "write_bw -n 5 -a",
                        "send_bw -n 10 -a -c UD",
                        "read_bw -n 20 -s 5000 -b -q 2 -o 4 -z",
                        "send_bw -n 20 -s 5000 -b -q 3 -R",
                        "atomic_bw -n 20 -q 2 -A CMP_AND_SWAP -R",
                        "write_lat -n 20 -s 60 -I 64 -R",
                        "read_lat -n 20 -s 5000 -e",
                        "write_bw -n 40 -s 64 -l 4 -Q 4 -I 64 -c UC",
                        "send_lat -n 20 -s 5000 -c UC -z",
                        "send_bw -n 20 -s 1000 -c UD -R",
                        "send_lat -n 20 -c UD -R",
                        "send_bw -n 20 -s 1000 -q 2 --use-srq")
                .flatMap(line -> Stream.of(Role.values()).map(role -> arguments(role, line)));
    }

    @ParameterizedTest
    @MethodSource("runs")
    void everyMessageIsAccountedFor(Role role, String commandLine) {
        assertAccountedFor(role, new Run(commandLine), "", "");
    }

    /** The guest's GID number 2 is its global IPv6 address. */
    @ParameterizedTest
    @CsvSource({
        "CLIENT, read_bw -n 20 -s 5000 --ipv6",
        "SERVER, send_lat -n 20 -c UD --ipv6",
    })
    void roceGoesOverIpv6(Role role, String commandLine) {
        Report jroce = assertAccountedFor(role, new Run(commandLine), "", " -x 2");

        assertThat(jroce.result().out()).contains("GID: 32:01:13:184:").doesNotContain(":255:255:198:18:");
    }

    @ParameterizedTest
    @CsvSource({
        "CLIENT, write_bw -n 20 -s 5000 -q 3, --threads 2",
        "SERVER, send_bw -n 20 -s 5000 -q 2 -b, --threads 2",
        "SERVER, read_bw -n 20 -s 5000 -R, --xdp",
    })
    void theFasterPathsNeedNothingOfThePeer(Role role, String commandLine, String ourFlags) {
        assertAccountedFor(role, new Run(commandLine), " " + ourFlags, "");
    }

    @Test
    void warmingUpSendsThePeerNothing() {
        Report jroce = assertAccountedFor(Role.CLIENT, new Run("send_bw -n 20 -s 1000"), " --warm_up=1", "");

        assertThat(guest.bridge.passed(Bridge.Port.PORT1)).isEqualTo(20 + jroce.counter("retransmitted_packets"));
    }

    @ParameterizedTest
    @CsvSource({"CLIENT, write_bw", "SERVER, read_bw", "CLIENT, send_bw", "SERVER, send_bw"})
    void aTimedRunEndsAtBothEnds(Role role, String test) {
        try (StockPair pair = StockPair.start(guest, role, test + " -D 2 -f 0 -s 1000 -t 4" + LONG_ACK_TIMEOUT)) {
            Report jroce = Report.of(pair.jroce());
            Report stock = Report.of(pair.stock());

            for (Report report : List.of(jroce, stock)) {
                assertThat(report.rows()).hasSize(1);
                assertThat(report.messageBytes()).isEqualTo(1000);
                assertThat(report.messages()).isPositive();
            }
            if (!test.equals("send_bw")) { // In send_bw each end measures for itself.
                assertThat(stock.rows()).isEqualTo(jroce.rows());
            }
            assertThat(role == Role.CLIENT ? jroce.counter("tx_request_packets") : jroce.servedMessages())
                    .isGreaterThanOrEqualTo(jroce.messages());
        }
    }

    @ParameterizedTest
    @EnumSource
    void anEndlessRunLastsUntilItsClientIsStopped(Role role) {
        try (StockPair pair =
                StockPair.start(guest, role, "read_bw --run_infinitely -D 1 -s 1000 -t 4" + LONG_ACK_TIMEOUT)) {
            pair.jroce().awaitOutput("\n 1000 ");
            guest.bridge.awaitPassed(Bridge.Port.PORT2, 100);

            if (role == Role.CLIENT) {
                Report jroce = new Report(pair.jroce().signal("INT").await());
                assertThat(jroce.result().status()).isEqualTo(130);
                assertThat(jroce.counter("rx_fetch_responses")).isPositive();
            } else {
                pair.stock().awaitOutput("\n 1000 ").hangUp();
                assertThat(Report.of(pair.jroce()).servedMessages())
                        .isGreaterThanOrEqualTo(new Report(pair.stock().await()).messages());
            }
        }
    }

    private Report assertAccountedFor(Role role, Run run, String ourFlags, String theirFlags) {
        String both = run.commandLine() + LONG_ACK_TIMEOUT;
        try (StockPair pair = StockPair.start(guest, role, both + ourFlags, both + theirFlags)) {
            Report jroce = Report.of(pair.jroce());
            Report stock = Report.of(pair.stock());

            assertThat((role == Role.CLIENT ? jroce : stock).rows()).isEqualTo(run.rows());
            assertThat((role == Role.CLIENT ? stock : jroce).rows()).isEqualTo(run.rowsAtServer());
            for (String name : List.of("Number of qps", "Connection type", "Mtu", "rdma_cm QPs", "Data ex. method")) {
                assertThat(jroce.setting(name)).as(name).isEqualTo(stock.setting(name));
            }
            if (role == Role.SERVER || run.isTwoWay()) {
                assertServed(run, jroce);
            }
            if (role == Role.CLIENT || run.isTwoWay()) {
                assertSent(run, jroce);
            }
            assertThat(jroce.counter("rx_icrc_encapsulated")).isZero();
            return jroce;
        }
    }

    private static void assertServed(Run run, Report jroce) {
        long messages = run.rows().stream().mapToLong(Row::messages).sum();
        assertThat(jroce.servedMessages()).isEqualTo(messages);
        assertThat(jroce.counter(run.requestCounter())).isGreaterThanOrEqualTo(messages);
        assertThat(jroce.servedBytes())
                .isEqualTo(run.rows().stream()
                        .mapToLong(row -> row.messages() * row.messageBytes())
                        .sum());
    }

    /** Every packet left, and on RC the guest's NIC answered. A handshake by RDMA CM adds packets of its own. */
    private void assertSent(Run run, Report jroce) {
        long packets = run.rows().stream()
                .mapToLong(row -> row.messages() * ((row.messageBytes() + 4095) / 4096))
                .sum();
        if (run.is("read_") || run.is("atomic_")) {
            assertThat(jroce.counter("rx_fetch_responses")).isGreaterThanOrEqualTo(packets);
            return;
        }
        assertThat(guest.bridge.passed(Bridge.Port.PORT1)).isGreaterThanOrEqualTo(packets);
        if (!run.has("-c")) {
            assertThat(jroce.counter("rx_acks")).isPositive();
        }
    }
}
