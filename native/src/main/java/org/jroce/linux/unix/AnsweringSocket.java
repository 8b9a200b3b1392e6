package org.jroce.linux.unix;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import jnr.unixsocket.UnixServerSocketChannel;
import jnr.unixsocket.UnixSocketAddress;
import jnr.unixsocket.UnixSocketChannel;
import org.agrona.CloseHelper;
import org.jroce.core.units.Time;
import org.jroce.linux.sys.Threads;

/** A Unix socket that gives each caller one text and hangs up. It reads nothing, and runs on a thread of its own. */
public final class AnsweringSocket implements AutoCloseable {
    private final Path file;
    private final UnixServerSocketChannel listener;
    private final Supplier<String> answer;
    private volatile boolean open = true;

    AnsweringSocket(Path file, Supplier<String> answer) throws IOException {
        this.file = file;
        this.answer = answer;
        this.listener = UnixServerSocketChannel.open();
        // The socket has a temporary name until it listens. Otherwise a client would delete it as stale.
        Path unready = file.resolveSibling(file.getFileName().toString().replace(".sock", ".new"));
        try {
            listener.socket().bind(new UnixSocketAddress(unready.toString()));
            Files.setPosixFilePermissions(unready, PosixFilePermissions.fromString("rw-------"));
            Files.move(unready, file);
        } catch (IOException e) {
            CloseHelper.quietClose(listener);
            throw e;
        }
        Threads.startDaemon("jroce-stat", this::serve);
    }

    static Optional<String> ask(Path file, Duration timeout) {
        FutureTask<Optional<String>> call = new FutureTask<>(() -> read(file));
        // A stopped process never answers, and the read cannot be interrupted, so another thread does the reading.
        Threads.startDaemon("jroce-stat-call", call);
        try {
            return call.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return Optional.empty();
        } catch (ExecutionException | TimeoutException e) {
            return Optional.empty();
        }
    }

    private static Optional<String> read(Path file) throws IOException {
        try (UnixSocketChannel channel = UnixSocketChannel.open(new UnixSocketAddress(file.toString()))) {
            ByteArrayOutputStream text = new ByteArrayOutputStream();
            ByteBuffer part = ByteBuffer.allocate(1 << 14);
            while (channel.read(part.clear()) >= 0) {
                text.write(part.array(), 0, part.position());
            }
            return Optional.of(text.toString(UTF_8));
        } catch (IOException e) {
            if (String.valueOf(e.getMessage()).contains("refused")) {
                Files.deleteIfExists(file);
            }
            return Optional.empty();
        }
    }

    private void serve() {
        while (open) {
            try (UnixSocketChannel caller = listener.accept()) {
                ByteBuffer text = UTF_8.encode(open ? answer.get() : "");
                while (text.hasRemaining()) {
                    caller.write(text);
                }
            } catch (IOException e) {
                // The client has gone, or no descriptor is free. The pause prevents a busy loop in the second case.
                LockSupport.parkNanos(10 * Time.MILLISECOND_NS);
            }
        }
        CloseHelper.quietClose(listener);
    }

    @Override
    public void close() {
        open = false;
        try {
            // Closing the listener does not end a blocked accept, so we connect to it ourselves.
            UnixSocketChannel.open(new UnixSocketAddress(file.toString())).close();
        } catch (IOException e) {
            // Somebody has removed the file. The thread then waits until the process ends.
        }
        CloseHelper.quietClose(() -> Files.deleteIfExists(file));
    }
}
