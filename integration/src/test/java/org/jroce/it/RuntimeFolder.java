package org.jroce.it;

import java.nio.file.Path;
import java.util.List;
import org.jroce.linux.unix.SocketFolder;
import org.jroce.verbs.internal.stat.StatServer;

/** A {@code JROCE_RUNTIME_DIR} of one test's own, in which {@code stat} sees only the NICs of that test. */
record RuntimeFolder(Path path) {
    /** Put this before a command. It also restores SIGINT, which the children of a background job ignore. */
    List<String> environment() {
        return List.of("env", "--default-signal=INT", "JROCE_RUNTIME_DIR=" + path);
    }

    /** Starts any jroce command, and adds no flag. */
    Program jroce(Namespace host, String words, Object... more) {
        return host.start(environment(), Jroce.LAUNCHER, Program.words(words), List.of(more));
    }

    /**
     * Waits until a counter is above zero. It reads the sockets directly, because each {@code jroce stat} starts a JVM.
     */
    void awaitCount(Program jroce, String counter) {
        Wait.until(
                () -> counter + " in process " + jroce.pid(),
                () -> StatServer.askAll(new SocketFolder(path)).stream()
                        .anyMatch(nic ->
                                nic.pid() == jroce.pid() && nic.counters().get(counter) > 0));
    }
}
