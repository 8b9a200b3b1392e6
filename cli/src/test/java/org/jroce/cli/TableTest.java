package org.jroce.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The output as scripts read it. */
@Timeout(120)
@Tag("slow")
class TableTest {
    private static final String RULE = "-{87}";

    private final TwoEnds ends = new TwoEnds();

    @AfterEach
    void stop() {
        ends.close();
    }

    /** The load makes the first outlast a second, and the loss and the late messages each earn a notice. */
    @ParameterizedTest
    @CsvSource({
        "write_bw -s 8 -n 6 --rate_limit 4 --rate_units p --no_live=false, Z  1 s",
        "send_bw -c UD -s 8 -n 9 --announce 6.06, only 8 of 9",
        "send_lat -n 50 --rate_limit 1000000000 --rate_units p, the load was not reached",
        "read_lat -n 5 -H, '#, usec'"
    })
    void nothingComesBetweenTheHeadingAndItsRow(String line, String alsoSaid) throws Exception {
        ends.sharesStream = true;
        if (line.contains("UD")) {
            ends.client.options.fault("drop,count=1");
        }
        ends.start(line).await();
        String both = ends.client.out.toString() + ends.server.out;
        assertThat(both).contains(alsoSaid, "#bytes").doesNotContainPattern("#bytes.*\n(?! \\d+ )");
    }

    @Test
    void noLiveLineComesAmongTheRowsOfASharedStream() throws Exception {
        ends.sharesStream = true;
        ends.start("write_bw -s 8 --run_infinitely -D 1 --rate_limit 50 --rate_units p --no_live=false");
        while (ends.client.rows().size() < 2) {
            Thread.sleep(10);
        }
        assertThat(ends.client.out.toString()).containsPattern("#bytes.*\n 8 .*\n 8 ");
    }

    @Test
    void aServerSaysThatItWaitsUnlessOneFigureIsAskedFor() throws Exception {
        ends.start("read_lat -n 5").await();
        assertThat(ends.server.out.toString())
                .containsPattern("^\n\\*{36}\n\\* Waiting for client to connect... \\*\n");
        assertThat(ends.client.out.toString()).doesNotContain("Waiting");
        try (TwoEnds others = new TwoEnds()) {
            others.start("write_bw -n 5 --output bandwidth").await();
            assertThat(others.server.out.toString()).matches("\\d+\\.\\d{6}\n");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"write_bw -s 8 -D 2 --rate_limit 20 --rate_units p", "send_lat -s 8 --verify"})
    void stockOutputEndsWithTheRowAndTheRule(String line) throws Exception {
        ends.stockOutput = true;
        ends.sharesStream = true;
        ends.start(line + " --no_live=false").await();
        assertThat(List.of(ends.client.out.toString(), ends.server.out.toString()))
                .allSatisfy(out -> assertThat(out)
                        .containsPattern("#bytes.*\n 8 .*\n" + RULE + "\n\\z")
                        .doesNotContain("jroce", "Peer"));
    }

    @Test
    void stockJsonHasPerftestsKeysAndLines(@TempDir Path folder) throws Exception {
        Path file = folder.resolve("r.json");
        ends.stockOutput = true;
        ends.start("write_bw -n 5", "write_bw -n 5 --out_json_file " + file).await();

        JsonNode json = new ObjectMapper().readTree(file.toFile());
        assertThat(json.fieldNames()).toIterable().containsExactly("test_info", "results");
        assertThat(json.get("results").fieldNames())
                .toIterable()
                .containsExactly("MsgSize", "n_iterations", "BW_peak", "BW_average", "MsgRate");
        assertThat(Files.readAllLines(file))
                .filteredOn(line -> line.contains("BW_average"))
                .containsExactly("\"BW_average\": " + ends.client.rows().get(0).get(3) + ",");
    }

    @ParameterizedTest
    @ValueSource(strings = {"write_bw -n 50", "send_bw -D 1"})
    void eachDirectionHasATableAndTheyAddUp(String line) throws Exception {
        ends.start(line + " -s 4096 -b --report-both").await();
        assertThat(ends.client.out.toString())
                .containsPattern(
                        "\n Local results: \n" + RULE + "\n #bytes.*\n 4096 .*\n" + RULE + "\n\n Remote results: \n");
        List<Double> averages = ends.client.rows().stream()
                .map(row -> Double.valueOf(row.get(3)))
                .toList();
        assertThat(averages).hasSize(3).allMatch(average -> average > 0);
        assertThat(averages.get(1) + averages.get(2)).isCloseTo(averages.get(0), within(0.02));
    }

    @ParameterizedTest
    @CsvSource({"write_bw -s 64, 5", "send_lat, 4"})
    void cpuUtilisationIsTheLastColumn(String line, int column) throws Exception {
        ends.start(line + " -D 1 --cpu_util").await();
        for (TwoEnds.End end : List.of(ends.client, ends.server)) {
            assertThat(end.out.toString()).contains("    CPU_Util[%]\n");
            assertThat(Double.parseDouble(end.rows().get(0).get(column))).isBetween(0.0, 100.0);
        }
    }

    @Test
    void watchedCountersFollowEachRow() throws Exception {
        ends.start("send_bw -a -c UD -n 7 -W hw_counters/rx_send_requests,counters/port_rcv_packets")
                .await();
        assertThat(ends.server
                        .out
                        .toString()
                        .split("\thw_counters/rx_send_requests=7\n\tcounters/port_rcv_packets=7\n\n", -1))
                .hasSize(12 + 1);
    }

    @ParameterizedTest
    @CsvSource({"-w 1e9 -y 1e-9, bandwidth", "-w 1e-9 -y 1e9, message rate"})
    void aLimitThatIsNotReachedFailsOnlyItsOwnEnd(String limits, String what) throws Exception {
        ends.start("send_bw -n 50 -w 1e-9 -y 1e-9", "send_bw -n 50 " + limits);
        ends.server.await();
        assertThatThrownBy(ends.client::await).hasMessageContaining("the " + what + " of ");
        assertThat(ends.client.rows()).hasSize(1);
    }

    @Test
    void aGapIsInEverySampleAndCyclesAreTheClockTimesTheTime(@TempDir Path folder) throws Exception {
        assumeTrue(Files.readString(Path.of("/proc/cpuinfo")).contains("cpu MHz"), "needs a CPU whose clock is known");
        Path file = folder.resolve("r.json");
        ends.start("read_lat", "read_lat -n 5 --latency_gap 20000 -C --out_json_file " + file)
                .await();
        double leastUs =
                new ObjectMapper().readTree(file.toFile()).at("/results/t_min").asDouble();
        assertThat(leastUs).isGreaterThan(20_000);
        assertThat(ends.client.out.toString()).contains("t_min[cycles]");
        assertThat(Double.parseDouble(ends.client.rows().get(0).get(2)) / leastUs)
                .as("MHz")
                .isBetween(100.0, 10_000.0);
    }

    @Test
    void theWaitBeforeReleaseFollowsTheTable() throws Exception {
        long startNs = System.nanoTime();
        ends.start("write_bw -n 5", "write_bw -n 5 --wait_destroy 1").await();
        assertThat(System.nanoTime() - startNs).isGreaterThan(1_000_000_000);
        assertThat(ends.client.out.toString()).endsWith(" Waiting 1 seconds before releasing resources...\n");
    }
}
