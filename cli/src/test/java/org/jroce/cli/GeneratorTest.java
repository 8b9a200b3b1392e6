package org.jroce.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogReader;
import org.agrona.MutableDirectBuffer;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Opcode;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
@Tag("slow")
class GeneratorTest {
    private final TwoEnds ends = new TwoEnds();

    @AfterEach
    void stop() {
        ends.close();
    }

    @ParameterizedTest
    @CsvSource({
        "write_bw -s 10001 -q 3,150,1500150",
        "write_bw -s 5 -I 8 -l 4 -t 8 -Q 2,50,250",
        "write_bw -s 9000 -b -R -q 2,200,1800000",
        "write_bw -s 9000 -c UC -z,50,450000",
        "write_bw -s 9000 --write_with_imm -q 2 --use-srq -r 3,100,900000",
        "read_bw -s 10001 -q 2 -o 3,100,1000100",
        "read_bw -s 1 -b -Q 7 -R,100,100",
        "send_bw -s 10001 -r 1,50,500050",
        "send_bw -s 77 -q 3 --use-srq -b,300,23100",
        "send_bw -c UD -R -b,100,409600",
        "write_bw -s 9000 --reversed -q 2,100,900000",
        "send_bw -s 100 -c UD --reversed --send_with_imm,50,5000",
        "write_lat --reversed -R,100,200",
        "atomic_bw -q 2,100,800",
        "atomic_bw -A CMP_AND_SWAP -b,100,800",
        "write_lat -s 5000,100,500000",
        "read_lat -R,50,100",
        "send_lat -c UD -s 100 -I 100,100,10000",
        "atomic_lat -z,50,400"
    })
    void everyOperationIsVerifiedAtBothEnds(String line, long messages, long bytes) throws Exception {
        ends.start(line + " -n 50", line + " -n 50 --verify").await();
        assertThat(List.of(ends.client.out.toString(), ends.server.out.toString()))
                .allMatch(out -> out.contains("Verified " + messages + " messages, " + bytes + " bytes: all intact"));
    }

    /** The ICRC is made good again, so only the verifier can notice. */
    @ParameterizedTest
    @CsvSource({
        "write_bw -s 10001,true,301,7,byte 4103 of message 100",
        "write_bw -s 10001,true,599,1808,byte 10000 of message 199",
        "send_bw -s 100 -c UD,true,5,99,byte 99 of message 5",
        "send_lat -s 3,false,9,0,byte 0 of message 9",
        "read_bw -s 5000,false,3,1,byte 4097 of message 1",
        "atomic_bw,false,7,-1,atomic 7 found 248"
    })
    void oneWrongByteFailsBothEnds(String line, boolean fromClient, int packetNumber, int index, String where)
            throws Exception {
        int[] seen = {0};
        (fromClient ? ends.client : ends.server).link = link -> new TapLink(link, packet -> {
            if (packet.opcode() != Opcode.RC_ACKNOWLEDGE && seen[0]++ == packetNumber) {
                MutableDirectBuffer bytes = packet.frame().bytes();
                bytes.putByte(packet.payloadOffset() + index, (byte) ~bytes.getByte(packet.payloadOffset() + index));
                packet.seal(0, new Icrc());
            }
        });
        ends.start(line + " -n 200 --verify");
        assertThatThrownBy((fromClient ? ends.client : ends.server)::await).hasMessageContaining("failed for 1 of");
        assertThatThrownBy((fromClient ? ends.server : ends.client)::await).hasMessageContaining(where);
        assertThat(ends.client.out.toString() + ends.server.out).doesNotContain("intact");
    }

    @ParameterizedTest
    @CsvSource({"write_bw,23,1", "read_bw -b,23,23", "send_bw -c UD,12,12", "write_lat,23,23", "read_lat,23,0"})
    void allSizesGivesARowForEach(String line, int clientRows, int serverRows) throws Exception {
        ends.start(line + " -a -n 5").await();
        assertThat(ends.client.rows())
                .map(row -> Integer.valueOf(row.get(0)))
                .isEqualTo(IntStream.rangeClosed(1, clientRows)
                        .mapToObj(power -> 1 << power)
                        .toList());
        assertThat(ends.server.rows()).hasSize(serverRows);
    }

