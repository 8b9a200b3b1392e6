package org.jroce.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jroce.fabric.document.Entry;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code jroce sim --export}, and the way back through {@code jroce import}. */
class ExportTest {
    private SiteFolder site;

    @BeforeEach
    void copyFiles(@TempDir Path folder) throws IOException {
        site = SiteFolder.in(folder);
        site.write("site.yaml", site.run("import @config_db.json @nic.txt").out());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " --export-like @config_db.json"})
    void importSimulateExportAndImportAgainGivesTheSameSettings(String like) throws IOException {
        String first = site.imported("@config_db.json @nic.txt").toString();
        site.write("printed", site.run("sim --export @job.yaml" + like).out());
        assertThat(site.imported("@printed")).hasToString(first);
        assertThat(site.run("sim @job.yaml --export @out" + like).out()).contains("Gb/s");
        assertThat(site.imported("@out/sonic.json @out/nic.sh")).hasToString(first);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " --export-like @dynamic.json"})
    void soDoesTheDynamicBufferModel(String like) throws IOException {
        site.write("site.yaml", site.run("import @dynamic.json").out());
        site.run("sim @job.yaml --export=@out" + like);
        assertThat(site.imported("@out/sonic.json").get("switch"))
                .hasToString(site.imported("@dynamic.json").get("switch").toString());
    }

    @Test
    void aNetworkWithoutUplinksKeepsTheirSettings() throws IOException {
        site.write(
                "star.yaml",
                "{include: site.yaml, topology: {kind: star, hosts: 2}, traffic: [{from: 0, to: 1, size: 1KB}]}");
        site.write("printed", site.run("sim @star.yaml --export").out());
        assertThat(site.imported("@printed"))
                .hasToString(site.imported("@config_db.json @nic.txt").toString());
    }

    @Test
    void aChangeGoesIntoTheOperatorsOwnProfile() throws IOException {
        site.run("sim @job.yaml --set switch.queues.3.ecn.kmin=90KB --export=@out --export-like @config_db.json");
        JsonNode json = new ObjectMapper().readTree(site.read("out/sonic.json"));
        assertThat(json.at("/WRED_PROFILE/ROCE/green_min_threshold").textValue())
                .isEqualTo("90000");
        assertThat(json.at("/BUFFER_PG/Ethernet16|4/profile").textValue()).isEqualTo("far");
        assertThat(json.at("/BUFFER_POOL/in/size").textValue()).isEqualTo("20000000");
        assertThat(json.at("/BUFFER_QUEUE/Ethernet0|0-2/profile").textValue()).isEqualTo("lossy");
    }

    @Test
    void theFragmentCanBeLoadedOverTheOperatorsFile() {
        site.run("sim @job.yaml --set switch.dscp.10=3 --set switch.queues.3.ecn=off"
                + " --export=@out --export-like @config_db.json");
        Entry section = site.imported("@config_db.json @out/sonic.json").get("switch");
        assertThat(section.get("dscp").get("10")).hasToString("3");
        assertThat(section.get("queues").get("3").toString()).contains("ecn: false", "headroom: 250KB");
    }

    @Test
    void aSweepGivesItsBestPoint() {
        SiteFolder.Printed printed = site.run("sim @job.yaml --sweep nic.dcqcn.rpg_time_reset=70,80 --export");
        Matcher best = Pattern.compile("the best point, nic.dcqcn.rpg_time_reset=(\\d+)")
                .matcher(printed.err());
        assertThat(best.find()).isTrue();
        assertThat(printed.out())
                .contains("echo " + best.group(1) + " > \"/sys/class/net/$IF/ecn/roce_rp/rpg_time_reset\"");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "switch.queues.3.xoff.alpha=0.3;alpha of 0.3 became 1/4",
                "switch.queues.3.ecn.pmax=0.2%;became 1%",
                "switch.queues.3.weight=500;scaled down",
                "switch.watchdog.detection=1ms;1 ms became 100 ms",
                "switch.balancing=spray;switch.balancing is left out",
                "switches.spine0.buffer=9MB;several kinds of switch",
                "nics.1.retries=3;several kinds of NIC",
                "nic.cc=hpcc;the run had hpcc",
                "nic.dcqcn.preset=paper;clocked_alpha was off",
                "nic.weights.3=33;rounded to whole percentages"
            })
    void whatCannotBeExpressedIsSaid(String setting, String caveat) {
        SiteFolder.Printed printed = site.run("sim @job.yaml --export --set " + setting);
        assertThat(List.of(printed.out(), printed.err())).allMatch(text -> text.contains(caveat));
    }

    @Test
    void whatTheScenarioLeavesOutStaysAsItIs() throws IOException {
        site.write("site.yaml", "switch: {queues: {3: {ecn: 80KB}}}");
        assertThat(site.run("sim @job.yaml --export").out())
                .contains("\"green_max_threshold\": \"80000\"")
                .doesNotContain("pfc_enable", "BUFFER_POOL", "rpg_");
    }

    @Test
    void flagsThatDoNotGoTogetherAreRefused() {
        assertThat(site.refusal("sim @job.yaml --export --json")).contains("--export=FOLDER");
        assertThat(site.refusal("sim @job.yaml --export-like @config_db.json")).contains("needs --export");
        assertThat(site.refusal("sim @job.yaml --export=@nic.txt")).contains("not a folder");
        assertThat(site.refusal("sim @job.yaml --export --shard 1/2")).contains("takes no");
        assertThat(site.refusal("sim --merge @job.yaml --export=@out")).contains("needs the scenario");
    }
}
