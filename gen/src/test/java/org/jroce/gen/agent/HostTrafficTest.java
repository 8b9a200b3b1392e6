package org.jroce.gen.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jroce.core.units.Time;
import org.jroce.fabric.document.YamlReader;
import org.jroce.fabric.result.FlowResult;
import org.jroce.fabric.run.Simulation;
import org.jroce.fabric.traffic.FlowProgress;
import org.jroce.fabric.traffic.Latencies;
import org.jroce.gen.plan.LabPlan;
import org.jroce.gen.protocol.FlowCensus;
import org.jroce.gen.protocol.HostJob;
import org.jroce.gen.protocol.HostReport;
import org.jroce.gen.protocol.Lines;
import org.jroce.gen.protocol.Order;
import org.jroce.gen.protocol.QpEnd;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.MemoryNetwork;
import org.jroce.verbs.Threading;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Three agents' traffic on a network in memory. Jobs and readings pass through their lines of JSON. */
class HostTrafficTest {
    private static LabPlan planOf(String traffic) {
        String text = "hosts: [a, b, c]\ntopology: {kind: star, hosts: 3, link: 1G}\nnic: {timeout: off}\ntraffic: ["
                + traffic + "]";
        return LabPlan.of(YamlReader.read("plan", text.getBytes(UTF_8)), null, flags -> {});
    }

    private static Map<Integer, HostReport.FlowReading> run(String traffic) throws InterruptedException {
        LabPlan plan = planOf(traffic);
        FlowCensus census = new FlowCensus(plan.scenario().traffic(), plan.labHosts());
        List<HostJob.JobPart> parts = IntStream.range(0, census.shapes().size())
                .mapToObj(census::partOf)
                .distinct()
                .toList();
        Map<Integer, HostReport.FlowReading> last = new TreeMap<>();
        try (MemoryNetwork network = MemoryNetwork.open()) {
            DeviceOptions options =
                    DeviceOptions.builder().threading(Threading.CALLER).build();
            List<Device> devices =
                    Stream.generate(() -> network.addDevice(options)).limit(3).toList();
            List<HostJob.LabHost> hosts = IntStream.range(0, 3)
                    .mapToObj(host -> plan.labHost(
                            host, devices.get(host).addresses().get(0).getHostAddress(), 4096))
                    .toList();
            List<HostTraffic> agents = IntStream.range(0, 3)
                    .mapToObj(host -> {
                        Order order = new Order.Prepare(new HostJob(
                                host, hosts, parts, List.of(), new HostJob.Timing(Time.NEVER, 0, Time.SECOND_NS), 1));
                        HostJob job = ((Order.Prepare) Lines.parse("a banner " + Lines.of(order), Order.class)
                                        .orElseThrow())
                                .job();
                        return new HostTraffic(
                                devices.get(host),
                                job,
                                reading -> ((HostReport.Reading) Lines.parse(Lines.of(reading), HostReport.class)
                                                .orElseThrow())
                                        .flows()
                                        .forEach(flow -> last.put(flow.flow(), flow)));
                    })
                    .toList();
            List<QpEnd> ends = agents.stream()
                    .flatMap(agent -> agent.prepare(Duration.ZERO).stream())
                    .toList();
            IntStream.range(0, 3)
                    .forEach(host -> agents.get(host)
                            .connect(ends.stream()
                                    .filter(end -> end.forHost() == host)
                                    .toList()));
            long startNs = System.nanoTime();
            agents.forEach(agent -> agent.start(startNs));
            while (agents.stream().anyMatch(HostTraffic::hasRunningFlows)) {
                for (HostTraffic agent : agents) {
                    agent.step(0);
                }
            }
            agents.forEach(HostTraffic::stop);
        }
        assertThat(last.values()).allMatch(flow -> flow.progress().finishedNs() != Time.NEVER);
        return last;
    }

    @ParameterizedTest
    @ValueSource(strings = {"write", "write_imm", "send", "read"})
    void allToAllDeliversEveryMessage(String op) throws InterruptedException {
        assertThat(run("{pattern: all-to-all, size: 3001B, repeat: 300, op: " + op + "}")
                        .values())
                .hasSize(6)
                .allSatisfy(flow -> {
                    assertThat(flow.progress().deliveredBytes()).isEqualTo(300 * 3001);
                    assertThat(Latencies.summaryOf(Stream.of(flow.progress().latencies()))
                                    .messages())
                            .isEqualTo(300);
                });
    }

    @Test
    void burstsWaitForTheirTime() throws InterruptedException {
        FlowProgress flow = run("{from: a, to: c, size: 1KB, burst: 4, every: 10ms, repeat: 12, start: 5ms}")
                .get(0)
                .progress();
        assertThat(flow.deliveredBytes()).isEqualTo(12_000);
        assertThat(flow.finishedNs()).isGreaterThan(25 * Time.MILLISECOND_NS);
    }

    @ParameterizedTest
    @CsvSource({"ring-allreduce, 4", "allgather, 2"})
    void aRingPassesItsChunksFromHostToHost(String pattern, int steps) throws InterruptedException {
        assertThat(run("{pattern: " + pattern + ", size: 30KB, repeat: 5}").values())
                .hasSize(3)
                .allSatisfy(rank -> {
                    assertThat(rank.messages()).isEqualTo(5);
                    assertThat(rank.progress().deliveredBytes()).isEqualTo(5 * steps * 10_000);
                });
    }

    @ParameterizedTest
    @ValueSource(strings = {"{1KB: 50%, 9KB: 100%}", "{exact: {1KB: 50%, 9KB: 50%}}", "FILE"})
    void randomArrivalsAreThoseOfTheSimulator(String sizes, @TempDir Path folder)
            throws InterruptedException, IOException {
        Path file = Files.writeString(folder.resolve("sizes.txt"), "0 0\n1000 50\n9000 100\n");
        String traffic = "{pattern: poisson, load: 10%, stop: 40ms, op: send, sizes: "
                + sizes.replace("FILE", file.toString()) + "}";
        List<FlowResult> simulated = new Simulation(planOf(traffic).scenario())
                .run(share -> {})
                .result()
                .flows();
        assertThat(run(traffic).values())
                .map(flow -> flow.progress().deliveredBytes())
                .containsExactlyElementsOf(
                        simulated.stream().map(FlowResult::bytes).toList());
    }
}
