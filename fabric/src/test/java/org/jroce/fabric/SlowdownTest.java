package org.jroce.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jroce.fabric.result.FlowCompletion;
import org.jroce.fabric.result.FlowLog;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.result.SimOutcome;
import org.jroce.fabric.result.SlowdownBucket;
import org.jroce.fabric.traffic.FlowTrace;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Completion times, ideal times, and the figures that are made of them. */
class SlowdownTest {
    private static final String TRACE = """
            topology: {kind: fat-tree, k: 4, link: 100G}
            traffic: [{pattern: trace}]
            """;

    @TempDir
    private Path folder;

    /** Each flow is a line of the file. */
    private SimOutcome run(Stream<String> flows, String... changes) throws IOException {
        List<String> lines = flows.toList();
        Path file = Files.writeString(folder.resolve("flows.txt"), lines.size() + "\n" + String.join("\n", lines));
        String[] settings = Stream.concat(Stream.of("traffic.0.file=" + file), Stream.of(changes))
                .toArray(String[]::new);
        return Sim.run(Sim.study(TRACE, settings), 1).cases().get(0).outcome();
    }

    @ParameterizedTest
    @CsvSource({
        "256, write, 100G, 1us",
        "1000, write, 400G, 1us",
        "9000, write, 25G, 1us",
        "9000, send, 400G, 0",
        "4096, read, 100G, 0",
        "1024, write_imm, 40G, 0"
    })
    void aLoneFlowTakesItsIdealTime(int mtu, String op, String uplink, String delay) throws IOException {
        int[] sizes = {1, 63, mtu - 1, mtu, mtu + 1, 2 * mtu, 3 * mtu + 7, 100_000, 1_000_000};
        int[] receivers = {1, 2, 15};
        FlowLog log = run(
                        IntStream.range(0, 27)
                                .mapToObj(i -> "0 " + receivers[i % 3] + " 3 100 " + sizes[i / 3] + " " + i + "e-3"),
                        "nic.mtu=" + mtu,
                        "traffic.0.op=" + op,
                        "topology.uplink=" + uplink,
                        "topology.delay=" + delay)
                .flowLog();
        assertThat(log.size()).isEqualTo(27);
        for (int flow = 0; flow < log.size(); flow++) {
            assertThat(log.fctNs(flow))
                    .as("flow %d", flow)
                    .isCloseTo(log.idealNs(flow), within(1 + log.idealNs(flow) / 200));
        }
    }

    @Test
    void theIdealTimeIsTheRoundTripAndTheBytesWithTheirHeaders() throws IOException {
        // Frames take 82 bytes more than their payload, the first 16 more, and an ACK 86. The first crosses two links.
        long lineBytes = 10 * 1082 + 16 + 1098 + 2 * 86;
        assertThat(run(Stream.of("0 1 3 100 10000 0"), "nic.mtu=1000", "topology.link=8G")
                        .flowLog()
                        .idealNs(0))
                .isEqualTo(4000 + lineBytes);
    }

    @Test
    void aSlowLinkThatEcmpCouldAvoidIsNotPartOfTheIdeal() throws IOException {
        String flow = "0 15 3 100 100000 0";
        assertThat(run(Stream.of(flow), "topology.links=[{between: [edge0, agg0], link: 1G}]")
                        .flowLog()
                        .idealNs(0))
                .isEqualTo(run(Stream.of(flow)).flowLog().idealNs(0));
    }

    @Test
    void twoFlowsIntoOneHostTakeTwiceAsLong() throws IOException {
        Result result =
                run(Stream.of("0 2 3 100 4000000 2", "3 2 3 100 4000000 2")).result();
        assertThat(result.slowdown())
                .hasSize(20)
                .allSatisfy(bucket -> assertThat(bucket.p50()).isBetween(1.9, 2.0));
    }

