package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code jroce learn}, as a student meets it. */
class LearnIT {
    @TempDir
    Path folder;

    private static ProgramResult inTerminal(String keys, String lesson) {
        Needs.programs("script");
        return Program.run(
                "env",
                "JROCE=" + Jroce.LAUNCHER,
                "bash",
                "-c",
                "printf \"$0\" | script -qec \"stty cols 80; \\\"\\$JROCE\\\" learn $1\" /dev/null",
                keys,
                lesson);
    }

    @Test
    void inATerminalItStepsAndAnUnknownKeyGetsHelp() {
        String screen =
                inTerminal("\\n\\nd\\nk\\n\\033[A\\nq\\n", "write").succeeded().out();
        assertThat(screen)
                .containsSubsequence(
                        "Step 2 of", "Now: A sends WRITE_FIRST", "(lost)", "B sends NAK 100", "Type a letter and Enter")
                .doesNotContain("Step 3 of", "Exception");
        // The terminal echoed the input before the prompts were printed, so no line end follows a prompt.
        assertThat(screen.replace("?) > ", "?) > \n").lines()).allMatch(line -> line.length() <= 80);
    }

    @Test
    void anUnknownLessonGetsTheList() {
        ProgramResult result = inTerminal("", "los");
        assertThat(result.status()).isEqualTo(2);
        assertThat(result.out())
                .contains("there is no lesson 'los'", "Loss, and Go-Back-N")
                .doesNotContain("Exception");
    }

    @Test
    void aPlainMainNeedsNoRootAndNoNativeLibrary() {
        Path jar = Nobody.install(folder).resolveSibling("cli/target/jroce.jar");
        String out = Program.run(
                        Nobody.SWITCH_USER,
                        Path.of(System.getProperty("java.home"), "bin", "java"),
                        Program.words("--add-opens java.base/jdk.internal.misc=ALL-UNNAMED -verbose:class -cp"),
                        jar,
                        "org.jroce.learn.lessons.CmLesson")
                .succeeded()
                .out();
        assertThat(out)
                .contains("org.jroce.transport.engine.Engine", "B sends CM DREP")
                .doesNotContain(" jnr.", "com.kenai.jffi");
    }

    @Test
    void thePageStepsByButtonKeyAndPacket() throws IOException {
        Path page = folder.resolve("loss.html");
        Pcap pcap = new Pcap(folder.resolve("loss.pcap"));
        Program.run(Jroce.LAUNCHER, "learn", "loss", "--html", page, "--pcap", pcap.file())
                .succeeded();
        pcap.assertScapyAgreesWithEveryIcrc();
        assertThat(pcap.count("infiniband.bth.psn == 101")).isEqualTo(3);

        Files.writeString(page, Files.readString(page).replace("</body>", """
                <script>
                const note = () => document.title += "|" + document.querySelector(".step:not([hidden]) h3").textContent;
                document.getElementById("next").click(); note();
                document.dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowRight"})); note();
                document.getElementById("back").click(); note();
                document.querySelector(".ladder [data-frame='6']").dispatchEvent(new MouseEvent("click")); note();
                </script></body>"""));
        Document shown = Chromium.render(page);

        assertThat(List.of(shown.title().split("\\|")))
                .containsExactly(
                        "Loss, and Go-Back-N",
                        "A sends WRITE_FIRST 100 1024B length=5120",
                        "A sends WRITE_MIDDLE 101 1024B (lost)",
                        "A sends WRITE_FIRST 100 1024B length=5120",
                        "B sends NAK 101 msn=0");
        assertThat(shown.select(".ladder .chosen").text()).contains("NAK 101");
        assertThat(shown.select(".step:not([hidden]) .bytes").text()).contains("syndrome 60");
        assertThat(shown.select(".step:not([hidden]) .state").text()).contains("expected PSN 101");
        assertThat(shown.select("[src], [href]:not([href^=#])")).isEmpty();
    }
}
