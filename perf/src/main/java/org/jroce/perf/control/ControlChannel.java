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
    /** For a wait that the {@link Pause} watches over. */
    public static final Duration WATCHED = Duration.ofNanos(Long.MAX_VALUE);

    /** An answer is most often a moment away, so the pauses grow only with the time already waited. */
    private static final List<Duration> PAUSES =
            IntStream.range(0, 9).mapToObj(i -> Duration.ofNanos(20_000L << i)).toList();

    private static final int PAUSES_OF_A_LENGTH = 8;
    private static final int INBOUND_BYTES = 4096;

    /** A peer in mid-run looks at the channel five times a second, and gives up at the second look. */
    private static final Duration NOTE_TIMEOUT = Duration.ofSeconds(2);

    private final boolean client;
    private final InetAddress localAddress;
    private final InetAddress peerAddress;
    private final ByteBuffer inbound = ByteBuffer.allocateDirect(INBOUND_BYTES);
    private Pause pause = time -> TimeUnit.NANOSECONDS.sleep(time.toNanos());
    private boolean closedByPeer;
    private @Nullable IOException breakage;
    private int searchedBytes;
    private int noteStart = -1;

    protected ControlChannel(boolean client, InetAddress localAddress, InetAddress peerAddress) {
        this.client = client;
        this.localAddress = localAddress;
        this.peerAddress = peerAddress;
    }

    /** Adds what has arrived. Returns false once the peer has closed and nothing more will. */
    protected abstract boolean fill(ByteBuffer into) throws IOException;

    /** Sends a record in one piece, since perftest reads each only once. */
    protected abstract void write(byte[] record) throws IOException;

    @Override
    public abstract void close();

    /** Ends it politely, before {@link #close}. */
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

    public final void pauseWith(Pause pause) {
        this.pause = pause;
    }

    /** Trades a record for the peer's. The step completes "the peer closed the connection ...". */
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
            throw lost(step, e);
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
            round = Math.min(round, PAUSES_OF_A_LENGTH * (PAUSES.size() - 1));
            pause.spend(PAUSES.get(round / PAUSES_OF_A_LENGTH));
        }
        byte[] record = new byte[length];
        inbound.flip().get(record).compact();
        noteStart = noteStart < 0 ? noteStart : noteStart - length;
        searchedBytes = 0;
        return record;
    }

    /** How much the peer has said that no exchange has taken yet. */
    public final int waitingBytes() {
        try {
            closedByPeer = closedByPeer || !fill(inbound);
        } catch (IOException e) {
            closedByPeer = true;
            breakage = e;
        }
        if (noteStart < 0 && inbound.position() != searchedBytes) {
            searchedBytes = inbound.position();
            noteStart = FailureNote.find(inbound);
        }
        return noteStart < 0 ? inbound.position() : noteStart;
    }

    /** Also true once a jroce peer has said that its test failed, and is only waiting for our answer to that. */
    public final boolean isClosedByPeer() {
        waitingBytes();
        return hasPeerLeft();
    }

    private boolean hasPeerLeft() {
        return closedByPeer || noteStart >= 0;
    }

    /** Whether a jroce peer has said so, as of the last look. */
    public final boolean hasPeerFailed() {
        return noteStart >= 0;
    }

    /** Tells a jroce peer what this end dropped in a test that has failed, and returns what it says in turn. */
    public final Optional<String> tradeFailureNotes(String own) throws InterruptedException {
        try {
            write(FailureNote.of(own));
        } catch (IOException e) {
            closedByPeer = true; // What it said before it left may still have come.
        }
        long endNs = System.nanoTime() + NOTE_TIMEOUT.toNanos();
        for (waitingBytes(); !hasWholeNote() && !closedByPeer && System.nanoTime() < endNs; waitingBytes()) {
            pause.spend(PAUSES.get(PAUSES.size() - 1));
        }
        return hasWholeNote() ? Optional.of(FailureNote.textAt(inbound, noteStart)) : Optional.empty();
    }

    private boolean hasWholeNote() {
        return noteStart >= 0 && inbound.position() >= noteStart + FailureNote.LENGTH;
    }

    /** The failure to report when it {@link #isClosedByPeer} too early. */
    public final RunFailure gone(String step) {
        if (hasPeerFailed()) {
            return new RunFailure(peer() + " gave up " + step + ". Its own message says why");
        }
        return breakage == null ? new RunFailure(peer() + " closed the connection " + step) : lost(step, breakage);
    }

    /** A look at the first bytes that are waiting. */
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
