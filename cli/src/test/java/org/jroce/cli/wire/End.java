package org.jroce.cli.wire;

import java.util.OptionalInt;
import org.jroce.verbs.CompletionKind;
import org.jroce.verbs.CompletionStatus;
import org.jroce.verbs.Endpoint;

/** One end of a connection, with one region and one QP, so that a scenario can cast either stack in either role. */
interface End extends AutoCloseable {
    int MEMORY_BYTES = 4 << 20;

    /** 1.07 s, for an emulated peer on a busy machine. */
    int ACK_TIMEOUT_CODE = 18;

    int RNR_FOR_EVER = 7;

    /** What the send queue can be asked to do. */
    enum Operation {
        WRITE(CompletionKind.WRITE, false),
        WRITE_IMMEDIATE(CompletionKind.WRITE, true),
        SEND(CompletionKind.SEND, false),
        SEND_IMMEDIATE(CompletionKind.SEND, true);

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

    /** A completion. After a failure, only the id and the status mean anything. */
    record Done(long id, CompletionStatus status, CompletionKind kind, int bytes, OptionalInt immediate) {}

    /** Replaces the QP. */
    Endpoint createQueuePair(int firstPsn);

    void connect(Endpoint peer, int pathMtuBytes, int rnrRetries);

    Remote memory();

    /** Writes {@link #pattern}. */
    void fill(Range range, int seed);

    byte[] read(Range range);

    void postReceive(long id, Range range);

    /** An operation ignores the arguments that it has no use for. */
    void post(Operation operation, long id, Range range, Remote target, int immediate);

    Done awaitCompletion();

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

    /** Gives both a new QP, and connects the two. */
    static void join(End one, End other, int firstPsn, int pathMtuBytes, int rnrRetries) {
        Endpoint first = one.createQueuePair(firstPsn);
        Endpoint second = other.createQueuePair(firstPsn);
        one.connect(second, pathMtuBytes, rnrRetries);
        other.connect(first, pathMtuBytes, rnrRetries);
    }
}
