package org.jroce.fabric;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jroce.fabric.document.ScenarioError;
import org.jroce.fabric.document.YamlReader;
import org.jroce.fabric.report.Csv;
import org.jroce.fabric.report.FctFiles;
import org.jroce.fabric.report.SimReport;
import org.jroce.fabric.report.Summary;
import org.jroce.fabric.result.FlowLog;
import org.jroce.fabric.result.FlowResult;
import org.jroce.fabric.result.LinkResult;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.result.SimOutcome;
import org.jroce.fabric.run.Study;
import org.jroce.fabric.run.StudyResult;
import org.jroce.fabric.scenario.Scenario;
import org.jroce.fabric.switching.Ecn;
import org.jroce.fabric.traffic.PoissonArrivals;
import org.jroce.fabric.traffic.SizeDistribution;
import org.jsoup.Jsoup;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The topology, flow and size files of the ns-3 models. */
class ResearchFilesTest {
    /** The switches are 0 and 3, so no host's ID is its number. */
    private static final String TOPOLOGY = """
            5 2 4
            0 3
            0 1 100Gbps 0.001ms 0
            2 0 100Gbps 1000ns 0.000000
            0 3 400Gbps 1us 0
            3 4 25Gbps 0.002ms 0
            0 9 100Gbps 0.001ms 0

            Words about the format.
            """;

    private static final String FLOWS = """
            3
            1 4 3 100 5000 2.000001
            4 2 5 200 70 2.001
            1 4 3 100 1 2.002
            1 0 3 100 5000 1
            """;

    private static final String TRACE = """
            topology: {kind: ns3, file: topology.txt}
            traffic: [{pattern: trace, file: flows.txt}]
            """;

    private static final String POISSON = """
            topology: {kind: star, hosts: 2, link: 100G}
            traffic: [{pattern: poisson, load: 10%, sizes: sizes.txt, stop: 1ms}]
            """;

    @TempDir
    private Path folder;

    @BeforeEach
    void writeFiles() throws IOException {
        write("topology.txt", TOPOLOGY);
        write("flows.txt", FLOWS);
    }

