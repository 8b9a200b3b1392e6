package org.jroce.verbs;

import java.time.Duration;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.agrona.BitUtil;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.AtomicBuffer;
import org.agrona.concurrent.MessageHandler;
import org.jroce.transport.queue.CompletionRing;
import org.jroce.verbs.internal.core.Arguments;
import org.jroce.verbs.internal.core.Cq;
import org.jspecify.annotations.Nullable;

/**
 * Where finished work requests are reported, each queue's in the order of posting. One thread at a time may poll or
 * wait. If it fills up, it and the QPs that use it fail.
 */
public final class CompletionQueue extends Resource implements Waitable {
    final Cq cq;

    private final CompletionRing ring;
    /** A record in the ring cannot hold a reference, so the QP of each completion waits here, in the same order. */
    private @Nullable QueuePair[] sources;

    private final MessageHandler reader = this::onRecord;
    private final BooleanSupplier isReady = this::isReady;
    private final BooleanSupplier hasSolicited = this::hasSolicited;
    private Completion target = new Completion();
    private long solicitedTaken;

    private int taken;
    /** Only the engine's thread uses this. */
    private int added;

    CompletionQueue(Device device, Cq cq) {
        super(device.driver, cq);
        this.cq = cq;
        this.ring = cq.ring;
        this.sources = newSources();
        cq.setOwner((type, message) -> device.raise(type, this, message));
        ring.setListener(qpn -> sources[added++ & (sources.length - 1)] = device.queuePairs.get(qpn));
    }

    /**
     * Takes the oldest completion, without blocking.
     *
     * @return false if there is none
     * @throws IllegalStateException once the completions from before an overrun have been taken
     */
    public boolean poll(Completion into) {
        requireOpen();
        if (take(into)) {
            return true;
        }
        driver.progress();
        return take(into);
    }

    /**
     * Takes as many completions as there are, up to the array's length, without blocking. A null element is replaced by
     * a new holder, so {@code new Completion[16]} will do.
     *
     * @return how many elements were filled, from index 0 on
     * @throws IllegalStateException once the completions from before an overrun have been taken
     */
    public int poll(Completion[] into) {
        int count = 0;
        while (count < into.length && (count == 0 || ring.ring().size() > 0)) {
            into[count] = Objects.requireNonNullElseGet(into[count], Completion::new);
            if (!poll(into[count])) {
                break;
            }
            count++;
        }
        return count;
    }

    /**
     * Takes the oldest completion, waiting for one if need be.
     *
     * @return false if none came in time
     * @throws IllegalStateException once the completions from before an overrun have been taken
     */
    public boolean await(Completion into, Duration timeout) throws InterruptedException {
        requireOpen();
        if (take(into)) {
            return true;
        }
        waitUntil(isReady, timeout);
        requireOpen();
        return take(into);
    }

    /**
     * Waits until the queue holds a solicited receive or a failure, sleeping through other completions. It takes none.
     *
     * @return false if none came in time
     */
    public boolean awaitSolicited(Duration timeout) throws InterruptedException {
        boolean found = waitUntil(hasSolicited, timeout);
        requireOpen();
        return found;
    }

    /** Gives each later completion a {@link Completion#timestampNanos}. */
    public void enableTimestamps() {
        run(() -> ring.stampWith(System::nanoTime));
    }

    /**
     * Makes the queue hold at least {@code depth} completions, and keeps those that are in it. No other thread may poll
     * or wait meanwhile.
     *
     * @throws IllegalArgumentException if it holds more than that now
     */
    public void resize(int depth) {
        AtomicBuffer memory = allocate(depth);
        run(() -> {
            ring.moveTo(memory, depth);
            @Nullable QueuePair[] next = newSources();
            for (int i = taken; i != added; i++) {
                next[i & (next.length - 1)] = sources[i & (sources.length - 1)];
            }
            sources = next;
        });
    }

    static AtomicBuffer allocate(int depth) {
        Arguments.range("a completion queue's depth", depth, 1, Limits.COMPLETION_QUEUE_DEPTH);
        return Platform.allocate(depth + " completions", () -> CompletionRing.allocate(depth));
    }

    private @Nullable QueuePair[] newSources() {
        return new QueuePair[BitUtil.findNextPositivePowerOfTwo(ring.maxCompletions() + 1)];
    }

    private boolean hasSolicited() {
        return ring.solicitedCount() > solicitedTaken || ring.isOverrun() || isClosed();
    }

    boolean isReady() {
        return ring.ring().size() > 0 || ring.isOverrun() || isClosed();
    }

    private boolean take(Completion into) {
        target = into;
        boolean overrun = ring.isOverrun();
        // A read stops at the padding where the ring wraps, so go on until the ring is really empty.
        while (ring.ring().size() > 0) {
            if (ring.ring().read(reader, 1) > 0) {
                return true;
            }
        }
        if (overrun) {
            throw new IllegalStateException(Cq.OVERRUN);
        }
        return false;
    }

    private void onRecord(int type, DirectBuffer record, int index, int length) {
        int slot = taken++ & (sources.length - 1);
        target.load(record, index, sources[slot]);
        sources[slot] = null;
        if (target.isSolicited() || !target.isSuccess()) {
            solicitedTaken++;
        }
    }

    /** Closes the queue. If QPs still use it, it goes on working, and closes with the last of them. */
    @Override
    public void close() {
        closeBy(cq::closeWhenUnused);
    }
}
