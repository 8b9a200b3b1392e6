package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** jroce as a replacement for perftest, in the respects that only a real process can show. */
class StandInIT {
    private static final int PORT = 18_515;

    @RegisterExtension
    final Lan lan = new Lan();

    @TempDir
    Path directory;

    /**
     * jroce runs against Debian's perftest as client and as server. Its output is compared with perftest's in the same
     * role.
     */
    @ParameterizedTest
    @ValueSource(strings = {"read_bw -n 5 -q 2 --report_gbits", "send_lat -n 6 -H"})
    void stockOutputHasPerftestsLinesAndKeys(String test) throws IOException {
        Needs.programs("ib_write_bw");
        String line = test + " -F -u 18 --out_json --out_json_file=";
        Path ourFile = directory.resolve("ours.json");
        Path theirFile = directory.resolve("theirs.json");
        try (RunningService run = new RunningService(lan.server, "-d", "wire0")) {
            Program theirServer = run.server("ib_" + line + "/dev/null", PORT);
            ProgramResult ourClient =
                    startStock(line + ourFile + " " + Lan.SERVER).await();
            Program ourServer = startStock(line + "/dev/null").awaitOutput("Waiting for client to connect");
            ProgramResult theirClient = run.start(Program.words("ib_" + line + theirFile + " " + Lan.CLIENT))
                    .await();

            assertThat(shapeOf(ourClient)).isEqualTo(shapeOf(theirClient));
            assertThat(shapeOf(ourServer.await())).isEqualTo(shapeOf(theirServer.await()));
            assertThat(ourClient.err() + ourServer.await().err()).isEmpty();
            assertThat(keysIn(ourFile)).contains("n_iterations").isEqualTo(keysIn(theirFile));
        }
    }

    @Test
    void everyThreadIsPinnedAndMemoryComesFromTheNode() throws IOException {
        Path node = Path.of("/sys/devices/system/node/node0/cpulist");
        Needs.that(Files.exists(node), "needs a kernel with NUMA");
        String cpu = allowedCpus(Path.of("/proc/self")).replaceAll("\\D.*", "");

        Program pinned = lan.startServer("--pin_cores " + cpu);
        Program bound = lan.startServer("-p 1 --numa_node 0");

        assertThat(threadsOf(pinned))
                .hasSizeGreaterThan(5)
                .map(StandInIT::allowedCpus)
                .containsOnly(cpu);
        assertThat(threadsOf(bound))
                .anySatisfy(thread ->
                        assertThat(thread.resolve("numa_maps")).content().contains(" bind:0 "));
        assertThat(Failure.of(lan.startClient("--pin_cores 99999"), 2)).contains("there is no CPU 99999");
        assertThat(Failure.of(lan.startClient("--numa_node 999"), 2)).contains("there is no node 999");
        assertThat(Failure.of(lan.startClient("-W counters/none"), 2)).contains("no counter 'counters/none'");
    }

    private Program startStock(String line) {
        return lan.client.start("env", "JROCE_STOCK_OUTPUT=1", Jroce.LAUNCHER, Program.words(line + " --warm_up 0"));
    }

    /** The words of each line, without the values that depend on the device or the run. */
    private static List<String> shapeOf(ProgramResult result) {
        return result.succeeded()
                .out()
                .lines()
                .skip(result.err().contains("Device not recognized") ? 1 : 0) // That warning adds a line of dashes.
                .map(line -> line.replaceAll("(Device|relax order|API) *: \\S+", "$1")
                        .replaceAll("0x\\p{XDigit}+|\\d+(\\.\\d+)?", "N")
                        .replaceAll("\\s+", " ")
                        .strip())
                .toList();
    }

    /** perftest 6.06 puts no quotes round its keys. */
    private static List<String> keysIn(Path file) throws IOException {
        return Files.readAllLines(file).stream()
                .filter(line -> line.contains(":"))
                .map(line -> line.replaceAll("\"|\\s|:.*", ""))
                .toList();
    }

    private static List<Path> threadsOf(Program program) throws IOException {
        try (Stream<Path> threads = Files.list(Path.of("/proc/" + program.pid() + "/task"))) {
            return threads.toList();
        }
    }

    private static String allowedCpus(Path thread) {
        try {
            return Files.readString(thread.resolve("status")).replaceAll("(?s).*Cpus_allowed_list:\\s*(\\S+).*", "$1");
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }
}
