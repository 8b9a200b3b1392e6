package org.jroce.fabric;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.jroce.fabric.Sim.finding;
import static org.jroce.fabric.Sim.gbps;
import static org.jroce.fabric.Sim.queue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.YamlReader;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.run.Study;
import org.jroce.fabric.scenario.CongestionReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The keys that choose a NIC's congestion control and recovery. */
class TransportKeysTest {
    private static final String TWO_TO_ONE = """
            topology: {kind: star, hosts: 3, link: 40G, delay: 1us}
            switch: {queues: {3: {pfc: true, ecn: 40KB}}}
            traffic: [{from: 0-1, to: 2, size: 1MB, repeat: forever}]
            duration: 3ms
            warmup: 2ms
            """;

    @TempDir
    Path folder;

    private static double queueBytes(Result result) {
        return queue(result, "s0>h2 q3").meanBytes();
    }

    @ParameterizedTest
    @CsvSource({"dctcp,write", "dctcp,read", "hpcc,read", "swift,read", "timely,read", "hpcc,send"})
    void aSenderGetsFeedbackFromAReceiverThatRunsDcqcn(String algorithm, String op) {
        Result result = Sim.run(TWO_TO_ONE, "nics={0-1: {cc: " + algorithm + "}}", "traffic.0.op=" + op);
        assertThat(queueBytes(result)).isLessThan(50_000);
        assertThat(gbps(result)).isGreaterThan(20);
        assertThat(result.cnps()).isZero();
    }

    @Test
    void aParameterAndTheBaseRttReachTheAlgorithm() {
        Result result = Sim.run(TWO_TO_ONE, "nic={cc: HPCC, hpcc: {eta: 50%}, base_rtt: 10us}");
        assertThat(queue(result, "s0>h2 q3").throughputGbps()).isCloseTo(20, within(1.0));
        assertThat(finding(result, "base_rtt").text()).contains("10 us");
    }

    @Test
    void theFlightOfSelectiveRepeatIsOneBandwidthDelayProduct() {
        // Each sender may have 24 KB out, and the cables hold as much as one of them.
        assertThat(queueBytes(Sim.run(TWO_TO_ONE, "nic={cc: none, recovery: selective}")))
                .isBetween(20_000.0, 30_000.0);
    }

    @Test
    void selectiveRepeatAtOneEndIsAFinding() {
        Result result = Sim.run(TWO_TO_ONE, "nics={0: {recovery: selective}}");
        assertThat(finding(result, "recovery_mismatch").text()).startsWith("1 connection used Go-Back-N");
    }

    @Test
    void aQueueThatTrimsDropsStandardPackets() {
        Result result = Sim.run(TWO_TO_ONE, "nic.cc=none", "switch.queues.3={limit: 20KB, trim: true}");
        assertThat(queue(result, "s0>h2 q3").trims()).isZero();
        assertThat(result.drops()).isPositive();
    }

    @Test
    void aPresetForASlowerLinkIsAFindingWhoseAdviceHelps() {
        String[] fast = {
            "topology.link=400G",
            "nic.mtu=4096",
            "duration=7ms",
            "warmup=5ms",
            "switch.queues.3.ecn={kmin: 5KB, kmax: 200KB, pmax: 1%}"
        };
        Result timid = Sim.run(TWO_TO_ONE, fast);
        String advice = finding(timid, "dcqcn_preset").text().replaceAll(".*nic.dcqcn: (\\{.*}).*", "nic.dcqcn=$1");
        Result advised = Sim.run(
                TWO_TO_ONE, Stream.concat(Stream.of(fast), Stream.of(advice)).toArray(String[]::new));
        assertThat(gbps(advised)).isGreaterThan(Math.max(350, 1.2 * gbps(timid)));
        assertThat(List.of(advised, Sim.run(TWO_TO_ONE)))
                .flatMap(Result::findings)
                .noneMatch(each -> each.kind().equals("dcqcn_preset"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "nic.cc=hpc|did you mean 'hpcc'",
                "nic.swift.beta=2|nic.swift: swift: beta: '2' is not a fraction",
                "nic.spray=8|needs recovery: selective",
                "nic.recovery=sack|neither go-back-n nor selective",
                "switch.balancing=random|ecmp, spray, flowlet, adaptive",
                "plugin=Aimd.java|a scenario cannot load code"
            })
    void aMistakeIsNamed(String change, String message) {
        assertThatThrownBy(() -> Sim.study(TWO_TO_ONE, change)).hasMessageContaining(message);
    }

    @Test
    void aPluginReplacesTheDefaultUnlessTheScenarioPlacesIt() throws IOException {
        Path plugin = Files.writeString(folder.resolve("Slow.java"), """
                class Slow implements org.jroce.cc.api.Controller {
                    public double rateBps() { return 1e9; }
                }
                """);
        Function<String, Result> run = nics -> {
            Entry root = CongestionReader.withPlugin(
                    YamlReader.read("test.yaml", (TWO_TO_ONE + nics).getBytes(UTF_8)), plugin);
            return Sim.run(Study.of("", root, Study.Choices.NONE), 1)
                    .cases()
                    .get(0)
                    .result();
        };
        assertThat(gbps(run.apply("nic: {cc: dcqcn}"))).isCloseTo(1.84, within(0.03));
        assertThat(gbps(run.apply("nics: {0: {cc: slow}}"))).isGreaterThan(20);
    }
}
