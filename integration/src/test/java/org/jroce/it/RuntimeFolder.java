package org.jroce.it;

import java.nio.file.Path;
import java.util.List;
import org.jroce.linux.unix.SocketFolder;
import org.jroce.verbs.internal.stat.StatServer;

/** A {@code JROCE_RUNTIME_DIR} of one test's own, in which {@code stat} sees only the NICs of that test. */
record RuntimeFolder(Path path) {
    /** Goes before a command. A background job inherits an ignored SIGINT, which this undoes too. */
    List<String> environment() {
        return List.of("env", "--default-signal=INT", "JROCE_RUNTIME_DIR=" + path);
    }

    /** Any command, with no flag added. */
    Program jroce(Namespace host, String words, Object... more) {
        return host.start(environment(), Jroce.LAUNCHER, Program.words(words), List.of(more));
    }

    /** Asks the sockets directly, which spares a JVM for each look. */
    void awaitCount(Program jroce, String counter) {
        Wait.until(
                () -> counter + " in process " + jroce.pid(),
                () -> StatServer.askAll(new SocketFolder(path)).stream()
                        .anyMatch(nic ->
                                nic.pid() == jroce.pid() && nic.counters().get(counter) > 0));
    }
}
