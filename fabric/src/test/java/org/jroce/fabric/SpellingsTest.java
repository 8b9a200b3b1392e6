package org.jroce.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.jroce.fabric.report.SimReport;
import org.jroce.fabric.report.StudyJson;
import org.jroce.fabric.run.StudyResult;
import org.jroce.fabric.scenario.Scenario;
import org.jroce.fabric.switching.PortSettings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Lists of priorities, descriptions and tabs. */
class SpellingsTest {
    private static final String BASE = """
            topology: {kind: star, hosts: 3, link: 100G}
            traffic: {from: 0, to: 2, size: 1KB}
            """;
    private static final String NESTED = """
            topology: {kind: star, hosts: 3, link: 100G}
            switch:
              queues:
                3:
                  pfc: true
              buffer: 8MB
            traffic:
              - from: 0
                to: 2
                size: 1KB
            """;

    private static Scenario scenario(String yaml, String... changes) {
        return Scenario.of(Sim.study(BASE + yaml, changes).documentOf(0));
    }

    private static PortSettings port(String yaml, String... changes) {
        return scenario(yaml, changes).switches().get(0).ports().get(0);
    }

    private static int lossless(String yaml, String... changes) {
        return port(yaml, changes).losslessPriorities();
    }

    @ParameterizedTest
    @ValueSource(strings = {"3,4", "3, 4", "\"3,4\"", "3-4", "[3, 4]", "4,3-3"})
    void queuesMayBeListed(String key) {
        assertThat(List.of(
                        lossless("switch:\n  queues:\n    " + key + ": {pfc: true}"),
                        lossless("switch: {queues: {0: {weight: 2}, " + key + ": {pfc: true}}}"),
                        lossless("cases: {a: {switch: {queues: {" + key + ": {pfc: true}}}}}"),
                        lossless("", "switch.queues." + key + ".pfc=true"),
                        lossless("", "switch.queues={" + key + ": {pfc: true}}")))
                .containsOnly(0b11000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"3,4", "3, 4", "\"3,4\"", "3-4", "[3, 4]", "[3-4]"})
    void aNicsLosslessPrioritiesMayBeListed(String list) {
        assertThat(List.of("nic:\n  pfc: " + list, "nic: {pfc: " + list + "}", "nic: {pfc: " + list + ", mtu: 256}"))
                .map(yaml -> scenario(yaml).hosts().get(0).pfcPriorities())
                .containsOnly(0b11000);
    }

    @Test
    void aListMayBeAStepOfADottedKeyInBraces() {
        assertThat(lossless("cases: {a: {switch.queues.1,3,4.pfc: true}}")).isEqualTo(0b11010);
    }

    @Test
    void aKeyWithAColonIsNoPartOfAList() {
        assertThat(lossless("switch: {queues: {3: , 4: {pfc: true}}}")).isEqualTo(0b10000);
    }

    @Test
    void theMoreSpecificKeyWins() {
        String queues = "switch: {queues: {3: {weight: 4}, 3,4: {weight: 3}, 2-5: {weight: 2}, all: {weight: 9}}}";
        assertThat(port(queues).queues()).map(queue -> queue.weight()).containsExactly(9, 9, 2, 4, 3, 2, 9, 9);
    }

    @Test
    void aLaterChangeWinsOverAnyList() {
        PortSettings port = port(
                "switch: {queues: {3,4: {ecn: {kmin: 5KB, kmax: 200KB, pmax: 1%}}}}", "switch.queues.3.ecn.kmin=40KB");
        assertThat(port.queues().get(3).ecn().kminBytes()).isEqualTo(40_000);
        assertThat(port.queues().get(4).ecn().kminBytes()).isEqualTo(5_000);
        assertThat(lossless("switch: {queues: {3: {pfc: true}}}", "switch.queues.3,4.pfc=false"))
                .isZero();
        assertThat(lossless("switch: {queues: {3: {pfc: true}}}\nswitches: {s0: {queues: {3-4: {pfc: false}}}}"))
                .isZero();
    }

    @Test
    void dscpsAndWeightsMayBeListed() {
        assertThat(port("switch: {dscp: {26: 5, 24-27: 1, 28,29: 2}}")
                        .priorityOfDscp()
                        .subList(23, 31))
                .containsExactly(2, 1, 1, 5, 1, 2, 2, 3);
        assertThat(scenario("nic: {weights: {3,4: 40}}").hosts().get(0).weightsByPriority())
                .containsEntry(3, 40)
                .containsEntry(4, 40);
    }

    @ParameterizedTest
    @ValueSource(strings = {"3-8", "4-3", "'3,x'"})
    void aListOfNoQueuesIsRefused(String key) {
        assertThatThrownBy(() -> port("switch: {queues: {" + key + ": {pfc: true}}}"))
                .hasMessageContaining("test.yaml:3: switch.queues." + key.replace("'", "") + ": unknown key");
    }

    @Test
    void anythingMayHaveADescriptionAndThatOfTheFileIsShown() {
        StudyResult result = Sim.run(Sim.study("""
                description: |
                  Pod <7>
                  as built
                topology: {description: a rack, kind: star, hosts: 3, link: 100G}
                switch: {description: ToR, queues: {description: QoS, 3: {description: RoCE, pfc: true}}}
                nic: {description: CX-7, dcqcn: {description: defaults}}
                traffic: [{description: a write, from: 0, to: 2, size: 1KB}]
                faults: [{description: dirt, kind: loss, link: all, rate: 0%}]
                cases: {description: {description: a case with an odd name, nic.description: CX-8}}
                """), 1);
        assertThat(result.cases().get(0).variant().name()).isEqualTo("description");
        assertThat(result.cases().get(0).variant().settings()).isEmpty();
        assertThat(StudyJson.of(result)).contains("\"description\" : \"Pod <7>\\nas built\"");
        assertThat(SimReport.of(result)).contains("Pod &lt;7&gt;\nas built");
    }

    @Test
    void tabsReadAsSpaces() {
        assertThat(List.of(
                        NESTED.replace(": ", ":\t"),
                        NESTED.replace(", ", ",\t"),
                        NESTED.replace("\n", "\t\n"),
                        NESTED.replace("\n", "\t# why\n\t\n"),
                        NESTED.replace("- ", "-\t"),
                        NESTED.replace("  ", "\t").replace("- ", "-\t")))
                .map(yaml -> Sim.study(yaml).documentOf(0).toString())
                .containsOnly(Sim.study(NESTED).documentOf(0).toString());
    }

    @Test
    void aTabWhoseWidthDecidesTheMeaningIsNamed() {
        assertThatThrownBy(() -> Sim.study(NESTED.replace("  buffer", "\tbuffer")))
                .hasMessageContaining("test.yaml:6: this line is indented with a tab");
    }
}
