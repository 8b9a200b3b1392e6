package org.jroce.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.List;
import org.jroce.fabric.result.FlowResult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NicWeightsTest {
    private static List<Double> goodputsGbps(String weights, String start) {
        return goodputsWith("nic.weights=" + weights, "traffic.0.start=" + start, "switch.queues.3.weight=5");
    }

    private static List<Double> goodputsWith(String... changes) {
        String text = """
                topology: {kind: star, hosts: 3, link: 10G}
                nic: {cc: none}
                traffic:
                  - {from: 0, to: 1, size: 64KiB, repeat: forever, priority: 3}
                  - {from: 0, to: 2, size: 512B, repeat: forever, priority: 4}
                duration: 4ms
                warmup: 2ms
                """;
        return Sim.run(text, changes).flows().stream()
                .map(FlowResult::goodputGbps)
                .toList();
    }

    /** The second start shows that a priority gains nothing from having been idle. */
    @ParameterizedTest
    @ValueSource(strings = {"0", "1.9ms"})
    void prioritiesShareTheLineBytesByWeight(String start) {
        List<Double> goodputs = goodputsGbps("{3: 70, 4: 30}", start);
        assertThat(goodputs.get(0)).isCloseTo(7.0 * 1024 / (1024 + 82), withinPercentage(1));
        assertThat(goodputs.get(1)).isCloseTo(3.0 * 512 / (512 + 98), withinPercentage(1));
    }

    @Test
    void withoutWeightsTheHigherGoesFirst() {
        assertThat(goodputsWith().get(0)).isZero();
        assertThat(goodputsGbps("{}", "0").get(0)).isZero();
        assertThat(goodputsGbps("strict", "0").get(0)).isZero();
    }

    @Test
    void aStrictPriorityGoesBeforeAHigherOneWithAWeight() {
        assertThat(goodputsGbps("{3: strict, 4: 30}", "0").get(1)).isZero();
    }

    /** The first weight is the default one, and counts only because it is given. */
    @ParameterizedTest
    @ValueSource(ints = {1, 3, 9999})
    void aNicTakesTheWeightsOfItsPort(int weight) {
        assertThat(goodputsWith("switch.queues.3.weight=" + weight).get(0))
                .isCloseTo(10.0 * weight / (weight + 1) * 1024 / (1024 + 82), withinPercentage(1));
    }
}
