package org.jroce.fabric;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jroce.fabric.document.ScenarioError;
import org.jroce.fabric.document.YamlReader;
import org.jroce.fabric.run.Variant;
import org.jroce.fabric.scenario.Scenario;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What people type and save. */
class ScenarioTest {
    private static final String CLEAN = """
            topology: {kind: star, hosts: 5, link: 100Gbps, delay: 50us}
            switch:
              buffer: 12MB
              queues:
                3: {pfc: true, ecn: {kmin: 80KB, kmax: 200KB, pmax: 1%}}
            nic: {mtu: 1024, cc: dcqcn, dcqcn: {preset: paper}}
            traffic:
              - {from: 0-3, to: 4, op: write, size: 1MB, repeat: forever}
            duration: 300ms
            warmup: 150ms   # left out of the averages
            """;

    /** DCQCN's settings have no equality, so the hosts are left out. */
    private static List<Object> read(byte[] bytes) {
        Scenario scenario = Scenario.of(YamlReader.read("test.yaml", bytes));
        return List.of(scenario.topology(), scenario.switches(), scenario.traffic(), scenario.durationNs());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            100Gbps | 100G
            100Gbps | 100GbE
            100Gbps | 12.5GB/s
            100Gbps | 100 Gbps
            100Gbps | 100Gb/s
            100Gbps | "100 Gbit/s"
            80KB    | 80 KB
            80KB    | 80kB
            80KB    | 0.08MB
            50us    | 50µs
            50us    | 50 μs
            50us    | 0.05 ms
            1%      | 0.01
            1%      | 1 %
            0-3     | [0, 1, 2, 3]
            0-3     | h0-h3
            true    | Yes
            star    | Star
            """)
    void aQuantityReadsAsPeopleWriteIt(String clean, String typed) {
        assertThat(read(CLEAN.replace(clean, typed).getBytes(UTF_8))).isEqualTo(read(CLEAN.getBytes(UTF_8)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aFileFromWindowsReadsTheSame(String charset) throws IOException {
        assertThat(read(("\uFEFF" + CLEAN.replace("\n", "\r\n")).getBytes(charset)))
                .isEqualTo(read(CLEAN.getBytes(UTF_8)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            kmin | kmn | test.yaml:5: switch.queues.3.ecn.kmn: unknown key; did you mean 'kmin'? Allowed
            warmup       | warm_up         | test.yaml:10: warm_up: unknown key; did you mean 'warmup'?
            100Gbps      | 100             | test.yaml:1: topology.link: '100' is not a rate such as 10G
            100Gbps      | 100GB           | topology.link: '100GB' is not a rate
            12MB         | 12000000        | test.yaml:3: switch.buffer: '12000000' needs a unit
            12MB         | 12Mb            | '12Mb' is not a size in bytes
            300ms        | 300             | test.yaml:9: duration: '300' is not a time
            1%           | 1               | pmax: '1' needs a unit
            80KB         | 300KB           | kmin: must not be above kmax, which is 200KB
            to: 4        | to: 5           | test.yaml:8: traffic.0.to: '5' is not a host from 0 to 4
            to: 4        | to: 3           | host 3 cannot send to itself
            hosts: 5     | hosts: 1000000  | topology.hosts: must be a whole number from 2 to 16384
            star         | stra            | did you mean 'star'?
            1024         | 1500            | nic.mtu:
            paper        | paper, g: 2     | test.yaml:6: nic.dcqcn.g:
            150ms        | 1s              | must be less than the duration, 300 ms
            12MB         | 1MB             | the headroom of s0 takes
            warmup       | duration        | test.yaml:10: duration: this key is given twice
            `  buffer`   | `		buffer`   | the tab that indents line 3
            pfc: true    | pfc:true        | with a space after the colon
            """)
    void aMistakeNamesItsPlaceAndWhatIsAllowed(String clean, String typed, String message) {
        assertThatThrownBy(() -> Sim.study(CLEAN.replace(clean, typed)))
                .isInstanceOf(ScenarioError.class)
                .hasMessageContaining(message);
    }

    @Test
    void aMistakeInALaterCaseOrPointIsFoundBeforeAnythingRuns() {
        assertThatThrownBy(() -> Sim.study(CLEAN + "cases:\n  good: {}\n  bad: {nic.mut: 256}"))
                .hasMessageContaining("test.yaml:13: nic.mut: unknown key");
        assertThatThrownBy(() -> Sim.study(CLEAN + "sweep: {switch.buffer: [12MB, 13]}"))
                .hasMessageContaining("'13' needs a unit");
        assertThatThrownBy(() -> Sim.study(CLEAN, "traffic.5.size=1B")).hasMessageContaining("is a list of 1");
    }

    @Test
    void aSectionThatACaseWritesOutKeepsItsOtherKeys() {
        Variant variant = Sim.study(CLEAN + "cases: {a: {nic: {cc: none}}}", "nic.mtu=256")
                .variants()
                .get(0);
        assertThat(variant.document().get("nic")).hasToString("{mtu: 256, cc: none, dcqcn: {preset: paper}}");
    }

    @Test
    void inputPastALimitIsRefused() {
        String bomb = IntStream.rangeClosed(1, 12)
                .mapToObj(level -> "a" + level + ": &a" + level + " [" + ("*a" + (level - 1) + ", ").repeat(9) + "]\n")
                .collect(Collectors.joining("", "a0: &a0 [x]\n", ""));
        String values = IntStream.range(0, 40).boxed().toList().toString();
        assertThatThrownBy(() -> Sim.study(CLEAN + "#".repeat(1 << 20))).hasMessageContaining("at most 1 MiB");
        assertThatThrownBy(() -> Sim.study("a: " + "[".repeat(100_000))).hasMessageContaining("20");
        assertThatThrownBy(() -> Sim.study(bomb)).hasMessageContaining("at most 500000 entries");
        assertThatThrownBy(() -> Sim.study(CLEAN + "sweep: {seed: " + values + ", nic.window: " + values + "}"))
                .hasMessageContaining("at most 1000 points");
        assertThatThrownBy(() -> Sim.study(
                        CLEAN,
                        "topology.hosts=500",
                        "topology.delay=0",
                        "traffic={pattern: incast, to: all, size: 1KB}"))
                .hasMessageContaining("at most 32768 flows");
    }
}
