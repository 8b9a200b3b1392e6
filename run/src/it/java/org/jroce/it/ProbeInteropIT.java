package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The probe in {@code run/src/it/c/probe} prints the same on jroce as on Soft-RoCE, but for the listed differences. */
@ExtendWith(SoftRoce.Shared.class)
class ProbeInteropIT {
    private static final Path SOURCES = Jroce.ROOT.resolve("run/src/it/c/probe");

    /** Soft-RoCE's FLUSH has a wrong ICRC, so it passes only between two of its own kind. */
    private static final String WITHOUT_FLUSH = "PROBE_WITHOUT_FLUSH=1";

    private static SoftRoce guest;
    private static RunningService run;
    private static Path probe;
    private static List<String> onSoftRoce;

    @BeforeAll
    static void open(@TempDir Path folder) {
        guest = SoftRoce.Shared.booted();
        guest.setMtu(1500);
        run = new RunningService(guest.host, "-q", "-d", "wire0");
        probe = folder.resolve("probe");
        Program.run(
                        Program.words("cc -std=gnu2x -D_GNU_SOURCE -O1 -Wall -Wextra -Werror -o"),
                        probe,
                        SOURCES.resolve("probe.c"),
                        SOURCES.resolve("situations.c"),
                        "-I" + Conda.path("include"),
                        "-L" + Conda.path("lib"),
                        "-Wl,--disable-new-dtags,-rpath," + Conda.path("lib"),
                        "-libverbs")
                .succeeded();
        onSoftRoce = observe(false, false);
        assertThat(onSoftRoce).hasSizeGreaterThan(150);
    }

    @AfterAll
    static void close() {
        CloseHelper.close(run);
    }

    @Test
    void onJroceAloneItDiffersExactlyAsListed() throws IOException {
        List<String> onJroce = observe(true, true);

        assertThat(differences(onSoftRoce, onJroce)).containsExactlyInAnyOrderElementsOf(listedDifferences());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void betweenTheTwoItDiffersInNothingElse(boolean jroceRequests) throws IOException {
        List<String> expected =
                onSoftRoce.stream().filter(line -> !line.startsWith("FLUSH")).toList();

        assertThat(differences(expected, observe(jroceRequests, !jroceRequests)))
                .isSubsetOf(listedDifferences());
        assertThat(guest.bridge.passed(Bridge.Port.PORT1)).isGreaterThan(25);
    }

    @Test
    void ucxRunsBetweenTheTwo() {
        for (String transport : List.of("rc", "ud")) {
            int port = Stock.freshPort();
            String ucx = "env UCX_TLS=%s %s -p %d".formatted(transport, Conda.path("bin/ucx_perftest"), port);
            long before = guest.bridge.passed(Bridge.Port.PORT2);
            Program server = run.server(ucx, port);
            try (Program client = Stock.client(guest, ucx + " -t tag_bw -s 20000 -n 20 -w 2 " + SoftRoce.HOST)) {
                assertThat(client.await().succeeded().out()).containsPattern("Final: +20 ");
            }
            server.await().succeeded();
            assertThat(guest.bridge.passed(Bridge.Port.PORT2) - before).isGreaterThan(20 * 20_000 / 1024);
        }
    }

    private static List<String> observe(boolean jroceRequests, boolean jroceResponds) {
        int port = Stock.freshPort();
        String setting = jroceRequests == jroceResponds ? "" : WITHOUT_FLUSH;
        String address = jroceResponds ? SoftRoce.HOST : SoftRoce.GUEST;
        try (Program responder = start(jroceResponds, setting, port + "").awaitOutput("listening");
                Program requester = start(jroceRequests, setting, port + " " + address)) {
            return Stream.of(requester, responder)
                    .flatMap(end -> end.await().succeeded().out().lines())
                    .toList();
        }
    }

    private static Program start(boolean onJroce, String setting, String arguments) {
        return onJroce
                ? run.start("env", Program.words(setting), probe, "jroce0", Program.words(arguments))
                : Stock.client(guest, "env %s %s rxe0 %s".formatted(setting, SoftRoce.pathInGuest(probe), arguments));
    }

    private static List<String> differences(List<String> reference, List<String> ours) {
        List<String> differences = new ArrayList<>();
        List<String> unmatched = new ArrayList<>(reference);
        ours.stream().filter(line -> !unmatched.remove(line)).forEach(line -> differences.add("+ " + line));
        unmatched.forEach(line -> differences.add("- " + line));
        return differences;
    }

    private static List<String> listedDifferences() throws IOException {
        return Files.readAllLines(SOURCES.resolve("differences")).stream()
                .filter(line -> line.matches("[-+] .*"))
                .toList();
    }
}
