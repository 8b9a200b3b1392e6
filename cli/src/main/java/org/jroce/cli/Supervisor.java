package org.jroce.cli;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jroce.linux.sys.LinuxException;

/**
 * Our end of the socket to the parent of this process, which is {@code jroce-run} or {@code jroce-net}. The socket is
 * our standard input.
 */
final class Supervisor {
    private final CountDownLatch ended = new CountDownLatch(1);

    private volatile boolean hasProgramFailed;

    Supervisor(String command) {
        if (System.getProperty("jroce.supervisor") == null) {
            throw missing(command);
        }
    }

    static LinuxException missing(String command) {
        return new LinuxException(
                System.getProperty("jroce.launcher") == null
                        ? "'" + command + "' must be started through the launcher, bin/jroce"
                        : """
                    '%s' needs Linux and jroce's C library, which this build lacks. On Debian or Ubuntu:
                      sudo apt install gcc libc6-dev libibverbs-dev librdmacm-dev
                    A checkout then builds it by itself; an archive must be made again""".formatted(command));
    }

    /** Sends only the number of the program's arguments, since the supervisor has the exact command line. */
    void startProgram(int words, Path folder) {
        requirePlain(folder);
        reportReady(words + " " + folder);
    }

    static void requirePlain(Path folder) {
        Flags.require(
                !folder.toString().matches("(?s).*[:;$].*"),
                folder + " cannot stand in LD_LIBRARY_PATH; set JROCE_RUNTIME_DIR to a plainer path");
    }

    void tell(String message) {
        try {
            new FileOutputStream(FileDescriptor.in).write(message.getBytes(Charset.defaultCharset()));
        } catch (IOException e) {
            ended.countDown(); // The supervisor was interrupted while we were starting.
        }
    }

    void reportReady(String message) {
        tell(message);
        Thread watcher = new Thread(this::watch, "jroce-supervisor");
        watcher.setDaemon(true);
        watcher.start();
    }

    /** Whether the program ended with a status other than 0. */
    boolean hasProgramFailed() {
        return hasProgramFailed;
    }

    /** Returns whether the supervisor has closed the socket, as it does when the program has ended. */
    boolean awaitEnd(Duration timeout) throws InterruptedException {
        return ended.await(timeout.toNanos(), TimeUnit.NANOSECONDS);
    }

    boolean hasEnded() {
        return ended.getCount() == 0;
    }

    private void watch() {
        try {
            hasProgramFailed = System.in.readAllBytes().length > 0;
        } catch (IOException e) {
            // A read error also means that the supervisor has closed the socket.
        }
        ended.countDown();
    }
}
