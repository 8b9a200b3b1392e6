package org.jroce.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jroce.fabric.document.YamlReader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The key {@code include}. */
class IncludeTest {
    private SiteFolder site;

    @BeforeEach
    void copyFiles(@TempDir Path folder) throws IOException {
        site = SiteFolder.in(folder);
        site.write("site.yaml", "switch: {buffer: 3MB, queues: {3: {pfc: true, ecn: 77KB}}}");
    }

    @Test
    void ownKeysWinAtEveryDepthAndPathsStartAtTheirOwnFile() throws IOException {
        Files.createDirectory(site.path().resolve("more"));
        site.write("more/a.yaml", "{include: ../site.yaml, switch: {buffer: 4MB}}");
        site.write("more/b.yaml", "{switch: {buffer: 5MB}}");
        site.write("own.yaml", "{switch: {queues: {3: {ecn: 9KB}}}, include: [more/a.yaml, more/b.yaml]}");
        assertThat(YamlReader.read(site.path().resolve("own.yaml")))
                .hasToString("{switch: {buffer: 5MB, queues: {3: {pfc: true, ecn: 9KB}}}}");
    }

    @Test
    void onTheCommandLineItWinsOverTheScenarioButNotOverOtherFlags() {
        String line = "sim incast --set duration=20us --set warmup=0 --export";
        assertThat(site.run(line + " --set include=@site.yaml").out()).contains("\"77000\"");
        assertThat(site.run(line + " --set switch.queues.3.ecn=5KB --set include=@site.yaml")
                        .out())
                .doesNotContain("\"77000\"");
    }

    @Test
    void aChangedFileIsNotTakenForAKeptRun() throws IOException {
        site.run("sim @job.yaml --keep @runs");
        assertThat(site.run("sim @job.yaml --keep @runs").err()).contains("resuming");
        site.write("site.yaml", "switch: {buffer: 2MB}");
        assertThat(site.run("sim @job.yaml --keep @runs").err()).doesNotContain("resuming");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "include: ./job.yaml;would include itself",
                "include: gone.yaml;@site.yaml:1: include: @gone.yaml does not exist",
                "include: .;is not a regular file",
                "include: {a: b};needs one value",
                "switch: {bufer: 1MB};@site.yaml:1: switch.bufer: unknown key",
                "plugin: Evil.java;cannot load code"
            })
    void aMistakeIsFoundInItsOwnFile(String text, String cause) throws IOException {
        site.write("site.yaml", text);
        assertThat(site.refusal("sim @job.yaml")).contains(cause);
    }
}
