package org.jroce.gen;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.jroce.fabric.document.YamlReader;
import org.jroce.gen.plan.LabPlan;
import org.junit.jupiter.api.Test;

class NicFlagsOfPlanTest {
    private static final String PLAN = """
            hosts: [a, b]
            topology: {kind: star, hosts: 2, link: 100M}
            switch: {dscp: {3: 3, 26: 0}, queues: {3: {weight: 70}}}
            nics: {b: {dscp: {}, weights: strict}}
            traffic: [{from: a, to: b, size: 4KiB}]
            """;

    @Test
    void aHostGetsItsMapAndItsWeights() {
        LabPlan plan = LabPlan.of(YamlReader.read("plan", PLAN.getBytes(UTF_8)), null, flags -> {});
        assertThat(plan.nicFlags(0))
                .contains("--dscp-map=3=3", "--dscp-map=26=0", "--weights=3=70", "--weights=4=1", "--weights=6=strict");
        assertThat(plan.nicFlags(1)).noneMatch(flag -> flag.startsWith("--dscp-map") || flag.startsWith("--weights"));
    }
}
