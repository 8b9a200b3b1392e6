package org.jroce.cli;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jroce.linux.sys.LinuxException;

/**
 * Our end of the socket to {@code jroce-run}, the parent of this process and of the user's program. The socket is our
 * standard input.
 */
final class Supervisor {
    private final CountDownLatch ended = new CountDownLatch(1);

    Supervisor() {
        if (!Boolean.getBoolean("jroce.supervised")) {
            throw new LinuxException(
                    System.getProperty("jroce.launcher") == null
                            ? "'run' must be started through the launcher, bin/jroce"
                            : """
                    'run' needs Linux and jroce's C library, which this build lacks. On Debian or Ubuntu:
                      sudo apt install gcc libc6-dev libibverbs-dev librdmacm-dev
                    A checkout then builds it by itself; an archive must be made again""");
        }
    }

    /** Sends only the number of the program's arguments, since the supervisor has the exact command line. */
    void startProgram(int words, Path folder) {
        Flags.require(
                !folder.toString().matches("(?s).*[:;$].*"),
                folder + " cannot stand in LD_LIBRARY_PATH; set JROCE_RUNTIME_DIR to a plainer path");
        try {
            new FileOutputStream(FileDescriptor.in).write((words + " " + folder).getBytes(Charset.defaultCharset()));
        } catch (IOException e) {
            ended.countDown(); // The supervisor was interrupted while we were starting.
        }
        Thread watcher = new Thread(this::watch, "jroce-supervisor");
        watcher.setDaemon(true);
        watcher.start();
    }

    /** Returns whether the program has ended. */
    boolean awaitEnd(Duration timeout) throws InterruptedException {
        return ended.await(timeout.toNanos(), TimeUnit.NANOSECONDS);
    }

    private void watch() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            // A read error also means that the supervisor has closed the socket.
        }
        ended.countDown();
    }
}
