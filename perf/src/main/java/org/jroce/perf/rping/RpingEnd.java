package org.jroce.perf.rping;

import static java.util.Objects.requireNonNull;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.stream.IntStream;
import org.jroce.perf.ControlQp;
import org.jroce.perf.DropReport;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Access;
import org.jroce.verbs.Completion;
import org.jroce.verbs.CompletionKind;
import org.jroce.verbs.CompletionStatus;
import org.jroce.verbs.ConnectOptions;
import org.jroce.verbs.Connection;
import org.jroce.verbs.ConnectionRequest;
import org.jroce.verbs.ConnectionState;
import org.jroce.verbs.Device;
import org.jroce.verbs.MemoryRegion;
import org.jroce.verbs.QueuePair;
import org.jroce.verbs.SendRequest;
import org.jspecify.annotations.Nullable;

/** One end of an rping connection, and the 16-byte SENDs by which the two ends take turns. */
final class RpingEnd implements AutoCloseable {
    private static final int SIGNAL_BYTES = 16;
    private static final int SIGNALS = 2;
    private static final int SEND_DEPTH = 8;
    private static final ConnectOptions OPTIONS = ConnectOptions.builder()
            .initiatorDepth(1)
            .responderResources(1)
            .ackTimeout(16)
            .build();

    /** The text that is read, and after it the place where it is written back. */
    final MemoryRegion data;

    private final ControlQp control;
    private final QueuePair qp;
    private final Duration timeout;
    private final Completion completion = new Completion();
    private final ArrayDeque<Buffer> received = new ArrayDeque<>();
    private long unfinished;
    private @Nullable Connection connection;

    /** The client's SEND describes one of its buffers. The server's SENDs are all zeros. */
    record Buffer(long address, int remoteKey, int length) {
        static final Buffer NONE = new Buffer(0, 0, 0);
    }

    /** The peer has disconnected. For a server that is how a run ends. */
    static final class Disconnected extends Exception {}

    RpingEnd(Device device, InetAddress address, Duration timeout, Access... access) {
        this.timeout = timeout;
        this.control = ControlQp.open(device, address, SEND_DEPTH, SIGNALS, SIGNAL_BYTES);
        this.qp = control.qp();
        this.data = control.domain().allocate(2 * RpingPlan.MAX_MESSAGE_BYTES, access);
    }

    Connection connect(InetSocketAddress server) {
        connection = qp.connect(server, OPTIONS);
        return connection;
    }

    void accept(ConnectionRequest request) {
        connection = request.accept(qp, OPTIONS);
    }

    void signal(Buffer buffer) {
        byte[] bytes = ByteBuffer.allocate(SIGNAL_BYTES)
                .putLong(buffer.address)
                .putInt(buffer.remoteKey)
                .putInt(buffer.length)
                .array();
        post(new SendRequest().send().inline(bytes));
    }

    Buffer awaitSignal(String step) throws InterruptedException, Disconnected {
        while (received.isEmpty()) {
            takeCompletion(step);
        }
        return received.removeFirst();
    }

    void post(SendRequest request) {
        qp.post(request);
        unfinished++;
    }

    void awaitCompletions(String step) throws InterruptedException, Disconnected {
        while (unfinished > 0) {
            takeCompletion(step);
        }
    }

    private void takeCompletion(String step) throws InterruptedException, Disconnected {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        if (!control.completions().await(completion, timeout)) {
            throw new RunFailure("the peer was silent for " + timeout.toSeconds() + " s " + step
                    + qp.mismatch().map(what -> ": " + what).orElse("")
                    + DropReport.describe(qp.counters())
                            .map(drops -> ". Dropped here: " + drops)
                            .orElse(""));
        }
        if (!completion.isSuccess()) {
            boolean flushed = completion.status() == CompletionStatus.FLUSHED;
            if (flushed && requireNonNull(connection).state() == ConnectionState.DISCONNECTED) {
                throw new Disconnected();
            }
            throw new RunFailure(step + ", " + qp.failure().orElse(completion.toString()));
        }
        if (completion.kind() != CompletionKind.RECEIVE) {
            unfinished--;
        } else if (completion.length() != SIGNAL_BYTES || received.size() == SIGNALS) {
            throw new RunFailure(step + ", the peer sent " + completion.length() + " bytes out of turn. Is it rping?");
        } else {
            ByteBuffer bytes = control.messageOf(completion);
            received.addLast(new Buffer(bytes.getLong(), bytes.getInt(), bytes.getInt()));
            control.postReceive(completion.id());
        }
    }

    /** The length of the text that starts here, with its NUL. */
    static int textLength(ByteBuffer bytes) {
        return IntStream.range(0, bytes.limit())
                .filter(i -> bytes.get(i) == 0)
                .map(i -> i + 1)
                .findFirst()
                .orElse(bytes.limit());
    }

    /** The bytes are untrusted, so control characters are replaced before they reach the terminal. */
    static String show(ByteBuffer bytes) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < bytes.limit() && bytes.get(i) != 0; i++) {
            text.append(bytes.get(i) >= ' ' && bytes.get(i) < 0x7F ? (char) bytes.get(i) : '?');
        }
        return text.toString();
    }

    @Override
    public void close() {
        control.close();
    }
}
