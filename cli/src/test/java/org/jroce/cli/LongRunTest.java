package org.jroce.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogReader;
import org.jroce.perf.plan.ServerLimits;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a run has written before it ends, and what a client can make a server allocate. */
@Timeout(120)
@Tag("slow")
class LongRunTest {
    private final TwoEnds ends = new TwoEnds();

    @TempDir
    Path folder;

    @AfterEach
    void stop() {
        ends.close();
    }

    @Test
    void anEndlessRunSavesEachRowWithItsTime() throws Exception {
        Path json = folder.resolve("r.json");
        String line = "write_bw -s 1000 --run_infinitely -D 1 --rate_limit 100 --rate_units p";
        Instant start = Instant.now().minusMillis(1);
        ends.start(line, line + " --out_json_file " + json);

        JsonNode saved = new ObjectMapper().createObjectNode();
        while (saved.path("all_results").size() < 2) {
            Thread.sleep(20);
            try {
                saved = new ObjectMapper().readTree(json.toFile());
            } catch (IOException e) {
                // The file is not there yet, or was read in the middle of a write.
            }
        }
        assertThat(saved.get("all_results")).endsWith(saved.get("results"));
        assertThat(saved.get("error").asText()).isEqualTo("the run has not ended");
        assertThat(saved.at("/counters/tx_packets").asLong()).isPositive();
        String time = saved.at("/all_results/0/time").asText();
        assertThat(Instant.parse(time)).isBetween(start, Instant.now());
        assertThat(ends.client.rows().get(0)).hasSize(6).startsWith("1000").endsWith(time);
    }

    @Test
    void theIntervalsOfATimedRunAddUpToItsResult() throws Exception {
        Path log = folder.resolve("r.hlog");
        Path timeline = folder.resolve("r.csv");
        String line = "read_lat -s 100 -D 2";
        ends.start(line + " --timeline " + timeline, line + " --hlog " + log).await();

        long samples = 0;
        try (HistogramLogReader reader = new HistogramLogReader(log.toFile())) {
            while (reader.nextIntervalHistogram() instanceof Histogram interval) {
                assertThat(interval.getTag()).isEqualTo("100B");
                samples += interval.getTotalCount();
            }
        }
        assertThat(Long.toString(samples)).isEqualTo(ends.client.rows().get(0).get(1));
        List<String> rows = Files.readAllLines(timeline);
        assertThat(rows.get(0))
                .isEqualTo("time,test,peer,seconds,gbps,payload_bytes,messages,resends,cnps_in,cnps_out");
        long messages = rows.stream()
                .skip(1)
                .mapToLong(row -> Long.parseLong(row.split(",")[6]))
                .sum();
        assertThat(ends.server.out.toString()).contains("Counted at this responder: " + messages + " messages");
    }

    @ParameterizedTest
    @ValueSource(strings = {"write_bw -s 1M", "write_bw -s 1M -R"})
    void aTestThatNeedsTooMuchMemoryIsRefusedAndBothEndsSayWhy(String line) throws Exception {
        ends.limits = new ServerLimits(1, 16L << 20);
        ends.start(line, line + " --verify");

        String reason = "the test needs 37 MiB of the server's memory, and its --max_memory is 16 MiB";
        assertThatThrownBy(ends.client::await).hasMessageEndingWith("refused the test: " + reason);
        assertThatThrownBy(ends.server::await)
                .hasMessageContaining("refused the client")
                .hasMessageEndingWith(reason);
    }
}
