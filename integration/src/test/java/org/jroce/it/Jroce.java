package org.jroce.it;

import java.nio.file.Path;
import java.util.List;

/** Starts the product as its users do, through the launcher. */
final class Jroce {
    static final Path ROOT = Path.of(System.getProperty("jroce.root")).toAbsolutePath();
    static final Path LAUNCHER = ROOT.resolve("jroce");

    /** Where the scripts in {@code tools} keep what they fetch. */
    static final Path CACHE =
            Path.of(System.getenv().getOrDefault("XDG_CACHE_HOME", System.getenv("HOME") + "/.cache"), "jroce");

    /** By default jroce gives up on a silent peer after half a second. With these flags it waits for half a minute. */
    static final String LONG_TIMEOUTS = " -u 20 --peer-timeout 120 ";

    /** Turns the ACK timeout off, for a test that counts packets exactly. A stall then causes no retransmission. */
    static final String NO_ACK_TIMEOUT = LONG_TIMEOUTS + "-u 0 ";

    private Jroce() {}

    /** A place for a file that this JVM alone uses, because a second JVM may run tests at the same time. */
    static Path scratchFile(String name) {
        Path file = ROOT.resolve("cli/target/" + ProcessHandle.current().pid() + "-" + name);
        file.toFile().deleteOnExit();
        return file;
    }

    static Program writeBw(Namespace host, String flags, Object... more) {
        return start(host, "write_bw --warm_up=0 --no_live " + flags, more);
    }

    /** Starts any jroce command, and adds no flag. */
    static Program start(Namespace host, String commandLine, Object... more) {
        // If Maven runs as a background job, its children ignore SIGINT. Some tests send that signal.
        return host.start("env", "--default-signal=INT", LAUNCHER, Program.words(commandLine), List.of(more));
    }

    /** Starts a write_bw server, and waits until the server listens. */
    static Program server(Namespace host, String flags, Object... more) {
        return writeBw(host, flags, more).awaitOutput("listening");
    }
}
