package org.jroce.perf.run;

import java.util.Objects;
import java.util.Optional;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.plan.ServerLimits;
import org.jroce.perf.traffic.Layout;

/** Bounds what the tests of a server allocate together, whatever its clients announce. Any thread may use it. */
final class MemoryBudget {
    private static final long DEFAULT_BYTES = 4L << 30;

    /** A peer's pages may be this large, and each buffer has at least one. */
    private static final int LARGE_PAGE_BYTES = 64 << 10;

    /** A collection stops every engine for some milliseconds, so a busy server lets this much garbage gather. */
    private static final long MOST_GARBAGE_BYTES = 256 << 20;

    private final long limitBytes;
    private long reservedBytes;

    /** Only a collection frees a buffer, and the packet path makes so little garbage that none may come for days. */
    private long garbageBytes;

    /** One test's part. Close it when nothing refers to the test's buffers any more. */
    final class Reservation implements AutoCloseable {
        private long bytes;

        /** Returns the reason if that is too much. */
        Optional<String> tryTake(long wantedBytes) {
            synchronized (MemoryBudget.this) {
                if (wantedBytes > limitBytes - reservedBytes) {
                    return Optional.of("the test needs " + mebibytes(wantedBytes) + " of the server's memory, "
                            + (wantedBytes > limitBytes
                                    ? "and its"
                                    : "other clients have " + mebibytes(reservedBytes) + ", and its")
                            + " --max_memory is " + mebibytes(limitBytes));
                }
                bytes += wantedBytes;
                reservedBytes += wantedBytes;
                if (garbageBytes > Math.min(MOST_GARBAGE_BYTES, limitBytes - reservedBytes)) {
                    collect();
                }
                return Optional.empty();
            }
        }

        @Override
        public void close() {
            synchronized (MemoryBudget.this) {
                reservedBytes -= bytes;
                garbageBytes += bytes;
                bytes = 0;
            }
        }
    }

    MemoryBudget(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    static MemoryBudget unlimited() {
        return new MemoryBudget(Long.MAX_VALUE);
    }

    /** The default fits the heap, which holds the queues. It always has room for the test of the server's own flags. */
    static MemoryBudget ofServer(Plan plan, ServerLimits limits) {
        long ownBytes = Layout.of(plan.test(), plan.tuning(), plan.isRequester(), LARGE_PAGE_BYTES)
                .memoryBytes();
        long defaultBytes =
                Math.max(ownBytes, Math.min(DEFAULT_BYTES, Runtime.getRuntime().maxMemory()));
        return new MemoryBudget(Objects.requireNonNullElse(limits.memoryBytes(), defaultBytes));
    }

    Reservation newReservation() {
        return new Reservation();
    }

    /** Frees the memory of the tests that have ended, unless that would disturb one that runs. */
    synchronized void collectIfIdle() {
        if (reservedBytes == 0 && garbageBytes > 0) {
            collect();
        }
    }

    private void collect() {
        garbageBytes = 0;
        System.gc();
    }

    private static String mebibytes(long bytes) {
        return (((bytes - 1) >> 20) + 1) + " MiB";
    }
}