    private Path write(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    private Scenario scenario(String yaml) throws IOException {
        return Scenario.of(YamlReader.read(write("scenario.yaml", yaml)));
    }

    private StudyResult study(String yaml) throws IOException {
        return Sim.run(Study.of("", YamlReader.read(write("scenario.yaml", yaml)), Study.Choices.NONE), 1);
    }

    private SimOutcome run(String yaml) throws IOException {
        return study(yaml).cases().get(0).outcome();
    }

    private List<String> fctLines() throws IOException {
        return FctFiles.textLines(run(TRACE)).toList();
    }

    private SizeDistribution sizes(String yaml) throws IOException {
        return ((PoissonArrivals) scenario(yaml).traffic().get(0)).sizes();
    }

    @Test
    void resultsUseTheFilesOwnIds() throws IOException {
        Result result = run(TRACE).result();
        assertThat(result.flows())
                .extracting(flow -> flow.name() + " " + flow.priority() + " " + flow.bytes())
                .containsExactly("h1>h4 3 5001", "h4>h2 5 70");
        assertThat(result.links()).extracting(LinkResult::name).contains("h4>s3", "s0>s3", "s0>h1");
        assertThat(result.findings())
                .filteredOn(finding -> finding.kind().equals("left_out"))
                .satisfiesExactly(
                        links -> assertThat(links.text()).contains("topology.txt:7"),
                        flows -> assertThat(flows.text()).contains("flows.txt:5"));
        assertThat(fctLines())
                .satisfiesExactly(
                        line -> assertThat(line).matches("0b000101 0b000401 10000 100 5000 2000001000 \\d+ \\d+\n"),
                        line -> assertThat(line).startsWith("0b000401 0b000201 10000 200 70 2001000000 "),
                        line -> assertThat(line).startsWith("0b000101 0b000401 10001 100 1 2002000000 "));
    }

    @Test
    void anOutcomeSurvivesJson() throws IOException {
        ObjectMapper mapper =
                new ObjectMapper().setVisibility(PropertyAccessor.IS_GETTER, JsonAutoDetect.Visibility.NONE);
        SimOutcome copy = mapper.readValue(mapper.writeValueAsBytes(run(TRACE)), SimOutcome.class);
        assertThat(FctFiles.textLines(copy)).containsExactlyElementsOf(fctLines());
    }

    @Test
    void aScenarioListsItsFiles() throws IOException {
        String yaml = TRACE.replace("}]", "}, {pattern: poisson, sizes: a.txt}, {pattern: poisson, sizes: hadoop}]");
        assertThat(Scenario.filesOf(YamlReader.read(write("scenario.yaml", yaml))))
                .containsExactly(folder.resolve("topology.txt"), folder.resolve("flows.txt"), folder.resolve("a.txt"));
    }

    @Test
    void otherKeysNameNodesByTheFilesIds() throws IOException {
        String yaml = "topology: {kind: ns3, file: topology.txt, links: [{between: [0, 3], link: 1G}]}\n";
        Result result =
                run(yaml + "traffic: [{pattern: incast, to: 4, size: 1MB}]").result();
        assertThat(result.flows()).extracting(FlowResult::name).containsExactly("h1>h4", "h2>h4");
        assertThat(Sim.gbps(result)).isBetween(0.9, 1.0);
        assertThatThrownBy(() -> scenario(yaml + "traffic: [{from: 3, to: 4, size: 1MB}]"))
                .hasMessageContaining("node 3 is a switch");
    }

    @Test
    void theIdleTimeIsInNoAverageAndNoPlot() throws IOException {
        write("flows.txt", "1\n1 2 3 100 1000000 2");
        SimOutcome outcome = run(TRACE);
        assertThat(Sim.gbps(outcome.result())).isBetween(85.0, 100.0);
        assertThat(Sim.queue(outcome.result(), "s0>h2 q3").throughputGbps()).isGreaterThan(85);
        assertThat(outcome.plots()).allMatch(plot -> plot.startUs() == 2e6 && plot.stepUs() == 1);
        assertThatThrownBy(() -> scenario(TRACE + "duration: 10ms")).hasMessageContaining("first flow starts at 2 s");
        assertThat(Sim.finding(run(TRACE + "warmup: 1ms").result(), "warmup").text())
                .contains("leaves no flow out");
    }

    @Test
    void filesMayBeSavedInAnyUsualWay() throws IOException {
        List<String> expected = fctLines();
        write("topology.txt", "\uFEFF" + TOPOLOGY.replace("\n", " # note\r\n").replace("0 3 #", "0\r\n3 #"));
        Files.writeString(
                folder.resolve("flows.txt"),
                FLOWS.replace(" ", "\t").replace("\n", "\r\r").strip(),
                UTF_16);
        assertThat(fctLines()).isEqualTo(expected);
    }

    @Test
    void conWeavesFlowsHaveNoPort() throws IOException {
        write("flows.txt", "1 \n2 1 3 167 2.000000025\n");
        assertThat(fctLines()).singleElement().asString().startsWith("0b000201 0b000101 10000 100 167 2000000025 ");
    }

    @Test
    void theGeneratorsSpareDigitIsNoMistake() throws IOException {
        write("flows.txt", "973 \n" + "2 1 3 100 10 2\n".repeat(97));
        assertThat(fctLines()).hasSize(97);
    }

    @Test
    void aLinkLosesFramesAtItsErrorRate() throws IOException {
        write("topology.txt", TOPOLOGY.replace("25Gbps 0.002ms 0", "25Gbps 0.002ms 1e-2"));
        write("flows.txt", "2\n1 2 3 100 1000000 0\n4 1 3 100 1000000 0");
        assertThat(run(TRACE).result().links())
                .filteredOn(link -> link.drops() > 0)
                .extracting(LinkResult::name)
                .contains("h4>s3")
                .isSubsetOf("h4>s3", "s3>h4");
    }

    @Test
    void theMtuIsThatOfTheFilesModelUnlessOneIsSet() throws IOException {
        assertThat(scenario(TRACE).hosts()).allMatch(host -> host.pathMtuBytes() == 1000);
        assertThat(scenario(TRACE + "nic: {mtu: 4096}").hosts()).allMatch(host -> host.pathMtuBytes() == 4096);
    }

    @Test
    void simAisNvSwitchesAndSecondLinksAreLeftOutWithANotice() throws IOException {
        write("topology.txt", """
                6 2 1 2 7 H100
                3 4 5
                0 3 2880Gbps 0.000025ms 0
                0 4 200Gbps 0.0005ms 0
                0 5 200Gbps 0.0005ms 0
                1 3 2880Gbps 0.000025ms 0
                1 4 200Gbps 0.0005ms 0
                1 5 200Gbps 0.0005ms 0
                4 5 400Gbps 0.0005ms 0
                """);
        write("flows.txt", "1\n0 1 3 100 90000 2");
        Result result = run(TRACE).result();
        assertThat(result.dataPackets()).isEqualTo(10);
        assertThat(result.links())
                .extracting(LinkResult::name)
                .containsExactlyInAnyOrder("h0>s4", "s4>h0", "h1>s4", "s4>h1", "s4>s5", "s5>s4");
        assertThat(result.findings().toString())
                .contains("NVSwitches", "several links to 2 hosts", "no link to 1 host");
    }

    @Test
    void anEcnThresholdAsATimeFollowsEachPortsRate() throws IOException {
        Scenario scenario = scenario(TRACE + "switch: {queues: {3: {ecn: {kmin: 32us, kmax: 128 us, pmax: 20%}}}}");
        assertThat(scenario.switches().get(1).ports())
                .extracting(port -> port.queues().get(3).ecn())
                .containsExactly(new Ecn(1_600_000, 6_400_000, 0.2), new Ecn(100_000, 400_000, 0.2));
    }

    @Test
    void eachCaseHasItsOwnFctFileAndAllShareTheCsv() throws IOException {
        StudyResult study = study(TRACE + "cases: {'=a/b': {}, short: {duration: 2001001us}}");
        assertThat(study.cases())
                .extracting(each -> FctFiles.pathOf(Path.of("out", "fct.txt"), study, each))
                .containsExactly(Path.of("out", "fct_%3Da%2Fb.txt"), Path.of("out", "fct_short.txt"));
        assertThat(FctFiles.textLines(study.cases().get(1).outcome())).hasSize(1);
        List<String> rows = Csv.of(study).get("fct.csv").map(String::strip).toList();
        assertThat(rows).hasSize(7);
        assertThat(rows.get(1)).matches("'=a/b,default,1,4,3,100,5000,2000001000,(\\d+),\\d+,1.000\\d,finished");
        assertThat(rows.get(5)).matches("short,default,4,2,5,200,70,2001000000,,\\d+,,unfinished");
        assertThat(rows.get(6)).endsWith(",not_started");
        assertThat(Summary.of(study)).contains("Of 3 flows, 1 finished, 1 did not finish, 1 never started.");
        assertThat(Jsoup.parse(SimReport.of(study)).select(".slowdown"))
                .hasSize(3)
                .allMatch(figure -> figure.select("circle.line1").size() == 20
                        && figure.text().contains("=a/b"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"0 0\n1000 50\n1000 60\n3000 100", "0 0\r\n1e3 0.5\r\n1000 0.6\r\n3000 1\r\n"})
    void aFileOfSizesInterpolates(String text) throws IOException {
        write("sizes.txt", text);
        assertThat(sizes(POISSON).meanBytes()).isCloseTo(0.5 * 500 + 0.1 * 1000 + 0.4 * 2000, within(1e-6));
    }

    @Test
    void aMixHasOnlyItsOwnSizes() throws IOException {
        FlowLog log = run(POISSON.replace("sizes.txt", "{exact: {64KB: 10%, 1KB: 90%}}"))
                .flowLog();
        Map<Long, Long> counts = IntStream.range(0, log.size())
                .boxed()
                .collect(Collectors.groupingBy(log::bytes, Collectors.counting()));
        assertThat(counts).containsOnlyKeys(1000L, 64_000L);
        assertThat(counts.get(64_000L) / (double) log.size()).isBetween(0.06, 0.14);
        assertThatThrownBy(() -> sizes(POISSON.replace("sizes.txt", "{exact: {64KB: 10%, 1KB: 100%}}")))
                .hasMessageContaining("add up to 100%");
    }

    /** A semicolon stands for the end of a line. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            flows.txt    | 1;1 3 3 100 5 2               | :2: dst: node 3 is a switch
            flows.txt    | 1;0 1 3 100 5 2               | :2: src: node 0 is a switch
            flows.txt    | 1;1 7 3 100 5 2               | :2: dst: the topology has no host 7
            flows.txt    | 1;4 4 3 100 5 2               | :2: host 4 cannot send to itself
            flows.txt    | 1;1 2 8 100 5 2               | :2: priority: must be a whole number from 0 to 7
            flows.txt    | 1;1 2 3 100 0 2               | :2: bytes: must be a whole number from 1
            flows.txt    | 1;1 2 3 100 5 2,5             | :2: start_s: must be a number
            flows.txt    | 1;1 2 3 100 5 1e999999999     | :2: start_s: must be a number
            flows.txt    | 1;1 2 3 1000 2.0 9.5          | :2: expected 'src dst priority dport bytes start_s'. The
            flows.txt    | 2;1 2 3 100 5 2;;1 2 3 5 2    | :4: expected flow 2 of 2
            flows.txt    | 2;1 2 3 100 5 2;1 2 3 100 5 1 | :3: this flow starts before
            flows.txt    | 3;1 2 3 100 5 2               | :2: the file ends after 1 flow
            flows.txt    | 1 2 3 100 5 2                 | :1: expected the number of flows
            flows.txt    | 20000000;1 2 3 100 5 2        | :1: a trace may have at most
            topology.txt | ""                            | :1: expected 'NODES SWITCHES LINKS'
            topology.txt | 20000 1 19999                 | :1: these counts leave 19,999 hosts
            topology.txt | 3 1 2;0 1                     | :2: expected the IDs of the switches
            topology.txt | 3 1 2;0;0 1 1Gbps 1us 0       | :3: expected link 2 of 2
            topology.txt | 3 1 2;0;0 3 1Gbps 1us 0       | :3: node: must be a whole number from 0 to 2
            topology.txt | 3 1 2;0;1 2 1Gbps 1us 0       | :3: a link joins a switch
            topology.txt | 3 1 2;0;0 1 fast 1us 0        | :3: rate: 'fast' is not a rate
            topology.txt | 3 1 2;0;0 1 1Gbps 1us 2       | :3: error rate: must be a number from 0 to 1
            sizes.txt    | 0 0;10 50;5 100               | :3: neither the size nor the percentage
            sizes.txt    | 0 0;10 50                     | :2: the last row must reach 100
            sizes.txt    | 0 0;0 100                     | :2: the mean size
            """)
    void aMistakeIsRefusedWithItsFileAndLine(String name, String text, String message) throws IOException {
        Path file = write(name, text.replace(';', '\n'));
        assertThatThrownBy(() -> scenario(name.equals("sizes.txt") ? POISSON : TRACE))
                .isInstanceOf(ScenarioError.class)
                .hasMessageStartingWith(file + message);
    }

    @Test
    void aMissingFileIsNamedWithTheKeyThatAsksForIt() {
        assertThatThrownBy(() -> scenario(POISSON))
                .hasMessageEndingWith("traffic.0.sizes: " + folder.resolve("sizes.txt") + " does not exist");
    }
}
