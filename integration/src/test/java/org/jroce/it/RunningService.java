package org.jroce.it;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A {@code jroce run} that stays up, so that many programs can use it without a JVM being started for each. */
final class RunningService implements AutoCloseable {
    private final List<String> prefix;
    private final Program supervisor;
    private final Path socket;
    private final List<Program> programs = new ArrayList<>();

    /** With a NIC in memory, for programs that use no network. */
    RunningService(Object... flags) {
        this(List.of(), List.of(flags));
    }

    RunningService(Namespace host, Object... flags) {
        this(List.of("ip", "netns", "exec", host.name()), List.of(flags));
    }

    private RunningService(List<String> prefix, List<Object> flags) {
        requireLibrary();
        this.prefix = prefix;
        this.supervisor = new Program(
                prefix,
                Jroce.LAUNCHER,
                "run",
                "--warm_up=0",
                flags,
                "sh",
                "-c",
                "read _; echo \"$JROCE_SOCKET\"; exec cat");
        this.socket = Path.of(supervisor.ask(""));
    }

    static void requireLibrary() {
        Needs.that(
                Files.exists(Jroce.ROOT.resolve("cli/target/lib/jroce-run")),
                "needs a C compiler, libibverbs-dev and librdmacm-dev");
    }

    Path socket() {
        return socket;
    }

    Program start(Object... words) {
        Program program = new Program(
                prefix,
                "env",
                "LD_LIBRARY_PATH=" + socket.getParent(),
                "LD_AUDIT=" + Jroce.ROOT.resolve("cli/target/lib/libjroce-audit.so"),
                "JROCE_SOCKET=" + socket,
                List.of(words));
        programs.add(program);
        return program;
    }

    /** Returns once it listens: by TCP, or on an interface by RDMA CM. */
    Program server(String commandLine, int port) {
        Program server = start(Program.words(commandLine));
        String byTcp = ":%04X 0+:0000 0A".formatted(port);
        String byCm = "jroce/cm-service/[0-9]+/106%04x$".formatted(port);
        server.awaitWhileAlive(
                "listening",
                () -> Program.run(
                                        prefix,
                                        "grep",
                                        "-qsE",
                                        byTcp + "|" + byCm,
                                        "/proc/net/tcp",
                                        "/proc/net/tcp6",
                                        "/proc/net/unix")
                                .status()
                        == 0);
        return server;
    }

    Program supervisor() {
        return supervisor;
    }

    /** Lets it end by itself. */
    ProgramResult finish() {
        return supervisor.hangUp().await();
    }

    void endPrograms() {
        programs.forEach(Program::close);
        programs.clear();
    }

    @Override
    public void close() {
        try (supervisor) {
            endPrograms();
            finish();
        }
    }
}
