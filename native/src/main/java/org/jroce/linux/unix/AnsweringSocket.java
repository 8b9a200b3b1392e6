package org.jroce.linux.unix;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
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
import org.agrona.CloseHelper;
import org.jroce.core.units.Time;
import org.jroce.linux.sys.Threads;

/** A Unix socket that answers each caller in turn. It reads nothing, and runs on a thread of its own. */
public final class AnsweringSocket implements AutoCloseable {
    private final Path file;
    private final ServerSocketChannel listener;
    private final Answerer answerer;

    /** It closes the channel, at once or later. */
    public interface Answerer {
        void answer(SocketChannel caller) throws IOException;
    }

    AnsweringSocket(Path file, Answerer answerer) throws IOException {
        this.file = file;
        this.answerer = answerer;
        this.listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        // The socket has a temporary name until it listens. Otherwise a client would delete it as stale.
        Path unready = file.resolveSibling(file.getFileName().toString().replace(".sock", ".new"));
        try {
            listener.bind(UnixDomainSocketAddress.of(unready));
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
        // A stopped process never answers, and the read has no timeout, so another thread does the reading.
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
        try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(file))) {
            return Optional.of(new String(Channels.newInputStream(channel).readAllBytes(), UTF_8));
        } catch (IOException e) {
            if (String.valueOf(e.getMessage()).contains("refused")) {
                Files.deleteIfExists(file);
            }
            return Optional.empty();
        }
    }

    private void serve() {
        while (listener.isOpen()) {
            try {
                answerer.answer(listener.accept());
            } catch (IOException e) {
                // The client has gone, or no descriptor is free. The pause prevents a busy loop in the second case.
                LockSupport.parkNanos(10 * Time.MILLISECOND_NS);
            }
        }
    }

    @Override
    public void close() {
        CloseHelper.quietClose(listener);
        CloseHelper.quietClose(() -> Files.deleteIfExists(file));
    }
}
