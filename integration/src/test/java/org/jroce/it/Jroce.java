package org.jroce.it;

import java.nio.file.Path;
import java.util.List;

/** Starts the product as its users do, through the launcher. */
final class Jroce {
    static final Path ROOT = Path.of(System.getProperty("jroce.root")).toAbsolutePath();
    static final Path LAUNCHER = ROOT.resolve("jroce");

    /** Two seconds of retries, which outlast any stall of a busy machine. The default gives half a second. */
    static final String PATIENT = " -u 16 ";

    private Jroce() {}

    /** A place for a file that this JVM alone uses, since another runs tests beside it. */
    static Path scratchFile(String name) {
        Path file = ROOT.resolve("cli/target/" + ProcessHandle.current().pid() + "-" + name);
        file.toFile().deleteOnExit();
        return file;
    }

    static Program writeBw(Namespace host, String flags, Object... more) {
        return start(host, "write_bw --warm_up=0 --no_live " + flags, more);
    }

    /** Any command, with no flags but those given. */
    static Program start(Namespace host, String commandLine, Object... more) {
        // A background job inherits an ignored SIGINT, and so would everything that it starts.
        return host.start("env", "--default-signal=INT", LAUNCHER, Program.words(commandLine), List.of(more));
    }

    /** Returns once it listens. */
    static Program server(Namespace host, String flags, Object... more) {
        return writeBw(host, flags, more).awaitOutput("listening");
    }
}
