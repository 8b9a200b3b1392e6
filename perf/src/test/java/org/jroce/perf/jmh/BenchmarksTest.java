package org.jroce.perf.jmh;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Each benchmark does the work that its score is said to measure. The scores come from {@code tools/jmh}. */
@Tag("slow")
class BenchmarksTest {
    private static final int OPERATIONS = 100;

    /** A new benchmark fails this test, as a reminder to check its work below. */
    @Test
    void jmhRunsExactlyTheseBenchmarks() throws RunnerException {
        System.setProperty("jmh.ignoreLock", "true");
        Runner runner = new Runner(new OptionsBuilder()
                .forks(0)
                .warmupIterations(0)
                .measurementIterations(1)
                .measurementTime(TimeValue.milliseconds(10))
                .shouldFailOnError(true)
                .verbosity(VerboseMode.SILENT)
                .build());
        assertThat(runner.run())
                .hasSize(14)
                .map(result -> result.getPrimaryResult().getLabel())
                .containsOnly(
                        "buildHeaders",
                        "parseHeaders",
                        "icrc",
                        "roundTrip",
                        "bandwidth",
                        "sample",
                        "write",
                        "step",
                        "fatTree");
    }

    /** scapy computed these ICRCs for the same packet. */
    @ParameterizedTest
    @CsvSource({"8, 00ea6b60", "4096, 1d79ebc1"})
    void theWireBenchmarksWorkOnAValidPacket(int payloadBytes, String icrc) {
        WireBenchmark benchmark = new WireBenchmark();
        benchmark.payloadBytes = payloadBytes;
        benchmark.buildOne();

        assertThat(benchmark.icrc()).isEqualTo(HexFormat.fromHexDigits(icrc));
        assertThat(benchmark.parseHeaders()).as("the address plus the PSN").isEqualTo((1L << 32) + 1);
        assertThat(benchmark.buildHeaders().payloadLength()).isEqualTo(payloadBytes);
        assertThat(benchmark.parseHeaders()).isEqualTo((1L << 32) + 2);
    }

    @Test
    void aRoundTripIsOneWriteOfEightBytes() {
        MemoryLinkBenchmark benchmark = new MemoryLinkBenchmark();
        benchmark.connect();

        assertEachOperationWrites(8, benchmark.single, 1, benchmark::roundTrip);
        benchmark.close();
    }

    @Test
    void bandwidthIsCreditedWithTheBitsThatItMoves() throws NoSuchMethodException {
        int creditedBits = MemoryLinkBenchmark.class
                .getMethod("bandwidth")
                .getAnnotation(OperationsPerInvocation.class)
                .value();
        MemoryLinkBenchmark benchmark = new MemoryLinkBenchmark();
        benchmark.connect();

        assertEachOperationWrites(creditedBits / 8, benchmark.stream, 8, benchmark::bandwidth);
        benchmark.close();
    }

    @Test
    void eachLatencySampleIsOneRoundTrip() {
        RoundTripLatency benchmark = new RoundTripLatency();
        benchmark.connect();
        benchmark.begin();

        assertEachOperationWrites(8, benchmark.writers, 1, benchmark::sample);

        assertThat(benchmark.histogram.getTotalCount()).isEqualTo(OPERATIONS);
        benchmark.writers.close();
    }

    @Test
    void theSchedulerBenchmarkKeepsEveryQpSending() {
        SchedulerBenchmark benchmark = new SchedulerBenchmark();
        benchmark.activeQps = OPERATIONS / 4;
        benchmark.connect();

        assertEachOperationWrites(8, benchmark.writers, benchmark.activeQps, benchmark::write);

        assertThat(benchmark.writers.qps)
                .hasSize(benchmark.activeQps)
                .allSatisfy(qp ->
                        assertThat(qp.counters().get("tx_request_packets")).isGreaterThan(1));
        benchmark.close();
    }

    @Test
    void theDcqcnBenchmarksSenderIsCutAndRecoversButStaysLimited() {
        DcqcnBenchmark benchmark = new DcqcnBenchmark();
        int cnps = 100;

        for (int i = 0; i < cnps * DcqcnBenchmark.PACKETS_PER_CNP; i++) {
            benchmark.step();
            assertThat(benchmark.flow.rateBps()).isLessThan(40e9);
        }

        // CNPs are 204.8 us apart, and the rate timer expires every 55 us.
        assertThat(benchmark.probe.counters().snapshot())
                .containsEntry("rp_rate_decreases", (long) cnps)
                .containsEntry("rp_rate_increases", 3L * cnps);
    }

    @Test
    void theFatTreeIsCreditedWithEachDataPacketOnce() throws InterruptedException {
        FabricBenchmark.Sent sent = new FabricBenchmark.Sent();

        new FabricBenchmark().fatTree(sent);

        // Each of 128 hosts writes 5 MB in packets of 1024 bytes.
        assertThat(sent.dataPackets).isEqualTo(128 * 4883);
    }

    private static void assertEachOperationWrites(int messageBytes, Writers writers, int inFlight, Runnable operation) {
        byte[] message = new byte[messageBytes];
        new SplittableRandom(1).nextBytes(message);
        writers.source.buffer().put(0, message);

        for (int i = 0; i < OPERATIONS; i++) {
            operation.run();
        }

        assertThat(writers.target.buffer()).isEqualTo(ByteBuffer.wrap(message));
        assertThat(writers.pair.second().counters().get("rx_write_requests"))
                .isBetween((long) OPERATIONS, (long) OPERATIONS + inFlight);
    }
}
