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
        String text = """
                topology: {kind: star, hosts: 3, link: 10G}
                nic: {cc: none, weights: %s}
                traffic:
                  - {from: 0, to: 1, size: 64KiB, repeat: forever, priority: 3, start: %s}
                  - {from: 0, to: 2, size: 512B, repeat: forever, priority: 4}
                duration: 4ms
                warmup: 2ms
                """.formatted(weights, start);
        return Sim.run(text).flows().stream().map(FlowResult::goodputGbps).toList();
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
        assertThat(goodputsGbps("{}", "0").get(0)).isZero();
    }
}
