package org.jroce.gen;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.time.Duration;
import java.util.List;
import java.util.OptionalDouble;
import org.jroce.core.units.Time;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.YamlReader;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.result.SearchResult;
import org.jroce.fabric.run.Simulation;
import org.jroce.fabric.scenario.Scenario;
import org.jroce.fabric.traffic.FlowProgress;
import org.jroce.fabric.traffic.Latencies;
import org.jroce.fabric.traffic.Workload;
import org.jroce.gen.plan.LabPlan;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RateSearchTest {
    private static final String PLAN = """
            hosts: [a, b, c]
            topology: {kind: star, hosts: 3, link: 100M}
            switch: {queues: {3: {limit: 50KB}}}
            nic: {cc: none, window: off, timeout: 5ms}
            traffic: [{pattern: incast, to: c, size: 4KiB, repeat: forever}]
            duration: 500ms
            """;

    /** The simulator stands in for a lab. */
    private static SearchResult search(Duration latencyBound) throws InterruptedException {
        LabPlan plan = LabPlan.of(YamlReader.read("plan", PLAN.getBytes(UTF_8)), null, flags -> {});
        Scenario own = plan.scenario();
        RateSearch search = new RateSearch(plan, latencyBound);
        for (OptionalDouble share = search.nextShare(); share.isPresent(); share = search.nextShare()) {
            List<Workload> traffic = search.trafficAt(share.getAsDouble());
            Result result = new Simulation(new Scenario(
                            own.topology(),
                            own.switches(),
                            own.hosts(),
                            traffic,
                            List.of(),
                            own.durationNs(),
                            0,
                            1,
                            List.of()))
                    .run(done -> {})
                    .result();
            search.judge(share.getAsDouble(), result, List.of());
        }
        return search.result();
    }

    @Test
    void findsTheRateThatTheReceiversLinkCarries() throws InterruptedException {
        // 4096 bytes of payload take 4 * (1024 + 82) + 16 bytes of the line.
        assertThat(search(null).rateGbps()).isCloseTo(0.1 * 4096 / 4440, withinPercentage(2.5));
    }

    @Test
    void aBoundBelowTheWayThereAndBackIsMetByNoRate() throws InterruptedException {
        assertThat(search(Duration.ofNanos(100_000)).rateGbps()).isNull();
        assertThat(search(Duration.ofMillis(1)).rateGbps()).isBetween(0.085, 0.0925);
    }

    @ParameterizedTest
    @ValueSource(strings = {"start", "stop"})
    void aFlowThatDoesNotLastTheWholeTrialIsRefused(String key) {
        Entry document = YamlReader.read("plan", PLAN.getBytes(UTF_8))
                .with("traffic.0." + key, YamlReader.readValue("", "100ms"));
        assertThatThrownBy(() -> RateSearch.check(LabPlan.of(document, null, flags -> {}), document))
                .hasMessageContaining("plan:5: traffic.0: --search needs every flow");
    }

    @Test
    void aSenderThatIsHeldBackFailsATrialThatLostNothing() throws InterruptedException {
        LabPlan plan = LabPlan.of(
                YamlReader.read("plan", PLAN.getBytes(UTF_8))
                        .with("switch.queues.3.pfc", YamlReader.readValue("", "on")),
                null,
                flags -> {});
        Result lossless = new Simulation(plan.scenario()).run(done -> {}).result();
        FlowProgress behind = new FlowProgress(
                0,
                0,
                0,
                Time.NEVER,
                null,
                new FlowProgress.Backlog(0, 50 * Time.MILLISECOND_NS, 0),
                new FlowProgress.TransportCounts(0, 0, 0),
                new Latencies());
        assertThat(new RateSearch(plan, Duration.ofHours(1))
                        .judge(1, lossless, List.of(behind))
                        .failure())
                .isEqualTo("the senders could not keep up");
    }
}