    @Test
    void aPassiveServerPrintsTheClientsResultInItsOwnUnitAndWhatItCounted() throws Exception {
        ends.start("write_bw --report_gbits", "write_bw -n 200 -s 10001").await();
        double mebibytes = Double.parseDouble(ends.client.rows().get(0).get(3));
        assertThat(Double.parseDouble(ends.server.rows().get(0).get(3)))
                .isCloseTo(mebibytes * (1 << 20) * 8 / 1e9, within(0.006));
        assertThat(ends.server.out.toString()).contains("Counted at this responder: 200 messages, 2000200 bytes");
        assertThat(ends.client.out.toString()).contains("Counted at the peer's responder: 200 messages, 2000200 bytes");
    }

    @ParameterizedTest
    @ValueSource(strings = {"write_bw -s 64 -q 2", "send_bw -s 64 -b --verify", "send_lat", "write_lat"})
    void aTimedRunEndsWithEveryMessageAccountedFor(String line) throws Exception {
        ends.start(line + " -D 1").await();
        assertThat(Long.parseLong(ends.client.rows().get(0).get(1))).isPositive();
        assertThat(ends.client.out.toString()).containsPattern("peer's responder: [1-9]");
    }

    @Test
    void lostDatagramsAreCountedAndTheRestVerified() throws Exception {
        ends.client.options.fault("drop,every=10");
        ends.start("send_bw -c UD -s 8 -n 100 --verify").await();
        assertThat(ends.server.err.toString()).contains("only 90 of 100 messages");
        assertThat(ends.client.out.toString()).contains("peer's responder: 90 messages", "Verified 90 messages");
    }

    /** As many are lost as come twice, so that the responder's count alone shows neither. */
    @ParameterizedTest
    @ValueSource(strings = {"send_bw -c UD", "send_bw -c UC -q 2 -n 50", "write_bw -c UC"})
    void duplicatesAreReportedAndHideNoLoss(String test, @TempDir Path folder) throws Exception {
        ends.client.options.fault("duplicate,every=10,count=3").fault("drop,every=31,count=3");
        String line = test.replaceFirst(" ", " -n 100 -s 8 --verify ");
        ends.start(line, line + " --out_json_file " + folder.resolve("r.json")).await();
        for (TwoEnds.End end : List.of(ends.client, ends.server)) {
            assertThat(end.out.toString()).contains("Verified 97 messages, 776 bytes: all intact, but 3 duplicates");
            assertThat(end.err.toString()).contains("only 97 of 100 messages");
        }
        JsonNode result = new ObjectMapper().readTree(folder.resolve("r.json").toFile());
        assertThat(result.at("/verified/duplicates").asInt()).isEqualTo(3);
    }

    @Test
    void aUcMessageThatLosesAPacketIsReportedAndNoneOfItsBytesCount() throws Exception {
        ends.client.options.fault("drop,every=5,count=1");
        ends.start("write_bw -c UC -s 10000 -n 10").await();
        assertThat(ends.client.err.toString()).contains("only 9 of 10 messages");
        assertThat(ends.client.out.toString()).contains("peer's responder: 9 messages, 90000 bytes");
    }

    @Test
    void aTimedPingPongThatLosesAMessageFails() throws Exception {
        ends.client.options.fault("drop,every=5,count=1");
        ends.start("send_lat -c UD -D 3");
        assertThatThrownBy(ends.client::await).hasMessageContaining("A message was lost, which UD does not send again");
        assertThat(ends.client.rows()).isEmpty();
    }

    @Test
    void aLoadThatOneMessageInFlightCannotReachIsSaidToBeSo() throws Exception {
        ends.start("read_lat", "read_lat -n 100 --rate_limit 1000000000 --rate_units p")
                .await();
        assertThat(ends.client.err.toString()).contains("the load was not reached");
    }

    @Test
    void aSetLoadOnManyQpsSendsTheMessagesOneAfterTheOther() throws Exception {
        List<Long> timesNs = new ArrayList<>();
        ends.client.link = link -> new TapLink(link, packet -> {
            if (packet.opcode() == Opcode.RC_WRITE_FIRST) {
                timesNs.add(System.nanoTime());
            }
        });
        long startNs = System.nanoTime();
        ends.start("write_bw -q 8 -n 5 -s 10000 --rate_limit 20 --rate_units p").await();
        assertThat(timesNs).hasSize(40);
        assertThat(timesNs.get(39) - startNs).as("the last is never early").isGreaterThan(39 * 50_000_000L);
    }

