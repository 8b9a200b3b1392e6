package org.jroce.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Seeds, shards and kept runs, from the command line. @ is the test's folder, and ~ a space in a word. */
class SweepsTest {
    private static final String SCENARIO = """
            title: Grüße
            topology: {kind: star, hosts: 4, link: 10G}
            switch: {queues: {3: {pfc: true, ecn: {kmin: 5KB, kmax: 50KB, pmax: 10%}}}}
            traffic:
              - {tenant: web, pattern: poisson, load: 50%, sizes: {2KB: 50%, 40KB: 100%}}
              - {tenant: bulk, from: 0, to: 1, size: 50KB}
            duration: 300us
            cases: {with: {}, without: {nic.cc: none}}
            """;

    @TempDir
    Path folder;

    private record Printed(String out, String err) {}

    @BeforeEach
    void save() throws IOException {
        Files.writeString(folder.resolve("s.yaml"), SCENARIO);
    }

    private Printed sim(int status, String line) {
        String[] words = Stream.of(("sim " + line).split(" +", -1))
                .filter(word -> !word.isEmpty())
                .map(word -> word.replace('~', ' ').replace("@", folder + "/"))
                .toArray(String[]::new);
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        assertThat(Main.commandLine(List.of(words))
                        .setOut(new PrintWriter(out, true))
                        .setErr(new PrintWriter(err, true))
                        .execute(words))
                .as(err::toString)
                .isEqualTo(status);
        return new Printed(out.toString(), err.toString().replace(folder + "/", "@"));
    }

    private String out(String line) {
        return sim(0, line).out;
    }

    private String refusal(String line) {
        Printed printed = sim(Main.BAD_USAGE, line);
        assertThat(printed.out).isEmpty();
        return printed.err;
    }

    private JsonNode json(String line) throws IOException {
        return new ObjectMapper().readTree(out(line + " --json"));
    }

    private void shard(String file, String flags) throws IOException {
        Files.writeString(folder.resolve(file), out("@s.yaml --json " + flags));
    }

    private List<Path> filesIn(String name) throws IOException {
        try (Stream<Path> files = Files.list(folder.resolve(name))) {
            return files.sorted().toList();
        }
    }

    @Test
    void theMeansAreThoseOfTheSeedsRunAlone() throws IOException {
        JsonNode all = json("@s.yaml --set seed=7 --seeds 2");
        double first = json("@s.yaml --set seed=7").at("/total/goodput_gbps").asDouble();
        double second = json("@s.yaml --set seed=8").at("/total/goodput_gbps").asDouble();
        assertThat(first)
                .isNotEqualTo(second)
                .isEqualTo(all.at("/total/goodput_gbps").asDouble());

        JsonNode goodput = all.at("/seeds/total/goodput_gbps");
        double mean = (first + second) / 2;
        double distance = 12.7062 * Math.abs(first - second) / 2;
        assertThat(goodput.get("mean").asDouble()).isCloseTo(mean, within(1e-9));
        assertThat(goodput.get("low").asDouble()).isCloseTo(mean - distance, within(1e-3));
        assertThat(goodput.get("high").asDouble()).isCloseTo(mean + distance, within(1e-3));
        assertThat(all.at("/seeds/values")).hasToString("[7,8]");
        assertThat(all.at("/cases/1/seeds/tenants/1/name").asText()).isEqualTo("bulk");
        assertThat(all.at("/seeds/slowdown")).hasSize(20);
        assertThat(all.at("/seeds/slowdown/19/p99/high").asDouble())
                .isGreaterThan(all.at("/seeds/slowdown/19/p99/mean").asDouble());
        assertThat(json("@s.yaml").has("seeds")).isFalse();
    }

    @Test
    void aReviewRunsNothingAndFailsIfItFindsSomething() throws IOException {
        assertThat(out("@s.yaml --review")).contains("found nothing");
        Printed text = sim(Main.FAILED, "@s.yaml --review --set switch.queues.3.ecn=off --set nic.pfc=off");
        assertThat(text.out)
                .containsOnlyOnce("* At s0>h0 and 3 other ports, priority 3")
                .contains("* [with] At");
        assertThat(text.err).isEmpty();
        JsonNode json = new ObjectMapper().readTree(sim(Main.FAILED, "@s.yaml --review --json --set nic.pfc=off").out);
        assertThat(json.at("/cases/1/review/0/kind").asText()).isEqualTo("pfc_mismatch");
        assertThat(json.has("total")).isFalse();
        assertThat(refusal("@s.yaml --review --report @r.html")).contains("--review runs nothing");
        assertThat(refusal("--review")).contains("name a scenario");
    }

