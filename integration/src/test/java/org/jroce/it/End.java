package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import org.jroce.verbs.CompletionKind;
import org.jroce.verbs.CompletionStatus;
import org.jroce.verbs.Endpoint;

/**
 * One end of a connection, with one region and one QP, so that a test can use jroce or Soft-RoCE as the requester or
 * the responder.
 */
interface End extends AutoCloseable {
    int MEMORY_BYTES = 4 << 20;

    /** What the send queue can be asked to do. */
    enum Operation {
        WRITE(CompletionKind.WRITE, false),
        WRITE_IMMEDIATE(CompletionKind.WRITE, true),
        SEND(CompletionKind.SEND, false),
        SEND_IMMEDIATE(CompletionKind.SEND, true),
        /** Only Soft-RoCE can post it. */
        SEND_INVALIDATE(CompletionKind.SEND, false),
        READ(CompletionKind.READ, false),
        COMPARE_AND_SWAP(CompletionKind.COMPARE_AND_SWAP, false),
        FETCH_AND_ADD(CompletionKind.FETCH_AND_ADD, false);

        final CompletionKind kind;
        final boolean hasImmediate;

        Operation(CompletionKind kind, boolean hasImmediate) {
            this.kind = kind;
            this.hasImmediate = hasImmediate;
        }

        boolean needsReceive() {
            return kind == CompletionKind.SEND || hasImmediate;
        }
    }

    /** A range of this end's region. */
    record Range(int offset, int bytes) {}

    /** A place in a region, as its peer names it. */
    record Remote(long address, int key) {
        Remote plus(int bytes) {
            return new Remote(address + bytes, key);
        }
    }

    /** A completion. After a failure, only the id and the status mean anything. Only a datagram has a source. */
    record Done(
            long id,
            CompletionStatus status,
            CompletionKind kind,
            int bytes,
            OptionalInt immediate,
            OptionalInt sourceQpn) {}

    /** Replaces the QP. */
    Endpoint createQueuePair(QpSettings settings);

    /** On UD, this binds the QP and makes the peer the destination of its datagrams. */
    void connect(Endpoint peer, QpSettings settings);

    Endpoint endpoint();

    Remote memory();

    /** Writes {@link #pattern}. */
    void fill(Range range, int seed);

    byte[] read(Range range);

    /** The 64-bit words of a range, as atomics see them. */
    default long[] words(Range range) {
        long[] words = new long[range.bytes() / Long.BYTES];
        ByteBuffer.wrap(read(range))
                .order(ByteOrder.nativeOrder())
                .asLongBuffer()
                .get(words);
        return words;
    }

    void postReceive(long id, Range range);

    /** Posts the requests without a pause between them. */
    void post(List<Work> requests);

    /** An operation ignores the arguments that it has no use for. */
    default void post(Operation operation, long id, Range range, Remote target, int immediate) {
        post(List.of(new Work(operation, id, range, target).with(immediate)));
    }

    Done awaitCompletion();

    /** Whether a solicited completion came in time. The completion stays in the queue. */
    boolean awaitSolicited(Duration timeout);

    default void assertCompletes(List<Work> requests) {
        for (Work request : requests) {
            assertThat(awaitCompletion())
                    .as("%s", request)
                    .extracting(Done::id, Done::status, Done::kind)
                    .containsExactly(request.id(), CompletionStatus.SUCCESS, request.operation().kind);
        }
    }

    /** Posts the requests, and waits until all have succeeded. */
    default void perform(List<Work> requests) {
        post(requests);
        assertCompletes(requests);
    }

    @Override
    void close();

    /** The same sequence as in {@code tools/verbs-peer.c}. */
    static byte[] pattern(int bytes, int seed) {
        byte[] pattern = new byte[bytes];
        int state = seed;
        for (int i = 0; i < bytes; i++) {
            state = state * 1_664_525 + 1_013_904_223;
            pattern[i] = (byte) (state >>> 24);
        }
        return pattern;
    }

    /** Gives both ends a new QP, and connects the two. */
    static void join(End one, End other, QpSettings settings) {
        Endpoint first = one.createQueuePair(settings);
        Endpoint second = other.createQueuePair(settings);
        one.connect(second, settings);
        other.connect(first, settings);
    }
}
