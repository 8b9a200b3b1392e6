package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code jroce exercise}, as a student and a teacher meet it. */
class ExerciseIT {
    @TempDir
    Path folder;

    private static String solution() throws IOException {
        return Files.readString(
                Path.of(System.getProperty("jroce.root"), "exercise/src/test/resources/solutions/icrc.txt"));
    }

    private ProgramResult gradeWithIpv6Doing(String statement, Object... flags) throws IOException {
        Files.writeString(folder.resolve("MyIcrc.java"), solution().replace("packet[0] |= 0x0F;", statement));
        return Program.run(Jroce.LAUNCHER, "exercise", "grade", folder, List.of(flags));
    }

    @Test
    void theStatusIsZeroOnlyForFullMarks() throws IOException {
        Path work = folder.resolve("my lab");
        assertThat(Program.run(Jroce.LAUNCHER, "exercise", "list").succeeded().out())
                .startsWith(" 1  icrc")
                .hasLineCount(6);
        Program.run(Jroce.LAUNCHER, "exercise", "start", "1", work).succeeded();
        assertThat(work.resolve("TASK.md")).content().contains("## The rules", "| `ipv6-router` |");
        assertThat(work.resolve("org/jroce/exercise/api/IcrcCalculator.java")).exists();

        ProgramResult skeleton = Program.run(Jroce.LAUNCHER, "exercise", "grade", work);
        assertThat(skeleton.status()).isEqualTo(1);
        assertThat(skeleton.out()).contains("is not written yet", "0 of 6 points");

        Files.writeString(
                work.resolve("MyIcrc.java"), solution().replace("CRC32 crc", "System.out.println('{'); CRC32 crc"));
        Path xml = folder.resolve("scores.xml");
        JsonNode json = JsonOutput.of(Program.run(Jroce.LAUNCHER, "exercise", "grade", work, "--json", "--junit", xml)
                .succeeded()
                .out());
        assertThat(json.at("/score").asInt()).isEqualTo(6);
        assertThat(json.at("/tests/0/printed").asText()).isEqualTo("{\n{\n");
        assertThat(xml).content().contains("tests=\"6\" failures=\"0\"");
    }

    @Test
    void aLoopThatNeverEndsFailsWithItsLine() throws IOException {
        ProgramResult result = gradeWithIpv6Doing(
                "while (isIpv6) System.out.println(udp);", "--only", "ipv6,ipv6-router", "--time-limit", "4");
        assertThat(result.status()).isEqualTo(1);
        assertThat(result.out().replaceAll("\\s+", " "))
                .containsSubsequence(
                        "FAILED ipv6", "had not ended after 4 s", "(MyIcrc.java:10)", "the other tests cannot run");
    }

    @Test
    void codeThatEndsTheJvmKeepsItsPointsSoFarAndFails() throws IOException {
        ProgramResult result = gradeWithIpv6Doing("System.exit(0);");
        assertThat(result.status()).isEqualTo(1);
        assertThat(result.out()).contains("the JVM ended in the test ipv6.", "4 of 6 points");
    }

    @Test
    void aDebuggersPortThatIsTakenIsBadUsage() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            ProgramResult result = gradeWithIpv6Doing("", "--debug", taken.getLocalPort());
            assertThat(result.status()).isEqualTo(2);
            assertThat(result.err()).contains("--debug: cannot listen on port");
        }
    }

    @Test
    void aFolderWithoutAnExerciseIsBadUsage() {
        ProgramResult result = Program.run(Jroce.LAUNCHER, "exercise", "grade", folder);
        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err()).contains("has none of MyIcrc.java");
    }
}
