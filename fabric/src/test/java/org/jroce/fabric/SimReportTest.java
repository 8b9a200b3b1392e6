package org.jroce.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jroce.fabric.report.Csv;
import org.jroce.fabric.report.SimReport;
import org.jroce.fabric.report.Summary;
import org.jroce.fabric.result.FlowResult;
import org.jroce.fabric.run.StudyResult;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Element;
import org.junit.jupiter.api.Test;

/** What a page says. {@code SimPagesIT} tests how it looks. */
class SimReportTest {
    private static final String VICTIM = """
            topology: {kind: leaf-spine, leaves: 2, spines: 1, hosts_per_leaf: 4, link: 10G}
            switch: {queues: {3: {pfc: true, xoff: 20KB, ecn: 10KB}}}
            traffic:
              - {tenant: incast, from: [0, 5, 6], to: 4, size: 1MB, repeat: forever}
              - {tenant: bystander, from: 1, to: 7, size: 1MB, repeat: forever}
            duration: 3ms
            warmup: 1ms
            cases: {pfc-alone: {nic.cc: none}, dcqcn: {}, reversed: {traffic.0.from: [6, 5, 2]}}
            """;
    private static final String PROBED = """
            topology: {kind: star, hosts: 3, link: 10G}
            traffic: [{tenant: a, from: 0, to: 2, size: 10KB, repeat: forever}, {pattern: probe, from: 1, to: 2}]
            duration: 1ms
            """;

    private static StudyResult run(String yaml, String... changes) {
        return Sim.run(Sim.study(yaml, changes), 1);
    }

    private static Document pageOf(StudyResult study) {
        return Jsoup.parse(SimReport.of(study));
    }

    private static List<JsonNode> linesOf(Element figure) {
        try {
            return new ObjectMapper()
                    .readTree(figure.attr("data-plot"))
                    .get("lines")
                    .valueStream()
                    .toList();
        } catch (JsonProcessingException e) {
            throw new AssertionError(e);
        }
    }

    private static List<JsonNode> linesOf(Document page, String title) {
        return linesOf(page.expectFirst(".plot-row:contains(" + title + ") [data-plot]"));
    }

    @Test
    void aThingHasOneColourInEveryPlotAndCase() {
        Map<String, String> colours = new HashMap<>();
        for (Element figure : pageOf(run(VICTIM)).select("[data-plot]")) {
            assertThat(linesOf(figure)).map(line -> line.get("classes")).doesNotHaveDuplicates();
            for (JsonNode line : linesOf(figure)) {
                String colour = line.get("classes").asText();
                assertThat(colours.computeIfAbsent(line.get("name").asText(), name -> colour))
                        .as(line.get("name").asText())
                        .isEqualTo(colour);
            }
        }
        assertThat(colours).hasSizeGreaterThan(10).containsEntry("h1>h7", colours.get("bystander"));
        assertThat(colours).containsEntry("h1>leaf0", colours.get("bystander")).containsEntry("leaf1>h4 q3", "line6");
    }

    @Test
    void theVictimIsNamedWithHowLongItWasPaused() {
        StudyResult study = run(VICTIM);
        Document page = pageOf(study);
        double pausedMs = 2
                * study.cases().get(0).result().links().stream()
                        .filter(link -> link.name().equals("h1>leaf0"))
                        .findAny()
                        .orElseThrow()
                        .pausedShare();

        String text = page.select("#case0 .victim").text();
        assertThat(text).startsWith("The flow h1>h7 of the tenant bystander does not pass leaf1>h4 q3");
        assertThat(Double.parseDouble(text.replaceFirst(".* paused for (\\S+) ms of the 2 ms .*", "$1")))
                .isCloseTo(pausedMs, withinPercentage(1));
        assertThat(linesOf(page, "Goodput by tenant"))
                .filteredOn(line -> line.get("strong").asBoolean())
                .map(line -> line.get("name").asText() + ", " + line.get("note").asText())
                .singleElement()
                .asString()
                .startsWith("bystander, paused ");
        assertThat(page.select("#tables0 .marked td:first-child").eachText())
                .contains("bystander", "h1>h7", "leaf1>h4 q3", "h1>leaf0");
        assertThat(pageOf(run(VICTIM, "traffic.1.to=4")).select(".victim")).isEmpty();
    }

    @Test
    void aTenantsLineIsTheSumOfItsFlows() {
        StudyResult study = run(VICTIM, "warmup=0s");
        JsonNode incast = linesOf(pageOf(study), "Goodput by tenant").get(0);
        assertThat(incast.get("values")
                        .valueStream()
                        .mapToDouble(JsonNode::asDouble)
                        .average()
                        .orElseThrow())
                .isCloseTo(Sim.tenant(study.cases().get(0).result(), "incast").goodputGbps(), withinPercentage(0.5));
    }

    @Test
    void flowsWithTheSameEndsAreNumberedButNotInTheResults() {
        StudyResult study = run(PROBED, "traffic.0.qps=2");
        Document page = pageOf(study);
        List<String> names = List.of("h0>h2 #1", "h0>h2 #2", "h1>h2");
        assertThat(linesOf(page, "Goodput by flow"))
                .map(line -> line.get("name").asText())
                .isEqualTo(names);
        assertThat(page.select("figure:contains(Flows, and) td:first-child").eachText())
                .isEqualTo(names);
        assertThat(Summary.of(study)).contains(names);
        assertThat(Csv.of(study).get("timeline.csv").collect(Collectors.joining()))
                .contains("h0>h2")
                .doesNotContain("#");
        assertThat(study.cases().get(0).result().flows())
                .map(FlowResult::name)
                .containsExactly("h0>h2", "h0>h2", "h1>h2");
    }

    @Test
    void aLatencySaysWhoseItIs() {
        String sweep = PROBED + "sweep: {nic.mtu: [1024, 4096]}";
        StudyResult probed = run(sweep);
        assertThat(Summary.of(probed)).contains("probe latency p99", "over the messages of the probes alone");
        assertThat(pageOf(probed).select(".pareto text").eachText()).contains("p99 latency of the probes (log scale)");
        assertThat(Summary.of(run(sweep, "traffic.1={from: 1, to: 2, size: 1KB}")))
                .contains("over the messages of all flows.");
        assertThat(Summary.of(run(sweep, "traffic.0.size=1GB"))).contains("over the messages of probes.");

        assertThat(Summary.of(run(PROBED, "traffic.1.tenant=a"))).contains("latency of", "probes alone");
        assertThat(Summary.of(run(PROBED))).doesNotContain("latency of");
    }

    @Test
    void thePictureOfALargeNetworkIsSmall() {
        Document page = pageOf(run("""
                topology: {kind: leaf-spine, leaves: 16, spines: 4, hosts_per_leaf: 32, link: 10G}
                traffic: {from: 0-7, to: 500, size: 100KB}
                """));
        assertThat(page.select(".topology").outerHtml()).hasSizeLessThan(10_000);
        assertThat(page.select(".topology").text())
                .contains("4 switches: spine0 to spine3", "512 hosts", "64 links", "bottleneck: 1");
    }
}
