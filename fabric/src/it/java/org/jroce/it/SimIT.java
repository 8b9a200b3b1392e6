package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command's outputs, as a script, a spreadsheet, a browser and tshark read them. No frame leaves the process. */
class SimIT {
    private static final String HOSTILE = "=</script><img src=x onerror=\"document.title='run'\">&amp;,";
    private static final String SCENARIO = """
            title: &name '%s'
            topology: {kind: custom, hosts: 3, switches: *name, link: 10G, links: [[0, *name], [1, *name], [2, *name]]}
            switch: {queues: {3: {pfc: true, xoff: 8KB, ecn: 12KB}}}
            traffic: {name: *name, tenant: *name, from: 0-1, to: 2, size: 300KB}
            cases: {*name : {}, plain: {nic.cc: none}}
            """.formatted(HOSTILE.replace("'", "''"));

    @TempDir
    Path folder;

    private Path scenario;

    @BeforeEach
    void save() throws IOException {
        scenario = Files.writeString(folder.resolve("a scenario.yaml"), SCENARIO);
    }

    private ProgramResult sim(Object... flags) {
        return Program.run(Jroce.LAUNCHER, "sim", scenario, List.of(flags));
    }

    @Test
    void aTraceGivesSlowdownAndAnFctFile() throws IOException {
        Path flows = Files.writeString(folder.resolve("flows.txt"), "1\n0 1 3 100 5000 2\n");
        Path fct = folder.resolve("fct.txt");
        String trace = "--set=traffic=[{pattern: trace, file: " + flows + "}]";
        JsonNode json = JsonOutput.of(
                sim(trace, "--case=plain", "--json", "--fct", fct).succeeded().out());

        assertThat(json.at("/slowdown")).hasSize(20);
        assertThat(json.at("/slowdown/19/p99").asDouble()).isBetween(1.0, 1.01);
        assertThat(Files.readString(fct)).startsWith("0b000001 0b000101 10000 100 5000 2000000000 ");
        assertThat(sim(trace, "--case=plain", "--fct", flows).err()).contains("must be different files");
        assertThat(flows).hasContent("1\n0 1 3 100 5000 2\n");
    }

    @Test
    void runningOutOfMemoryIsOneLine() {
        ProgramResult result = Program.run(
                "env",
                "JROCE_JAVA_OPTS=-Xmx24m",
                Jroce.LAUNCHER,
                List.of("sim", "training-cluster", "--sweep", "nic.mtu=1024,4096"));
        assertThat(result.status()).isOne();
        assertThat(result.err()).hasLineCount(1).contains("out of memory", " MiB", "JROCE_JAVA_OPTS=-Xmx", "--threads");
    }

    @Test
    void aMissingSbatchIsOneLine() {
        ProgramResult result = Program.run(
                "env",
                "PATH=" + folder,
                Path.of(System.getProperty("java.home"), "bin", "java"),
                List.of("-jar", Jroce.ROOT.resolve("cli/target/jroce.jar")),
                List.of("sim", scenario, "--slurm", "--keep", folder.resolve("kept")));
        assertThat(result.status()).isOne();
        assertThat(result.err()).hasLineCount(1).contains("needs Slurm's sbatch");
        assertThat(folder.resolve("kept")).doesNotExist();
    }

    @Test
    void theJsonHasItsKeysAndTheCsvTheSameFigures() throws IOException {
        JsonNode json = JsonOutput.of(
                sim("--json", "--csv", folder.resolve("csv")).succeeded().out());

        assertThat(json.at("/format_version").asInt()).isOne();
        assertThat(json.at("/data_packets").asInt()).isEqualTo(2 * 293);
        assertThat(json.at("/drops").intValue()).isZero();
        assertThat(List.of(
                        "/flows/1/goodput_gbps",
                        "/queues/0/mean_bytes",
                        "/queues/0/max_bytes",
                        "/pause_frames",
                        "/cnps",
                        "/cases/1/pause_frames"))
                .allMatch(key -> json.at(key).doubleValue() > 0);
        assertThat(json.at("/flows/0/tenant").asText()).isEqualTo(HOSTILE);

        CSVFormat format = CSVFormat.RFC4180.builder().setHeader().get();
        List<CSVRecord> rows = CSVParser.parse(Files.readString(folder.resolve("csv/flows.csv")), format)
                .getRecords();
        assertThat(rows).hasSize(4);
        assertThat(List.of(rows.get(0).get("case"), rows.get(0).get("tenant"))).containsOnly("'" + HOSTILE);
        assertThat(Double.parseDouble(rows.get(3).get("latency.p99_us")))
                .isEqualTo(json.at("/cases/1/flows/1/latency/p99_us").asDouble());
    }

    @Test
    void chromiumDrawsThePlotsAndShowsNamesAsText() {
        Path report = folder.resolve("report.html");
        sim("--report", report).succeeded();
        Document page = Chromium.render(report);

        assertThat(page.title()).isEqualTo(HOSTILE);
        assertThat(page.select("img, [src], [href]:not([href^=#])")).isEmpty();
        assertThat(page.select(".plot-row:has(canvas) h3").eachText())
                .containsExactly(
                        "Goodput by tenant",
                        "Goodput by flow",
                        "Paused links",
                        "The longest queues",
                        "DCQCN's rate",
                        "DCQCN's alpha");
        assertThat(page.select(".plot-legend button").eachText())
                .contains(HOSTILE, HOSTILE + " h0>h2", HOSTILE + ">h2 q3, bottleneck");
        assertThat(page.select("#case0 .topology circle")).hasSize(3);
        assertThat(page.select("#case1 .topology path.paused")).hasSize(2);
        assertThat(page.select("#case1 li.bottleneck").text()).contains(HOSTILE + ">h2 q3");
    }

    @Test
    void aCaptureHoldsValidFramesInOrderAndChangesNoResult() {
        Pcap last = new Pcap(folder.resolve("last.pcap"));
        Pcap first = new Pcap(folder.resolve("first.pcap"));
        String captured = sim("--json", "--pcap", last.file()).succeeded().out();
        assertThat(sim("--json", "--pcap", first.file(), "--pcap-link", "h0,s0").status())
                .isEqualTo(2);
        assertThat(sim("--json").out()).isEqualTo(captured);

        JsonNode json = JsonOutput.of(captured);
        last.assertScapyAgreesWithEveryIcrc();
        assertThat(last.count("ip.dsfield.ecn == 3 && ip.checksum.status == 1"))
                .isEqualTo(json.at("/marks").asInt());
        assertThat(last.count(Pcap.CNP)).isEqualTo(json.at("/cnps").asInt());
        assertThat(last.count("frame.time_delta < 0")).isZero();

        sim("--set", "topology={kind: star, hosts: 3, link: 10G}", "--pcap", first.file(), "--pcap-link", "h0,s0")
                .succeeded();
        assertThat(first.distinct("macc", "eth.dst", "macc.cbfc.enbv", "macc.cbfc.pause_time.c3"))
                .containsExactly("01:80:c2:00:00:01 0x0008 65535", "01:80:c2:00:00:01 0x0008 0");
    }

    @Test
    void badInputExitsWithTwoAndLosesNoFile() {
        ProgramResult misspelt = sim("--set", "nic.mut=4096");
        assertThat(misspelt.status()).isEqualTo(2);
        assertThat(misspelt.err()).contains("--set: nic.mut: unknown key; did you mean 'mtu'?");
        assertThat(sim("--report", scenario).status()).isEqualTo(2);
        assertThat(scenario).hasContent(SCENARIO);
    }
}
