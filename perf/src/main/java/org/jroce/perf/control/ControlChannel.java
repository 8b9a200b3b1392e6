package org.jroce.perf.control;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import jdk.net.ExtendedSocketOptions;
import org.agrona.CloseHelper;
import org.jroce.perf.RunFailure;

/**
 * perftest's TCP connection. In every exchange the client writes a record and the server answers with one of the same
 * size. The protocol has no timeouts of its own, so every wait here has one. It never blocks, because the same thread
 * has a NIC to run.
 */
public final class ControlChannel implements AutoCloseable {
    private static final int CONNECT_TIMEOUT_MS = 5000;

    /** An answer is most often a moment away, so the pauses start short. */
    private static final List<Duration> PAUSES =
            IntStream.range(0, 9).mapToObj(i -> Duration.ofNanos(20_000L << i)).toList();

    private final SocketChannel socket;
    private final boolean client;
    private final InetAddress localAddress;
    private final String peer;
    private final ByteBuffer oneByte = ByteBuffer.allocateDirect(1);
    private Pause pause = time -> TimeUnit.NANOSECONDS.sleep(time.toNanos());

    /** What to do while there is nothing to read. */
    @FunctionalInterface
    public interface Pause {
        void spend(Duration time) throws InterruptedException;
    }

    private ControlChannel(SocketChannel socket, boolean client) throws IOException {
        this.socket = socket;
        this.client = client;
        this.localAddress = socket.socket().getLocalAddress();
        this.peer = (client ? "the server " : "the client ")
                + socket.socket().getInetAddress().getHostAddress();
        // perftest reads each record once, and gives up if it comes in pieces.
        socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
        // A host that vanishes sends no FIN.
        socket.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
        if (socket.supportedOptions().contains(ExtendedSocketOptions.TCP_KEEPIDLE)) {
            socket.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, 2);
            socket.setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, 1);
        }
        socket.configureBlocking(false);
    }

    public static ControlChannel connect(String host, int port) throws InterruptedException {
        InetSocketAddress address = new InetSocketAddress(host, port);
        if (host.isBlank() || address.isUnresolved()) {
            throw new IllegalArgumentException("cannot resolve the host name '" + host + "'");
        }
        SocketChannel socket = null;
        try {
            socket = SocketChannel.open();
            socket.socket().connect(address, CONNECT_TIMEOUT_MS);
            return new ControlChannel(socket, true);
        } catch (IOException e) {
            CloseHelper.quietClose(socket);
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            String advice = String.valueOf(e.getMessage()).contains("refused")
                    ? "Start the server first, with the same -p"
                    : "Check the address, the route and any firewall";
            throw new RunFailure(
                    "cannot connect to " + host + " on TCP port " + port + ": " + e.getMessage() + ". " + advice, e);
        }
    }

    /** Waits for one client, for as long as it takes. The callback gets the port once clients can connect. */
    public static ControlChannel accept(int port, IntConsumer onListening) throws InterruptedException {
        try (ServerSocketChannel listener = ServerSocketChannel.open()) {
            listener.setOption(StandardSocketOptions.SO_REUSEADDR, true);
            listener.bind(new InetSocketAddress(port));
            onListening.accept(listener.socket().getLocalPort());
            return new ControlChannel(listener.accept(), false);
        } catch (ClosedByInterruptException e) {
            Thread.interrupted();
            throw new InterruptedException();
        } catch (IOException e) {
            throw new RunFailure(
                    "cannot listen on TCP port " + port + ": " + e.getMessage() + ". Choose another with -p", e);
        }
    }

    public boolean isClient() {
        return client;
    }

    public InetAddress localAddress() {
        return localAddress;
    }

    /** "The server 198.18.0.2", for messages. */
    public String peer() {
        return peer;
    }

    public void pauseWith(Pause pause) {
        this.pause = pause;
    }

    /** Trades a record for the peer's. The step completes "while exchanging ...". */
    public byte[] exchange(String step, byte[] own, Duration timeout) throws InterruptedException {
        long deadlineNs = System.nanoTime() + timeout.toNanos();
        return exchange(step, own, () -> {
            if (System.nanoTime() > deadlineNs) {
                throw new RunFailure(
                        peer + " sent no complete answer for " + timeout.toSeconds() + " s while exchanging " + step);
            }
        });
    }

    /** The same, with a watchdog that is run between pauses and throws when the wait should end. */
    public byte[] exchange(String step, byte[] own, Runnable watchdog) throws InterruptedException {
        ByteBuffer theirs = ByteBuffer.allocate(own.length);
        try {
            if (client) {
                write(own, watchdog);
            }
            for (int round = 0; ; round = Math.min(round + 1, PAUSES.size() - 1)) {
                if (socket.read(theirs) < 0) {
                    throw new RunFailure(peer + " closed the connection while exchanging " + step);
                }
                if (!theirs.hasRemaining()) {
                    break;
                }
                watchdog.run();
                pause.spend(PAUSES.get(round));
            }
            if (!client) {
                write(own, watchdog);
            }
            return theirs.array();
        } catch (IOException e) {
            throw new RunFailure("lost " + peer + " while exchanging " + step + ": " + e.getMessage(), e);
        }
    }

    /** For a client in mid-run, when the server has nothing to say: throws if it is gone, or speaks all the same. */
    public void requireQuietPeer() {
        try {
            int read = socket.read(oneByte.clear());
            if (read != 0) {
                throw new RunFailure(
                        peer + (read < 0 ? " closed the connection" : " spoke out of turn") + " in mid-run");
            }
        } catch (IOException e) {
            throw new RunFailure("lost " + peer + " in mid-run: " + e.getMessage(), e);
        }
    }

    private void write(byte[] record, Runnable watchdog) throws IOException, InterruptedException {
        ByteBuffer bytes = ByteBuffer.wrap(record);
        for (socket.write(bytes); bytes.hasRemaining(); socket.write(bytes)) {
            watchdog.run();
            pause.spend(PAUSES.get(PAUSES.size() - 1));
        }
    }

    @Override
    public void close() {
        CloseHelper.quietClose(socket);
    }
}
