package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code jroce run} as a parent: the program should not notice that it is there. */
class RunIT {
    @TempDir
    Path folder;

    @BeforeEach
    void needsTheLibrary() {
        RunningService.requireLibrary();
        Needs.programs("ibv_devices");
    }

    @Test
    void theProgramGetsItsWordsDescriptorsAndEnvironmentAndGivesItsStatus() {
        String program = """
                printf '%s|' "$@" "${LD_LIBRARY_PATH#*:}" | od -An -c | tr -d ' \\n'
                cat - <&3; grep SigBlk /proc/self/status; ibv_devices; exit 42""";
        String script = "LC_ALL=C LD_LIBRARY_PATH=/own \"$0\" run sh -c \"$1\" sh -d '' -- $'\\xe9 $x' @f 3<<<three";

        ProgramResult result = Program.run(runtime().environment(), "bash", "-c", script, Jroce.LAUNCHER, program);

        assertThat(result.out())
                .startsWith("-d||--|351$x|@f|/own|three\nSigBlk:\t0000000000000000\n")
                .contains("jroce0");
        assertThat(result.err()).isEmpty();
        assertThat(result.status()).isEqualTo(42);
        assertThat(runtime().path()).isEmptyDirectory();
    }

    @Test
    void signalsReachTheProgramWhichKeepsItsDeviceMeanwhile() {
        String script = """
                for s in HUP INT QUIT USR1 WINCH RTMIN; do trap "echo got $s" $s; done
                trap 'ibv_devices; trap - TERM; kill $$' TERM
                echo ready; while :; do sleep 0.02; done""";
        try (Program run = start("sh", "-c", script).awaitOutput("ready")) {
            List.of("HUP", "INT", "QUIT", "USR1", "WINCH", "RTMIN")
                    .forEach(signal -> run.signal(signal).awaitOutput("got " + signal));
            ProgramResult result = run.signal("TERM").await();

            assertThat(result.out()).contains("jroce0");
            assertThat(result.status()).isEqualTo(128 + 15);
        }
    }

    @Test
    void whenRunIsKilledNothingIsLeft() {
        try (Program run = start("sh", "-c", "echo ready; exec sleep 1000").awaitOutput("ready")) {
            List<ProcessHandle> children =
                    ProcessHandle.of(run.pid()).orElseThrow().children().toList();
            run.signal("KILL");

            assertThat(children).hasSize(2);
            Wait.until(
                    () -> "the end of " + children,
                    () -> children.stream()
                            .allMatch(child -> child.info().command().isEmpty()));
            assertThat(runtime().path()).isEmptyDirectory();
        }
    }

    /** The terminal sends Ctrl-C to the program itself, so passing it on would deliver it twice. */
    @Test
    void ctrlCAtATerminalArrivesOnce() {
        Needs.programs("script");
        Needs.python();
        String counter = """
                import signal
                signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
                print('ready', flush=True)
                signal.sigwait([signal.SIGINT])
                print('again:', signal.sigtimedwait([signal.SIGINT], 0.5))""";
        try (Program terminal = new Program(
                runtime().environment(),
                "RUN=" + Jroce.LAUNCHER,
                "COUNTER=" + counter,
                "script",
                "-qec",
                "exec \"$RUN\" run /usr/bin/python3 -c \"$COUNTER\"",
                "/dev/null")) {
            terminal.awaitOutput("ready").ask("\u0003");

            assertThat(terminal.await().succeeded().out()).contains("again: None");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            no-such-program         | 127 | cannot run no-such-program
            /etc/passwd             | 126 | cannot run /etc/passwd
            -d nosuch0 true         | 2   | there is no interface 'nosuch0'
            --fault explode true    | 2   | explode
            --pcap /no/such/x true  | 1   | /no/such/x
            --counters              | 2   | PROGRAM
            """)
    void aBadStartSaysWhy(String words, int status, String message) {
        try (Program run = start(Program.words(words))) {
            assertThat(Failure.of(run, status)).contains(message);
        }
    }

    @Test
    void itNeedsNoPrivilegeAndServesNoOtherUser() {
        Needs.python();
        Path launcher = Nobody.install(folder);
        Path own = folder.resolve("nobody");
        Program.run("install", "-d", "-m700", "-o" + Nobody.ID, own).succeeded();
        try (Program run = new Program(
                Nobody.SWITCH_USER,
                "env",
                "-C",
                "/",
                "JROCE_RUNTIME_DIR=" + own,
                launcher,
                "run",
                "sh",
                "-c",
                "read _; echo $JROCE_SOCKET; cat; ibv_devices")) {
            // Root passes the folder's permissions, so it is the service that must turn it away.
            String knock =
                    "import socket, sys; s = socket.socket(socket.AF_UNIX); s.connect(sys.argv[1]); print(s.recv(1))";
            assertThat(Program.run("/usr/bin/python3", "-c", knock, run.ask(""))
                            .succeeded()
                            .out())
                    .isEqualTo("b''\n");

            assertThat(run.hangUp().await().succeeded().out()).contains("jroce0");
        }
    }

    @Test
    void withoutACompilerTheBuildGoesOnAndRunSaysWhatToInstall() {
        Path launcher = Nobody.install(folder);
        Program.run("env", "-C", Jroce.ROOT, "cp", "-a", "--parents", "run/src/main/c", folder)
                .succeeded();
        List<String> noCompiler = List.of("env", "CC=/no/such/cc");

        Program.run(noCompiler, folder.resolve("run/src/main/c/build"), folder.resolve("cli/target/lib"))
                .succeeded();

        try (Program run = new Program(noCompiler, launcher, "run", "true")) {
            assertThat(Failure.of(run, 1)).contains("apt install gcc libc6-dev libibverbs-dev librdmacm-dev");
        }
    }

    private RuntimeFolder runtime() {
        return new RuntimeFolder(folder.resolve("run time"));
    }

    private Program start(Object... words) {
        return new Program("env", "--default-signal", runtime().environment(), Jroce.LAUNCHER, "run", List.of(words));
    }
}
