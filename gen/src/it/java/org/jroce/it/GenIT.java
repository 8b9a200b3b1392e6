package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jroce.linux.unix.SocketFolder;
import org.jroce.verbs.internal.stat.StatServer;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code gen} on the hosts of a {@code jroce net}, and so through the live switch. */
class GenIT {
    @TempDir
    Path folder;

    private RunningNet network() {
        Needs.namespaces(); // An ordinary user could run this too, but NetIT shows that already.
        return new RunningNet(folder, Jroce.LAUNCHER, List.of());
    }

    private Path plan(String text) throws IOException {
        return Files.writeString(folder.resolve("plan.yaml"), "shell: \"'" + Jroce.LAUNCHER + "' net exec\"\n" + text);
    }

    private static Program gen(RunningNet net, Path plan, String flags, Object... more) {
        return new Program(
                "env",
                "--default-signal=INT",
                "JROCE_RUNTIME_DIR=" + net.runtime,
                "JROCE_JAVA_OPTS=-XX:TieredStopAtLevel=1",
                Jroce.LAUNCHER,
                "gen",
                plan,
                "--json",
                "--peer-timeout",
                120,
                Program.words(flags),
                List.of(more));
    }

    /**
     * The rate is so low, and the queues last so long, that the figures do not depend on this machine. The NICs are not
     * held to the links' rate, because a pacer loses the time for which it is not run.
     */
    @Test
    void anIncastAgreesWithTheSimulator() throws IOException {
        Path plan = plan("""
                hosts:
                %s
                topology: {kind: star, hosts: 9, link: 10M, delay: 50us}
                switch:
                  queues:
                    3: {ecn: off, limit: 2MB, weight: 3}
                    4: {ecn: off, limit: 2MB, weight: 1}
                nic: {mtu: 1024, window: 32, timeout: 4s}
                nics: {0: {window: 64}}
                traffic:
                  - {tenant: heavy, pattern: incast, from: 0-3, to: h8, size: 4KiB, repeat: forever, priority: 3}
                  - {tenant: light, op: send, from: 4-7, to: 8, size: 4KiB, repeat: forever, priority: 4}
                duration: 7s
                warmup: 2s
                """.formatted(IntStream.range(0, 9)
                .mapToObj(host -> "  - {name: h" + host + ", flags: --warm_up 0 --line-rate 10G}")
                .collect(Collectors.joining("\n"))));
        Path report = folder.resolve("gen.html");
        try (RunningNet net = network().up("--hosts 9 --rate 10M --config plan.yaml")) {
            JsonNode cases = JsonOutput.of(gen(net, plan, "--compare --report", report)
                            .await()
                            .succeeded()
                            .out())
                    .get("cases");

            assertThat(cases.findValuesAsText("case")).containsExactly("real", "simulated");
            JsonNode real = cases.get(0);
            JsonNode simulated = cases.get(1);
            assertThat(goodputOf(real.get("total"))).isCloseTo(goodputOf(simulated.get("total")), withinPercentage(15));
            for (int flow = 0; flow < 8; flow++) {
                assertThat(shareOf(real, flow))
                        .as("the share of flow %d", flow)
                        .isCloseTo(shareOf(simulated, flow), withinPercentage(15));
            }
            assertThat(shareOf(simulated, 0) / shareOf(simulated, 4))
                    .as("the shares are far from equal")
                    .isGreaterThan(4);
        }
        Document page = Chromium.render(report);
        assertThat(page.select(".plot-row:contains(Goodput by tenant) figure:has(canvas)"))
                .map(figure ->
                        figure.attr("data-case") + " " + figure.select("button").eachAttr("class"))
                .containsExactly("real [line0, line1]", "simulated [line0, line1]");
        assertThat(page.select("#case0 figcaption").text()).isEqualTo("Hosts");
    }

    @Test
    void eachSeedIsARunOnTheHosts() throws IOException {
        Path plan = plan("""
                hosts: [{name: h0, flags: --warm_up 0}, {name: h1, flags: --warm_up 0}]
                topology: {kind: star, hosts: 2, link: 100M}
                nic: {timeout: 4s}
                traffic: {from: h0, to: h1, size: 1KiB, repeat: 5}
                """);
        try (RunningNet net = network().up("--hosts 2")) {
            ProgramResult result = gen(net, plan, "--seeds 2 --compare").await().succeeded();
            assertThat(result.err()).contains("running seed=2", "simulating seed=2");
            assertThat(JsonOutput.of(result.out()).get("cases")).hasSize(2).allSatisfy(each -> {
                assertThat(each.at("/seeds/values")).hasToString("[1,2]");
                assertThat(each.at("/seeds/total/latency/messages/mean").asDouble())
                        .isEqualTo(5);
            });
        }
    }

    private static double goodputOf(JsonNode some) {
        return some.get("goodput_gbps").asDouble();
    }

    private static double shareOf(JsonNode result, int flow) {
        return goodputOf(result.get("flows").get(flow)) / goodputOf(result.get("total"));
    }

    @Test
    void aHostThatFailsIsNamedAndCtrlCKeepsTheOthersResults() throws IOException {
        Path plan = plan("""
                hosts:
                  - {name: h0, flags: --warm_up 0}
                  - {name: h1, flags: --warm_up 0, command: "echo $$ > %1$s/pid; exec '%2$s'"}
                  - {name: h2, flags: --warm_up 0}
                  - "x; touch touched"
                nic: {timeout: 4s}
                traffic:
                  - {from: [h0, h1, 3], to: h2, size: 1KiB, every: 10ms}
                """.formatted(folder, Jroce.LAUNCHER));
        Path rows = folder.resolve("rows.csv");
        try (RunningNet net = network().up("--hosts 3")) {
            Program gen = gen(net, plan, "-D 600", "--timeline", rows).awaitOutput("CNPs");
            assertThat(Files.readAllLines(rows))
                    .as("rows are written as they come")
                    .anyMatch(row -> row.matches("20\\d\\d-.*Z,,h1>h2,default,1.0,.*"));
            ProcessHandle.of(Long.parseLong(
                            Files.readString(folder.resolve("pid")).strip()))
                    .orElseThrow()
                    .destroyForcibly();
            ProgramResult result = gen.awaitOutput("h1 failed").signal("INT").await();

            JsonNode flows = JsonOutput.of(result.out()).get("flows");
            assertThat(flows)
                    .map(flow -> flow.get("failure").asText())
                    .containsExactly("null", "h1 has failed", "x; touch touched has failed");
            assertThat(flows.get(0).get("latency").get("messages").asLong()).isPositive();
            assertThat(flows.get(1).get("bytes").asLong()).isPositive();
            assertThat(result.err()).contains("there is no host 'x; touch touched'");
            Wait.until(
                    () -> "the end of the agents",
                    () -> StatServer.askAll(new SocketFolder(net.runtime)).size() == 3);
        }
    }
}