    @Test
    void aRunShowsItsReview() throws IOException {
        Printed printed = sim(0, "@s.yaml --set nic.pfc=off --json --report @r.html");
        assertThat(printed.err).startsWith("jroce: Review").containsOnlyOnce("priority 3 is lossless");
        assertThat(new ObjectMapper().readTree(printed.out).at("/review/0/places"))
                .hasSize(4);
        assertThat(folder.resolve("r.html")).content().contains("priority 3 is lossless");
        Printed sweep = sim(0, "@s.yaml --set nic.pfc=off --sweep nic.mtu=512,1024");
        assertThat(sweep.out).containsOnlyOnce("priority 3 is lossless");
        assertThat(sweep.err).doesNotContain("Review");
    }

    @Test
    void aShardCarriesItsReview() throws IOException {
        shard("a.json", "--set nic.pfc=off --shard 1/1");
        assertThat(json("--merge @a.json").at("/review/0/kind").asText()).isEqualTo("pfc_mismatch");
    }

    @Test
    void aSweepOverTheSeedComparesMeans() throws IOException {
        JsonNode listed = json("@s.yaml --sweep seed=1,2,3 --sweep nic.mtu=512,4096");
        assertThat(listed).isEqualTo(json("@s.yaml --seeds 3 --sweep nic.mtu=512,4096"));
        assertThat(listed.at("/sweep/points")).hasSize(2);
        assertThat(listed.at("/sweep/points/1/goodput_gbps"))
                .isEqualTo(listed.at("/sweep/points/1/seeds/total/goodput_gbps/mean"));
        assertThat(out("@s.yaml --sweep seed=1,2,3")).contains("no best point", "Means of 3 seeds");
    }

