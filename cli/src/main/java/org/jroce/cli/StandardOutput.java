package org.jroce.cli;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.lang.ref.Reference;
import java.nio.charset.Charset;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Standard output, whose first failed write interrupts the command. The command then ends as it does on Ctrl-C, with
 * its files written and closed. A JVM ignores SIGPIPE, and a plain {@code PrintWriter} hides every failure.
 */
final class StandardOutput extends PrintWriter {
    private static final int FD = 1;
    private static final int POLLERR = 8;
    private static final int POLL_REVENTS = 6;
    private static final int TIMESPEC_BYTES = 16;
    private static final long WATCH_INTERVAL_MS = 100;

    private final WatchedStream stream;

    StandardOutput(Thread command) {
        this(new WatchedStream(command));
    }

    private StandardOutput(WatchedStream stream) {
        super(stream, true, Charset.defaultCharset());
        this.stream = stream;
    }

    /** Flushes, and returns the reason if a write has failed. Always empty for any other kind of writer. */
    static Optional<String> failureOf(PrintWriter out) {
        out.flush();
        return out instanceof StandardOutput standard
                ? Optional.ofNullable(standard.stream.failure.get())
                : Optional.empty();
    }

    /** For a long command that prints only at its end: interrupts it as soon as standard output is broken. */
    static void watchUntilFirstWrite(PrintWriter out) {
        if (out instanceof StandardOutput standard
                && System.getProperty("os.name").equals("Linux")) {
            Thread watcher = new Thread(standard::watch, "jroce-standard-output");
            watcher.setDaemon(true);
            watcher.start();
        }
    }

    private void watch() {
        LibC libc = LibC.get();
        Struct poll = Struct.ofInts(FD, 0);
        Struct noWait = new Struct(TIMESPEC_BYTES);
        // Even an empty write fails on /dev/full. On a pipe it succeeds, and POLLERR shows that the reader left.
        if (libc.write(FD, poll.address(), 0) < 0) {
            stream.fail(libc.strerror(Errno.last()));
            return;
        }
        try {
            while (!stream.hasWritten) {
                boolean isBroken = libc.ppoll(poll.address(), 1, noWait.address(), 0) > 0
                        && (poll.getShort(POLL_REVENTS) & POLLERR) != 0;
                Reference.reachabilityFence(noWait);
                // Check again, because a reader may close the pipe after it has read all of our output.
                if (isBroken && !stream.hasWritten) {
                    stream.fail("Broken pipe");
                    return;
                }
                Thread.sleep(WATCH_INTERVAL_MS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static final class WatchedStream extends OutputStream {
        private final OutputStream descriptor = new FileOutputStream(FileDescriptor.out);
        private final AtomicReference<@Nullable String> failure = new AtomicReference<>();
        private final Thread command;
        private volatile boolean hasWritten;

        WatchedStream(Thread command) {
            this.command = command;
        }

        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            hasWritten = true;
            try {
                descriptor.write(bytes, offset, length);
            } catch (IOException e) {
                fail(String.valueOf(e.getMessage()));
                throw e;
            }
        }

        /** Only the first failure interrupts, so that later failed writes do not interrupt the command's clean-up. */
        void fail(String reason) {
            if (failure.compareAndSet(null, reason)) {
                command.interrupt();
            }
        }
    }
}