    @Test
    void bucketsHaveEqualCountsBySizeAndLeaveTheWarmUpOut() throws IOException {
        SimOutcome outcome = run(
                IntStream.range(0, 2500).mapToObj(i -> i % 15 + " 15 3 100 " + (2500 - i) + " " + i + "e-7"),
                "warmup=50us");
        FlowLog log = outcome.flowLog();
        List<SlowdownBucket> buckets = outcome.result().slowdown();
        assertThat(buckets)
                .hasSize(20)
                .allMatch(bucket -> bucket.flows() == 100 && bucket.maxBytes() == bucket.minBytes() + 99);
        double[] smallest =
                IntStream.range(2400, 2500).mapToDouble(log::slowdown).sorted().toArray();
        assertThat(List.of(
                        buckets.get(0).p50(),
                        buckets.get(0).p95(),
                        buckets.get(0).p99()))
                .containsExactly(smallest[50], smallest[95], smallest[99])
                .doesNotHaveDuplicates();
        assertThat(outcome.result().flowCompletion().slowdown().mean())
                .isCloseTo(IntStream.range(500, 2500).mapToDouble(log::slowdown).sum() / 2000, within(1e-9));
        assertThat(outcome.result().flows()).hasSize(15);
    }

    @Test
    void flowsThatFailOrDoNotFinishAreCounted() throws IOException {
        Stream<String> flows = Stream.concat(
                Stream.of("0 1 3 100 1000 0", "2 3 3 100 1000 0", "4 5 3 100 5000000000 0"),
                Stream.generate(() -> "0 1 3 100 1000 1").limit(3000));
        Result result = run(flows, "duration=1ms", "nic.timeout=8us", "faults=[{kind: link-down, link: [h3, edge1]}]")
                .result();
        FlowCompletion all = result.flowCompletion();
        assertThat(List.of(all.flows(), all.finished(), all.failed(), all.unfinished(), all.notStarted()))
                .containsExactly(3003, 1, 1, 1, 3000);
        assertThat(all.meanSlowdownWithUnfinished()).isGreaterThan(50);
        assertThat(result.slowdown().stream()
                        .mapToInt(SlowdownBucket::unfinished)
                        .sum())
                .isEqualTo(2);
        assertThat(Sim.finding(result, "unfinished_flows").text()).startsWith("2 senders");
    }

    @Test
    void aFlowMayBeLongerThanTheLongestMessage() throws IOException {
        Result result = run(Stream.of("0 1 3 100 1100000000 0"), "nic.mtu=9000").result();
        assertThat(result.flows().get(0).bytes()).isEqualTo(1_100_000_000);
        assertThat(result.flowCompletion().slowdown().max()).isLessThan(1.001);
    }

    @Test
    void flowsBeyondTheLimitWaitAndAreNotLost() throws IOException {
        int flows = FlowTrace.MAX_CONNECTIONS + 2000;
        Stream<String> lines = IntStream.range(0, flows).mapToObj(i -> (i < flows - 1 ? "0 1" : "2 3") + " 3 100 1 0");
        Result result = run(lines).result();
        assertThat(result.flowCompletion().finished()).isEqualTo(flows);
        assertThat(Sim.finding(result, "overload").text()).contains("waited");
    }

    @Test
    void anEntryMayShiftCutAndMarkItsTrace() throws IOException {
        SimOutcome outcome = run(
                Stream.of("0 1 3 100 10 1", "0 1 4 100 10 2", "0 1 3 100 10 3"),
                "traffic.0.start=1s",
                "traffic.0.stop=4s",
                "traffic.0.priority=1");
        assertThat(outcome.flowLog().size()).isEqualTo(2);
        assertThat(outcome.flowLog().startNs(1)).isEqualTo(3_000_000_000L);
        assertThat(outcome.result().queues()).isNotEmpty().allMatch(queue -> queue.priority() == 1);
    }

    @Test
    void poissonTrafficSlowsDownWithItsLoad() {
        String yaml = """
                topology: {kind: star, hosts: 4, link: 40G}
                traffic: [{pattern: poisson, load: 1%, size: 20KB, stop: 2ms}]
                """;
        FlowCompletion light = Sim.run(yaml).flowCompletion();
        FlowCompletion heavy = Sim.run(yaml, "traffic.0.load=70%").flowCompletion();
        assertThat(light.slowdown().p50()).isCloseTo(1, within(0.001));
        assertThat(heavy.slowdown().mean()).isGreaterThan(2);
        assertThat(heavy.finished()).isEqualTo(heavy.flows()).isBetween(1300, 1500);
    }
}