    @Test
    void anEndlessRunSaysWhatItVerified() throws Exception {
        ends.start("send_bw -s 64 --run_infinitely -D 1 --verify");
        while (ends.server.rows().isEmpty()) {
            Thread.sleep(10);
        }
        ends.client.interrupt();
        ends.server.await();
        assertThat(ends.server.out.toString()).containsPattern("Verified [1-9]\\d* messages");
    }

    @ParameterizedTest
    @CsvSource({
        "write_bw,write_bw -q 2,the client has -q 2 and the server -q 1",
        "write_bw -s 10001,write_bw -s 10002,the client has -s 10002 and the server -s 10001",
        "write_bw,read_lat,the client has read_lat and the server write_bw",
        "send_bw -n 6,send_bw -n 5,the client has -n 5 and the server -n 6",
        "send_bw -c UC,send_bw,the client has -c RC and the server -c UC",
        "write_bw --reversed,write_bw,the client has no --reversed and the server --reversed",
        "read_bw,read_bw --data_validation,the client has --data_validation and the server no --data_validation",
        "read_bw -z,read_bw -R,the client has -R and the server -z"
    })
    void endsThatDisagreeAreBothToldTheStepAndWhatThePeerAnnounced(String server, String client, String difference)
            throws Exception {
        ends.start(server, client);
        String step = "while exchanging test parameters";
        assertThatThrownBy(ends.client::await)
                .hasMessageContainingAll(
                        step, "announced '" + TwoEnds.planOf(server).test(), difference);
        assertThatThrownBy(ends.server::await)
                .hasMessageContainingAll(
                        step, "announced '" + TwoEnds.planOf(client).test(), difference);
    }

    /** A stall of 300 ms makes about 300 messages late, where a plain loop would show one slow sample. */
    @Test
    void underASetLoadAStallShowsInEverySampleThatItHeldBack() throws Exception {
        int[] answers = {0};
        ends.server.link = link -> new TapLink(link, packet -> {
            for (long startNs = System.nanoTime(); answers[0] == 50 && System.nanoTime() - startNs < 300_000_000; ) {
                LockSupport.parkNanos(1_000_000);
            }
            answers[0]++;
        });
        ends.start("read_lat -n 400 -U --rate_limit 1000 --rate_units p").await();
        assertThat(ends.client.out.toString().lines().filter(line -> line.matches("\\d+, .*")))
                .hasSize(399)
                .filteredOn(line -> Double.parseDouble(line.split(", ")[1]) > 100_000)
                .hasSizeGreaterThanOrEqualTo(190);
        assertThat(ends.server.out.toString()).containsPattern("Longest engine stall: ([3-9]\\d{5}|\\d{7,}) usec");
    }

    @Test
    void theFilesHoldEverySize(@TempDir Path folder) throws Exception {
        Path json = folder.resolve("r.json");
        Path log = folder.resolve("r.hlog");
        String line = "send_lat -a -c UD -n 20 --tclass 106";
        ends.start(line, line + " --out_json_file " + json + " --hlog " + log).await();

        JsonNode result = new ObjectMapper().readTree(json.toFile());
        assertThat(result.get("all_results")).hasSize(12).endsWith(result.get("results"));
        assertThat(result.at("/results/t_typical").asDouble())
                .isCloseTo(Double.parseDouble(ends.client.rows().get(11).get(4)), within(0.006));
        assertThat(result.at("/test_info/test").asText()).isEqualTo("Send_Latency_Test");
        assertThat(result.at("/settings/traffic_class").asInt()).isEqualTo(106);
        assertThat(result.at("/counters/rx_send_requests").asInt()).isEqualTo(12 * 20);
        assertThat(result.get("error").isNull()).isTrue();
        try (HistogramLogReader reader = new HistogramLogReader(log.toFile())) {
            for (JsonNode row : result.get("all_results")) {
                Histogram histogram = (Histogram) reader.nextIntervalHistogram();
                assertThat(histogram.getTag()).isEqualTo(row.get("MsgSize") + "B");
                assertThat(histogram.getTotalCount()).isEqualTo(18);
                assertThat(histogram.getMaxValue() / 1e3)
                        .isCloseTo(row.get("true_max").asDouble(), withinPercentage(0.2));
            }
        }
    }
}
