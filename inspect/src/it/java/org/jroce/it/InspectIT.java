package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** {@code inspect} against tshark, and on what tcpdump and editcap really write. */
class InspectIT {
    @RegisterExtension
    final Lan lan = new Lan();

    @TempDir
    Path folder;

    private static JsonNode inspect(Path file) {
        return JsonOutput.of(Program.run(Jroce.LAUNCHER, "inspect", "--json", file)
                .succeeded()
                .out());
    }

    private static List<String> incidents(JsonNode analysis) {
        return analysis.get("findings")
                .valueStream()
                .filter(finding -> finding.hasNonNull("relative_psn"))
                .map(finding -> finding.get("kind").asText() + " " + finding.get("relative_psn"))
                .toList();
    }

    @Test
    void itAgreesWithTsharkOnEveryForeignFrame() throws IOException {
        String property = System.getProperty("jroce.captures");
        assumeTrue(property != null, "-Djroce.captures names no folder of captures");
        Needs.programs("mergecap");
        Path merged = folder.resolve("all.pcapng");
        try (Stream<Path> files = Files.walk(Path.of(property))) {
            Program.run(
                            "mergecap",
                            "-a",
                            "-w",
                            merged,
                            files.filter(file -> file.toString().endsWith(".pcap"))
                                    .toList())
                    .succeeded();
        }
        List<String> theirs = new Pcap(merged)
                        .fields(
                                "infiniband.bth && !icmp",
                                "frame.number",
                                "infiniband.bth.opcode",
                                "infiniband.bth.destqp",
                                "infiniband.bth.psn")
                        .stream()
                        .map(row -> row.stream().map(Integer::decode).toList() + " ok")
                        .toList();
        assertThat(inspect(merged).get("frames"))
                .hasSizeGreaterThan(400)
                .map(frame -> Stream.of("frame", "opcode", "qp", "psn")
                                .map(key -> frame.get(key).asInt())
                                .toList() + " " + frame.get("icrc").asText())
                .isEqualTo(theirs);
    }

    @Test
    void tcpdumpOnAnyInterfaceShowsEachPlantedFaultOnce() {
        Needs.programs("editcap");
        Recorder recorder = new Recorder(lan.middle, "any", folder.resolve("any.pcap"));
        String flags = "-n 20 -m 1024 -s 8192 -t 4" + Jroce.NO_ACK_TIMEOUT;
        Program server = lan.startServer(flags);
        Report.of(lan.startClient(flags + " --fault drop,psn=13 --fault duplicate,psn=70 --fault corrupt,psn=120"));
        Report.of(server);
        Path file = recorder.finish(lan.client, Lan.SERVER).file();

        assertThat(incidents(inspect(file))).containsExactly("lost 13", "duplicate 70", "bad_icrc 120");
        ProgramResult piped = Program.run(
                        "bash",
                        "-c",
                        "editcap -s 96 \"$1\" - | gzip | \"$0\" inspect --list - --report \"$2\"",
                        Jroce.LAUNCHER,
                        file,
                        folder.resolve("page.html"))
                .succeeded();
        assertThat(piped.out()).contains("RC_WRITE_FIRST", "truncated", "(+13) was lost");
        assertThat(folder.resolve("page.html")).content().contains("NAK 13", "(resent)");
    }

    @Test
    void gsoBatchesAreTakenApart() {
        Needs.programs("editcap");
        Recorder recorder = lan.bridge.record(Lan.CLIENT_PORT, folder.resolve("batches.pcap"));
        String flags = "-n 100 -s 40 -t 32 -l 32 --offload" + Jroce.NO_ACK_TIMEOUT;
        Program server = lan.startServer(flags);
        Report.of(lan.startClient(flags.replace("-n 100", "-n 96")));
        Report.of(server);

        JsonNode analysis = inspect(recorder.finish(lan.client, Lan.SERVER).file());
        assertThat(analysis.at("/connections/0/operations/write").asInt()).isEqualTo(96);
        assertThat(analysis.at("/icrc/bad").asInt()).isZero();
        assertThat(analysis.get("findings"))
                .map(finding -> finding.get("kind").asText())
                .containsExactly("trains");

        Path snapped = folder.resolve("snapped.pcap");
        Program.run("editcap", "-s", "96", folder.resolve("batches.pcap"), snapped)
                .succeeded();
        JsonNode cut = inspect(snapped);
        assertThat(cut.at("/connections/0/operations/write").asInt()).isEqualTo(96);
        assertThat(cut.at("/connections/0/payload_bytes").asInt()).isEqualTo(96 * 40);
        assertThat(cut.get("findings"))
                .map(finding -> finding.get("kind").asText())
                .containsExactly("cut_trains");
    }
}
