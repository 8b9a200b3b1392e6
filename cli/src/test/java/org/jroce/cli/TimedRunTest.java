package org.jroce.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jroce.core.fault.Fault;
import org.jroce.core.fault.FaultyLinks;
import org.jroce.core.link.Link;
import org.jroce.report.RunFailure;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code -D} bounds and counts, and what a run that is cut short leaves. */
@Timeout(120)
@Tag("slow")
class TimedRunTest {
    /** At most 20 MiB a second, so no message of 64 MiB can finish in a short run. */
    private static final UnaryOperator<Link> SLOW = link -> new TapLink(link, packet -> {
        for (long startNs = System.nanoTime(); System.nanoTime() - startNs < 200_000; ) {
            LockSupport.parkNanos(200_000);
        }
    });

    private static final Pattern LIVE_RATE = Pattern.compile("s  0\\.(?!000)[01]\\d\\d Gb/s");

    private final TwoEnds ends = new TwoEnds();

    @AfterEach
    void stop() {
        ends.close();
    }

    /** To empty the send queues would take an hour. */
    @ParameterizedTest
    @ValueSource(strings = {"write_bw", "read_bw -b", "read_bw -R", "send_bw", "send_bw -b", "send_bw -c UC"})
    void theTimeEndsTheRunAndBytesCountThoughNoMessageFinishes(String line) throws Exception {
        ends.client.link = SLOW;
        ends.server.link = SLOW;
        ends.start(line + " -q 2 -s 64M -D 1").await();
        assertThat(List.of(ends.client.rows(), ends.server.rows())).allSatisfy(rows -> {
            assertThat(rows.get(0).get(1)).isEqualTo("0");
            assertThat(Double.parseDouble(rows.get(0).get(3))).isPositive().isLessThan(45);
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"write_bw", "read_bw", "write_bw -c UC"})
    void endlessRowsAndTheLiveLineCountBytesAtBothEnds(String line) throws Exception {
        ends.client.link = SLOW;
        ends.server.link = SLOW;
        ends.start(line + " -s 64M --run_infinitely -D 1 --no_live=false");
        // An interval in which the machine stalls shows 0, so each end is awaited until it shows a rate.
        for (TwoEnds.End end : List.of(ends.client, ends.server)) {
            while (ratesOf(end).noneMatch(rate -> rate > 0)
                    || !LIVE_RATE.matcher(end.err.toString()).find()) {
                Thread.sleep(10);
            }
            assertThat(ratesOf(end)).allMatch(rate -> rate < 25);
        }
    }

    private static Stream<Double> ratesOf(TwoEnds.End end) {
        return end.rows().stream().map(row -> Double.parseDouble(row.get(3)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"read_bw --verify", "send_bw -c UC --verify"})
    void whatNeedsAWholeMessageFailsWithoutOne(String line) throws Exception {
        ends.client.link = SLOW;
        ends.server.link = SLOW;
        ends.start(line + " -q 2 -s 64M -D 1");
        assertThatThrownBy(ends.server::await).hasMessageContaining("no whole message arrived");
    }

    @Test
    void aUcReceiverTakesBackTheBytesOfAMessageThatLosesAPacket() throws Exception {
        ends.client.link = SLOW;
        ends.client.options.fault("drop,every=3,count=1");
        ends.start("send_bw -c UC -s 64M -D 2 -f 0");
        assertThatThrownBy(ends.server::await).hasMessageContaining("8192 bytes came in messages that then lost");
        assertThat(ends.server.rows()).isEmpty();
    }

    /** The QP's retries outlast the run, while the other QP goes on. */
    @ParameterizedTest
    @ValueSource(strings = {"write_bw", "read_bw"})
    void oneDeadQpFailsTheRun(String test) throws Exception {
        ends.server.options.fault("drop,in,qp=1,op=data");
        ends.start(test + " -q 2 -D 1 -u 17 --retry_count 3");
        assertThatThrownBy(ends.client::await).hasMessageContaining("retry exceeded");
        assertThat(ends.client.rows()).isEmpty();
    }

    /** The first timeout comes after the end, and its resends draw an ACK for the packets before the cut. */
    @Test
    void aLateAckForOldPacketsDoesNotShowThatThePathIsWhole() throws Exception {
        ends.server.options.fault("drop,in,psn=100-,round=all");
        ends.start("write_bw -D 1 -u 18 --retry_count 1");
        assertThatThrownBy(ends.client::await).hasMessageContaining("retry exceeded");
        assertThat(ends.client.rows()).isEmpty();
    }

    @Test
    void whatAResponderThrowsAwayIsAmongItsDrops() throws Exception {
        ends.server.options.fault("drop,in,psn=2,round=all");
        ends.start("write_bw -n 5 -u 18 --retry_count 1");
        assertThatThrownBy(ends.client::await).hasMessageMatching("(?s).*Dropped at the server .* out_of_sequence.*");
    }

    @Test
    void twoWayReadsLeaveLittleForAHandshakeOverRdmaCmToWaitBehind() throws Exception {
        ends.start("read_bw -b -z -q 8 -s 2M -D 1").await();
        assertThat(ends.client.out.toString()).contains("TX depth        : 2\n");
    }

    @Test
    void aLatencyTestDoesNotWaitForItsLastLargeMessage() throws Exception {
        ends.server.link = SLOW;
        ends.start("read_lat -s 64M -D 1 --counters");
        assertThatThrownBy(ends.client::await).hasMessageContaining("no message was answered");
        assertThat(ends.client.out.toString()).doesNotContain("rx_fetch_responses: 16384");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "write_lat -D 1",
                "send_lat -D 1",
                "write_bw -D 1",
                "send_bw -D 1 -R",
                "read_bw --run_infinitely -D 1 -z"
            })
    void aRunWhosePathIsCutHasNoRowAtEitherEnd(String test, @TempDir Path folder) throws Exception {
        AtomicInteger messages = new AtomicInteger();
        UnaryOperator<Link> cut = link -> {
            FaultyLinks faults = new FaultyLinks(List.of(), System::nanoTime);
            return new TapLink(faults.sending(link), packet -> {
                if (messages.addAndGet(packet.payloadLength() == 1000 ? 1 : 0) > 4) {
                    faults.setFaults(List.of(Fault.parse("drop")));
                }
            });
        };
        ends.client.link = cut;
        ends.server.link = cut;
        String line = test + " -s 1000 -Q 1 -u 16 --peer-timeout 2 --out_json_file ";
        ends.start(line + folder.resolve("server"), line + folder.resolve("client"));

        assertThatThrownBy(ends.client::await).hasCauseInstanceOf(RunFailure.class);
        // An endless responder takes its client's leaving for the end.
        catchThrowable(ends.server::await);
        assertThat(List.of(ends.client.rows(), ends.server.rows())).allMatch(List::isEmpty);
        for (String end : List.of("client", "server")) {
            JsonNode file = new ObjectMapper().readTree(folder.resolve(end).toFile());
            assertThat(List.of(file.get("results"), file.get("all_results"))).allMatch(JsonNode::isEmpty);
        }
    }

    /** Ends that announce a version take each other for stock perftest, which compares no {@code -D}. */
    @Test
    void aStockClientThatFinishesEarlyLeavesTheServerNoRow() throws Exception {
        ends.start("send_bw -s 64 -D 30 -f 0 --announce 6.06", "send_bw -s 64 -D 1 --announce 6.06");
        assertThatThrownBy(ends.server::await).hasMessageContaining("Give both the same -D");
        assertThat(ends.server.rows()).isEmpty();
    }

    @Test
    void aStockServerThatStopsAnsweringLeavesTheClientNoRow() throws Exception {
        ends.start("send_lat -D 1 --announce 6.06", "send_lat -D 4 -f 0 --announce 6.06");
        assertThatThrownBy(ends.client::await).hasMessageContaining("The peer has a shorter -D");
        assertThat(ends.client.rows()).isEmpty();
    }
}
