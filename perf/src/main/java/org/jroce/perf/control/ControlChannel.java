package org.jroce.perf.control;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jroce.report.RunFailure;
import org.jspecify.annotations.Nullable;

/**
 * The connection that carries perftest's handshake. In every exchange the client writes a record and the server answers
 * with one of the same size. The protocol has no timeouts of its own, so every wait here has one. Nothing blocks.
 */
public abstract class ControlChannel implements AutoCloseable {
    /** No timeout, for waits in which the {@link IdleAction} runs the watchdog. */
    public static final Duration NO_TIMEOUT = Duration.ofNanos(Long.MAX_VALUE);

    /** The waits between polls. They start short, because most answers come at once, and then double. */
    private static final List<Duration> POLL_WAITS =
            IntStream.range(0, 9).mapToObj(i -> Duration.ofNanos(20_000L << i)).toList();

    private static final int POLLS_PER_WAIT = 8;
    private static final int INBOUND_BYTES = 4096;

    /** A running peer polls the channel five times a second, and notices our failure note by the second poll. */
    private static final Duration NOTE_TIMEOUT = Duration.ofSeconds(2);

    private final boolean client;
    private final InetAddress localAddress;
    private final InetAddress peerAddress;
    private final ByteBuffer inbound = ByteBuffer.allocateDirect(INBOUND_BYTES);
    private IdleAction idleAction = time -> TimeUnit.NANOSECONDS.sleep(time.toNanos());
    private boolean closedByPeer;
    private boolean hasRefused;
    private @Nullable IOException ioError;
    private int searchedBytes;
    private int noteStart = -1;

    protected ControlChannel(boolean client, InetAddress localAddress, InetAddress peerAddress) {
        this.client = client;
        this.localAddress = localAddress;
        this.peerAddress = peerAddress;
    }

    /** Appends the bytes that have arrived. Returns false once the peer has closed the connection. */
    protected abstract boolean fill(ByteBuffer into) throws IOException;

    /** Sends a record in one piece, because perftest does not retry a short read. */
    protected abstract void write(byte[] record) throws IOException;

    @Override
    public abstract void close();

    /** Disconnects in an orderly way. Call this before {@link #close}. */
    public void finish() throws InterruptedException {}

    public final boolean isClient() {
        return client;
    }

    public final InetAddress localAddress() {
        return localAddress;
    }

    public final InetAddress peerAddress() {
        return peerAddress;
    }

    /** "The server 198.18.0.2", for messages. */
    public final String peer() {
        return (client ? "the server " : "the client ") + peerAddress.getHostAddress();
    }

    public final void setIdleAction(IdleAction idleAction) {
        this.idleAction = idleAction;
    }

    /** Sends a record and returns the peer's. The step is a phrase for errors, such as "while exchanging MTUs". */
    public final byte[] exchange(String step, byte[] own, Duration timeout) throws InterruptedException {
        if (client) {
            send(step, own);
        }
        byte[] theirs = receive(step, own.length, timeout);
        if (!client) {
            send(step, own);
        }
        return theirs;
    }

    final void send(String step, byte[] record) {
        try {
            write(record);
        } catch (IOException e) {
            waitingBytes(); // A refusal may have come before the connection was closed.
            throw refusal().orElseGet(() -> lost(step, e));
        }
    }

    final byte[] receive(String step, int length, Duration timeout) throws InterruptedException {
        long startNs = System.nanoTime();
        for (int round = 0; waitingBytes() < length; round++) {
            if (hasPeerLeft()) {
                throw gone(step);
            }
            if (System.nanoTime() - startNs > timeout.toNanos()) {
                throw new RunFailure(peer() + " sent no complete answer for " + timeout.toSeconds() + " s " + step);
            }
            round = Math.min(round, POLLS_PER_WAIT * (POLL_WAITS.size() - 1));
            idleAction.runFor(POLL_WAITS.get(round / POLLS_PER_WAIT));
        }
        byte[] record = new byte[length];
        inbound.flip().get(record).compact();
        noteStart = noteStart < 0 ? noteStart : noteStart - length;
        searchedBytes = 0;
        return record;
    }

