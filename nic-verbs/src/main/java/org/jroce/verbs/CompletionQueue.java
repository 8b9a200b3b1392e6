package org.jroce.verbs;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.MessageHandler;
import org.jroce.transport.queue.CompletionRing;

/**
 * Where finished work requests are reported, each queue's in the order of posting. One thread at a time may poll or
 * wait. If it fills up, it and the QPs that use it fail.
 */
public final class CompletionQueue extends Resource {

    static final String OVERRUN = "the completion queue overran: make it deeper, or poll it sooner";

    final Device device;
    final CompletionRing ring;
    private final MessageHandler reader = this::onRecord;
    private final BooleanSupplier hasNews = this::hasNews;
    private final BooleanSupplier hasSolicited = this::hasSolicited;
    private Completion target = new Completion();

    private long solicitedTaken;

    CompletionQueue(Device device, int depth) {
        super(device, "completion queue");
        this.device = device;
        this.ring =
                new CompletionRing(depth, () -> device.raise(AsyncEvent.Kind.COMPLETION_QUEUE_OVERRUN, this, OVERRUN));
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
        device.driver.progress();
        return take(into);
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
        device.driver.await(hasNews, TimeUnit.NANOSECONDS.convert(timeout));
        requireOpen();
        return take(into);
    }

    /**
     * Waits until the queue holds a solicited receive or a failure, sleeping through other completions. It takes none.
     *
     * @return false if none came in time
     */
    public boolean awaitSolicited(Duration timeout) throws InterruptedException {
        requireOpen();
        boolean found = device.driver.await(hasSolicited, TimeUnit.NANOSECONDS.convert(timeout));
        requireOpen();
        return found;
    }

    private boolean hasSolicited() {
        return ring.solicitedCount() > solicitedTaken || ring.isOverrun() || isClosed();
    }

    private boolean hasNews() {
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
            throw new IllegalStateException(OVERRUN);
        }
        return false;
    }

    private void onRecord(int type, DirectBuffer record, int index, int length) {
        target.load(record, index);
        if (target.isSolicited() || !target.isSuccess()) {
            solicitedTaken++;
        }
    }

    /** @throws IllegalStateException while a QP still uses it */
    @Override
    public void close() {
        // The call does nothing, but the pass of the engine that it causes releases a thread that still waits here.
        closeWithChildren(() -> device.command(device, () -> {}));
    }
}
