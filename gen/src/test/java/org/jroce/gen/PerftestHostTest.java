package org.jroce.gen;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jroce.core.units.Time;
import org.jroce.gen.plan.PlanHost;
import org.jroce.report.Console;
import org.jroce.report.Shell;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The shell of a host that runs perftest, here this machine's, with a script in perftest's place. */
class PerftestHostTest {
    private static final long LIMIT_NS = 120 * Time.SECOND_NS;

    @TempDir
    Path folder;

    private Lab lab(Duration timeout, String... flags) throws Exception {
        Path script = Files.writeString(
                folder.resolve("a test"),
                "printf '%s\\n' \"$@\"\n[ \"$1\" = ends ] && exit 3\nsleep 600 &\necho $!\nwait\n");
        PlanHost host = new PlanHost(
                "far",
                "env",
                "198.18.0.2",
                true,
                "cd / && MODE=test sh " + Shell.quote(script.toString()),
                List.of(flags));
        return new Lab(List.of(host), "jroce", timeout, Console.silent());
    }

    private static PerftestHost hostOf(Lab lab) {
        return (PerftestHost) lab.hosts.get(0);
    }

    private static ProcessHandle startEndless(Lab lab) throws InterruptedException {
        PerftestHost.ShellJob job = hostOf(lab).start(List.of("endless"));
        assertThat(lab.runUntil(() -> job.lastLines.size() == 2 && job.pid != null, LIMIT_NS))
                .isTrue();
        return ProcessHandle.of(Long.parseLong(job.lastLines.getLast())).orElseThrow();
    }

    @Test
    void flagsStayText() throws Exception {
        try (Lab lab = lab(Duration.ofMinutes(2), "$(echo run)", "it's; exit")) {
            PerftestHost.ShellJob job = hostOf(lab).start(List.of("ends"));
            lab.runUntil(() -> job.status != null, LIMIT_NS);
            assertThat(job.status).isEqualTo(3);
            assertThat(job.lastLines).startsWith("ends", "$(echo run)", "it's; exit");
        }
    }

    @Test
    void theEndOfItsInputKillsThePrograms() throws Exception {
        try (Lab lab = lab(Duration.ofHours(1))) {
            ProcessHandle program = startEndless(lab);
            hostOf(lab).shell.hangUp();
            assertThat(program.onExit()).succeedsWithin(Duration.ofNanos(LIMIT_NS));
        }
    }

    @Test
    void soDoesKillingTheShell() throws Exception {
        try (Lab lab = lab(Duration.ofHours(1))) {
            ProcessHandle program = startEndless(lab);
            hostOf(lab).shell.send("kill -KILL $$");
            assertThat(lab.runUntil(() -> !hostOf(lab).works(), LIMIT_NS)).isTrue();
            assertThat(program.onExit()).succeedsWithin(Duration.ofNanos(LIMIT_NS));
        }
    }

    @Test
    void soDoesSilence() throws Exception {
        try (Lab lab = lab(Duration.ofSeconds(3))) {
            assertThat(startEndless(lab).onExit()).succeedsWithin(Duration.ofNanos(LIMIT_NS));
        }
    }
}