    @Test
    void theTablesTheCsvAndTheReportHaveIntervals() {
        String text = out("@s.yaml --seeds 3 --sweep nic.retries=6,7 --csv @csv --report @r.html");
        assertThat(text).contains("b/s +/- ", "overlaps that of 1 other point").containsPattern("up to .*B .* \\+/- ");
        assertThat(folder.resolve("r.html")).content().contains("b/s +/- ", "class=\"interval\"");
        assertThat(folder.resolve("csv/sweep.csv")).content().contains("seeds.total.goodput_gbps.low");
        assertThat(folder.resolve("csv/seeds.csv"))
                .content()
                .startsWith("case,figure,mean,low,high,samples")
                .contains("with,tenants.web.latency.p99_us,");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "--seeds 2", "--sweep nic.mtu=512,4096", "--sweep nic.mtu=512,4096 --seeds 2"})
    void mergedShardsAndKeptRunsGiveWhatALocalRunDoes(String flags) throws IOException {
        Files.createDirectory(folder.resolve("local"));
        Files.createDirectory(folder.resolve("merged"));
        for (int i = 1; i <= 3; i++) {
            shard(i + ".json", flags + " --shard " + i + "/3" + (i == 2 ? "" : " --keep @kept"));
        }
        String text = out("@s.yaml " + flags + " --csv @local --fct @local/fct.txt --report @local.html");
        String json = out("@s.yaml --json " + flags);
        for (String line : List.of(
                "--merge @3.json @1.json @2.json",
                "@s.yaml " + flags + " --merge @",
                "@s.yaml " + flags + " --keep @kept",
                "@s.yaml " + flags + " --merge @kept")) {
            assertThat(out(line + " --json")).isEqualTo(json);
            assertThat(out(line + " --csv @merged --fct @merged/fct.txt --report @merged.html"))
                    .isEqualTo(text);
            assertThat(folder.resolve("merged.html")).hasSameBinaryContentAs(folder.resolve("local.html"));
            for (Path file : filesIn("local")) {
                assertThat(folder.resolve("merged").resolve(file.getFileName())).hasSameBinaryContentAs(file);
            }
        }
    }

    @Test
    void aMergeNamesEveryBadShard() throws IOException {
        shard("a.json", "--shard 1/6");
        shard("b.json", "--shard 2/6");
        shard("other.json", "--shard 3/6 --set nic.mtu=512");
        shard("half.json", "--shard 1/2");
        shard("whole.json", "");
        String good = Files.readString(folder.resolve("a.json"));
        Files.writeString(folder.resolve("again.json"), good);
        Files.writeString(folder.resolve("cut.json"), good.substring(0, good.length() / 2));
        Files.writeString(folder.resolve("empty.json"), "");
        Files.writeString(folder.resolve("newer.json"), good.replace("_version\":2", "_version\":9"));
        Files.writeString(folder.resolve("rebuilt.json"), good.replace("\"jroce ", "\"jroce 2"));
        Files.writeString(folder.resolve("edited.json"), good.replace("\"tree\"", "\"three\""));

        assertThat(refusal("--merge @ @none.json"))
                .contains(
                        "shards 3-6 of 6 are missing",
                        "shard 1/6 is given twice: in @a.json and in @again.json",
                        "@other.json is of another scenario",
                        "@half.json is shard 1/2, but @a.json is one of 6",
                        "@whole.json is not a shard",
                        "@cut.json is truncated",
                        "@empty.json is empty",
                        "@newer.json is a shard of format 9",
                        "@rebuilt.json is from jroce 2",
                        "@edited.json is damaged",
                        "cannot read @none.json")
                .doesNotContain("b.json");
        assertThat(refusal("@s.yaml --seeds 2 --merge @a.json")).contains("@a.json is of another scenario");
        assertThat(refusal("--merge @a.json --report @a.json")).contains("must be different files");
    }

    @Test
    void onlyARunWithTheSameInputsIsReused() throws IOException {
        out("@s.yaml --seeds 2 --keep @kept");
        Files.writeString(folder.resolve("moved.yaml"), "# A comment\n" + SCENARIO);
        assertThat(sim(0, "@moved.yaml --seeds 3 --keep @kept").err).contains("holds 4 of 6 runs");
        assertThat(sim(0, "@s.yaml --keep @kept").err)
                .contains("holds 2 of 2 runs")
                .doesNotContain("data packets");
        assertThat(sim(0, "@s.yaml --set topology.delay=2us --keep @kept").err).doesNotContain("resuming");
        // Seed 2 was kept without its flows and plots, which it needs when it is the first.
        assertThat(out("@s.yaml --set seed=2 --keep @kept")).isEqualTo(out("@s.yaml --set seed=2"));
        assertThat(refusal("@s.yaml --seeds 4 --merge @kept")).contains("lacks 2 of 8 runs", "without seed=4");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            traffic.0.sizes=@in.txt | 0 0;9000 100 | 0 0;8000 100
            traffic.0={pattern:~trace,file:~@in.txt} | 1;0 1 3 100 9000 0 | 1;0 1 3 100 8000 0
            topology={kind:~ns3,file:~@in.txt} | 3 1 2;2;0 2 9G 1us 0;1 2 9G 1us 0 | 3 1 2;2;0 2 9G 1us 0;1 2 9G 0 0
            """)
    void aChangedFileMakesItsRunsStale(String setting, String before, String after) throws IOException {
        String line = "@s.yaml --keep @kept --set " + setting;
        Files.writeString(folder.resolve("in.txt"), before.replace(';', '\n'));
        out(line);
        assertThat(sim(0, line).err).contains("holds 2 of 2 runs");
        Files.writeString(folder.resolve("in.txt"), after.replace(';', '\n'));
        assertThat(sim(0, line).err).doesNotContain("resuming");
    }

    @Test
    void aChangedPluginMakesItsRunsStale() throws IOException {
        String line = "@s.yaml --case with --keep @kept --plugin @Idle.java";
        String source = "public class Idle implements org.jroce.cc.api.Controller {}";
        Files.writeString(folder.resolve("Idle.java"), source);
        out(line);
        assertThat(sim(0, line).err).contains("holds 1 of 1 run");
        Files.writeString(folder.resolve("Idle.java"), source.replace("{}", "{ int unused; }"));
        assertThat(sim(0, line).err).doesNotContain("resuming");
    }

    @Test
    void aDamagedOrRenamedRunIsDoneAgain() throws IOException {
        String line = "@s.yaml --seeds 2 --json --keep @kept";
        String expected = out(line);
        List<Path> files = filesIn("kept/finished-runs");
        Files.writeString(files.get(0), Files.readString(files.get(0)).substring(0, 99));
        Files.writeString(files.get(1), Files.readString(files.get(3)));
        Printed resumed = sim(0, line);
        assertThat(resumed.err).contains("holds 2 of 4 runs");
        assertThat(resumed.out).isEqualTo(expected);
        assertThat(filesIn("kept/finished-runs")).isEqualTo(files);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "--sweep nic.mtu=512,4096"})
    void aKeptRunIsStillCaptured(String flags) {
        out("@s.yaml --keep @kept --pcap @first.pcap " + flags);
        out("@s.yaml --keep @kept --pcap @second.pcap " + flags);
        assertThat(folder.resolve("second.pcap")).isNotEmptyFile().hasSameBinaryContentAs(folder.resolve("first.pcap"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            @s.yaml --shard 0/4 | I counts from 1 to 4, and cannot be 0
            @s.yaml --shard 5/4 | I counts from 1 to 4, and cannot be 5
            @s.yaml --shard /4 | needs I/N
            @s.yaml --shard 1/0 | N must be from 1
            @s.yaml --shard 1/2 --csv @csv | takes no --report
            @s.yaml --shard 1/2 --merge @a.json | only one of
            @s.yaml --sbatch=--time=1 | need --slurm
            @s.yaml --keep @s.yaml | is a file, not a folder
            @s.yaml --seeds 0 | --seeds must be from 1 to 1000
            @s.yaml --seeds 2 --sweep seed=1,2 | give one
            @s.yaml --sweep seed=1,01 | listed twice
            @s.yaml --seeds 2 --set seed=999999999999999999 | --seeds
            @s.yaml --seeds 1000 --sweep nic.window=1,2,3,4,5,6,7,8 --sweep nic.retries=1,2,3,4,5,6,7 | 50000 runs
            --merge @ | no shards
            --merge @a.json --seeds 2 | need a scenario
            """)
    void badFlagsAreRefused(String line, String message) {
        assertThat(refusal(line)).contains(message);
    }
}
