package org.jroce.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jroce.fabric.document.Entry;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code jroce import}. */
class ImportTest {
    private SiteFolder site;

    @BeforeEach
    void copyFiles(@TempDir Path folder) throws IOException {
        site = SiteFolder.in(folder);
    }

    @Test
    void aSwitchsTablesAreFollowedFromDscpToQueueAndPriorityGroup() {
        Entry root = site.imported("@config_db.json");
        Entry section = root.get("switch");
        assertThat(root.get("topology")).hasToString("{link: 100G, uplink: 400G, cable: 3m, uplink_cable: 60m}");
        assertThat(section.get("buffer")).hasToString("24MB");
        assertThat(section.get("queues").get("3"))
                .hasToString("{pfc: true, ecn: {kmin: 150KB, kmax: 1536KiB, pmax: 7%}, xoff: {alpha: 1/4},"
                        + " xon_offset: 3KB, headroom: 250KB, weight: 80}");
        assertThat(section.get("queues").get("1"))
                .hasToString("{pfc: false, ecn: false, limit: {alpha: 2}, weight: 20}");
        assertThat(section.get("queues").get("6"))
                .hasToString("{pfc: false, ecn: false, limit: 500KB, weight: strict}");
        assertThat(section.get("dscp").toString()).startsWith("{3: 3, 8: 0,").doesNotContain("26:", "48:");
        assertThat(section.get("watchdog")).hasToString("{detection: 300ms, restoration: 900ms}");
        assertThat(section.get("ports")).hasToString("{h*: {queues: {3: {headroom: 70KB}}}}");
    }

    @Test
    void whatIsLeftOutIsSaidTwice() {
        SiteFolder.Printed printed = site.run("import @config_db.json @nic.txt");
        assertThat(List.of(printed.out(), printed.err()))
                .allSatisfy(text -> assertThat(text)
                        .contains("Left out Ethernet12: unlike Ethernet0 in speed", "TC_TO_DSCP_MAP", "SCHEDULER|first")
                        .contains("shared headroom pool (4 MB)", "receive buffers")
                        .doesNotContain("Ethernet32"));
    }

    @Test
    void theSettingsAreReviewed() throws IOException {
        site.write("more.sh", "mlnx_qos -i wire0 --pfc 0,0,0,0,0,1,0,0");
        assertThat(site.run("import @config_db.json @nic.txt @more.sh").err())
                .contains("review: ", "lossless at the NIC");
    }

    @Test
    void oldReferencesMeanTheSame() throws IOException {
        site.write(
                "old.json",
                site.read("config_db.json")
                        .replaceAll("\"(scheduler)\": \"(\\w+)\"", "\"$1\": \"[SCHEDULER|$2]\"")
                        .replaceAll("\"(profile)\": \"(\\w+)\"", "\"$1\": \"[BUFFER_PROFILE|$2]\""));
        assertThat(site.imported("@old.json"))
                .hasToString(site.imported("@config_db.json").toString());
    }

    @Test
    void aLaterFileChangesSingleFields() throws IOException {
        site.write("change.json", "{\"WRED_PROFILE|ROCE\": {\"green_drop_probability\": 20}}");
        assertThat(site.imported("@config_db.json @change.json").toString())
                .contains("{kmin: 150KB, kmax: 1536KiB, pmax: 20%}");
    }

    @Test
    void theDynamicBufferModelLeavesTheHeadroomToTheSimulator() {
        Entry section = site.imported("@dynamic.json").get("switch");
        assertThat(section.get("buffer")).hasToString("50MB");
        assertThat(section.get("queues").get("4")).hasToString("{pfc: true, xoff: {alpha: 2}}");
    }

    @Test
    void aNicsSettingsComeFromAPastedSession() {
        assertThat(site.imported("@nic.txt"))
                .hasToString("{topology: {cable: 3m}, nic: {pfc: [3], dscp: {3: 3},"
                        + " weights: {0: 30, 1: 30, 2: 30, 3: 70, 4: 1, 5: 30, 6: strict, 7: strict},"
                        + " dcqcn: {preset: connectx, rpg_time_reset: 100, dce_tcp_g: 1020}}}");
    }

    @Test
    void anEarlyMlnxQosThatTrustsPcpIsRead() throws IOException {
        site.write("old.txt", """
                Priority trust state: pcp
                tc: 0 ratelimit: 3 Gbps, tsa: ets, bw: 100%
                     up:  3
                         skprio: 2 (tos: 8)
                tc: 3 ratelimit: unlimited, tsa: strict
                     up:  0
                """);
        assertThat(site.run("import @old.txt").out())
                .contains("trusts pcp", "rate limit of 3 Gbps", "3: 100")
                .doesNotContain("dscp: ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void filesFromWindowsMeanTheSame(String charset) throws IOException {
        String both = "\uFEFFadmin@leaf7:~$ show runningconfiguration all\n" + site.read("config_db.json")
                + site.read("nic.txt");
        Files.write(site.path().resolve("both"), both.replace("\n", "\r\n").getBytes(charset));
        assertThat(site.imported("@both"))
                .hasToString(site.imported("@config_db.json @nic.txt").toString());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "rpg_time_reset:77",
                "/sys/kernel/debug/mlx5/0000:3b:00.0/cc_params/rp_time_reset:0x4d",
                "   RPG_TIME_RESET_P1    77\n   RPG_TIME_RESET_P2    300\n   CLAMP_TGT_RATE_P1   False(0)",
                "*  RPG_TIME_RESET_P1    300    77    88",
                "$ cat roce_rp/rpg_time_reset\n77",
                "==> rp_time_reset <==\n77",
                "echo 77 | sudo tee /sys/class/net/wire0/ecn/roce_rp/rpg_time_reset"
            })
    void dcqcnsParametersAreReadAsOperatorsListThem(String text) throws IOException {
        site.write("list", text);
        assertThat(site.imported("@list")).hasToString("{nic: {dcqcn: {preset: connectx, rpg_time_reset: 77}}}");
    }

    @Test
    void aNameCannotEscapeFromItsComment() throws IOException {
        site.write("odd.json", site.read("config_db.json").replace("\"out\"", "\"out\\nseed: 9\""));
        assertThat(site.imported("@odd.json").has("seed")).isFalse();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "'';is empty",
                "hello;is not SONiC's JSON",
                "{% include qos %};Jinja template",
                "{\"QUEUE\": {\"{{ port }}|3\": {{ x }} }};Jinja template",
                "{\"QUEUE\": {;bad:1: not valid JSON: it ends before its last brace",
                "{\"QUEUE\": {},};bad:1: not valid JSON",
                "{\"QUEUE\": {}}, \"PORT\": {}};closes the whole file",
                "\"QUEUE\": {};must start with {",
                "{\"name\": 1};none of SONiC's tables",
                "{\"QUEUE\": [1]};must be a JSON object",
                "{\"QUEUE\": {\"Ethernet0\": {}}};as in Ethernet0|3-4",
                "{\"PORT\": {\"Ethernet0\": {\"speed\": \"fast\"}}};PORT|Ethernet0: speed must be a whole number",
                "{\"PORT_QOS_MAP\": {\"Ethernet0\": {\"pfc_enable\": \"3,9\"}}};pfc_enable must list priorities",
                "prio:3 dscp:64,;is not a number from 0 to 63",
                "enabled 0 0 0 1;each of the 8 priorities"
            })
    void aBadFileIsRefusedWithItsCause(String text, String cause) throws IOException {
        site.write("bad", text);
        assertThat(site.refusal("import @bad")).contains("@bad", cause);
    }
}