    /** The number of bytes that have arrived and are not yet read. The thread of any engine may ask. */
    public final synchronized int waitingBytes() {
        try {
            closedByPeer = closedByPeer || !fill(inbound);
        } catch (IOException e) {
            closedByPeer = true;
            ioError = e;
        }
        if (noteStart < 0 && inbound.position() != searchedBytes) {
            searchedBytes = inbound.position();
            noteStart = FailureNote.find(inbound);
        }
        return noteStart < 0 ? inbound.position() : noteStart;
    }

    /** Also true once a jroce peer has sent a {@link FailureNote}, and only waits for ours. */
    public final synchronized boolean isClosedByPeer() {
        waitingBytes();
        return hasPeerLeft();
    }

    private boolean hasPeerLeft() {
        return closedByPeer || noteStart >= 0;
    }

    /** Whether a {@link FailureNote} had arrived at the last poll. */
    public final boolean hasPeerFailed() {
        return noteStart >= 0;
    }

    /** After a failed test, tells a jroce peer what this end dropped, and returns the peer's own report. */
    public final Optional<String> exchangeFailureNotes(String own) throws InterruptedException {
        try {
            write(FailureNote.of(own));
        } catch (IOException e) {
            closedByPeer = true; // The peer's note may have arrived before it closed the connection.
        }
        long endNs = System.nanoTime() + NOTE_TIMEOUT.toNanos();
        for (waitingBytes(); !hasWholeNote() && !closedByPeer && System.nanoTime() < endNs; waitingBytes()) {
            idleAction.runFor(POLL_WAITS.get(POLL_WAITS.size() - 1));
        }
        return hasWholeNote() ? Optional.of(FailureNote.textAt(inbound, noteStart)) : Optional.empty();
    }

    private boolean hasWholeNote() {
        return noteStart >= 0 && inbound.position() >= noteStart + FailureNote.LENGTH;
    }

    /** Turns the client away, and returns the failure to report here. Only jroce can be told the reason. */
    public final RunFailure refuse(String reason, boolean peerIsJroce) throws InterruptedException {
        hasRefused = true;
        try {
            if (peerIsJroce) {
                write(FailureNote.of(FailureNote.REFUSAL + reason));
            }
            finish();
        } catch (IOException e) {
            // The client has left already.
        }
        return new RunFailure("refused " + peer() + ": " + reason);
    }

    /** Whether the server, at this end or the other, has refused the test. */
    public final boolean wasRefused() {
        return hasRefused || refusal().isPresent();
    }

    private Optional<RunFailure> refusal() {
        String note = client && hasWholeNote() ? FailureNote.textAt(inbound, noteStart) : "";
        return note.startsWith(FailureNote.REFUSAL)
                ? Optional.of(new RunFailure(peer() + " " + note))
                : Optional.empty();
    }

    /** The failure to report when the peer has closed the connection too early. */
    public final RunFailure gone(String step) {
        if (hasPeerFailed()) {
            return refusal()
                    .orElseGet(() -> new RunFailure(peer() + " gave up " + step + ". Its own message says why"));
        }
        return ioError == null ? new RunFailure(peer() + " closed the connection " + step) : lost(step, ioError);
    }

    /** Returns the first waiting bytes without consuming them. */
    final byte[] peek(int length) {
        byte[] start = new byte[length];
        inbound.get(0, start);
        return start;
    }

    /** The failure to report for a record that is not what the current step expects. */
    static RunFailure malformed(String expected, byte[] received) {
        StringBuilder shown = new StringBuilder();
        for (byte b : received) {
            // The bytes are untrusted, so control characters are escaped before they reach the terminal.
            shown.append(b >= ' ' && b < 0x7F ? Character.toString(b) : String.format("\\x%02x", b));
        }
        return new RunFailure("the handshake is garbled: expected " + expected + ", but the peer sent \"" + shown
                + "\". Is it perftest, running the same test with the same options?");
    }

    private RunFailure lost(String step, IOException cause) {
        return new RunFailure("lost " + peer() + " " + step + ": " + cause.getMessage(), cause);
    }
}
