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
    public static final int MAX_DEPTH = 1 << 22;

    final Device device;
    final CompletionRing ring;
    private final MessageHandler reader = this::onRecord;
    private final BooleanSupplier hasNews = this::hasNews;
    private Completion target = new Completion();

    /** The QPs that report here. */
    int users;

    CompletionQueue(Device device, int depth) {
        super(device, "completion queue");
        this.device = device;
        this.ring = new CompletionRing(depth);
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
            throw new IllegalStateException("the completion queue overran: make it deeper, or poll it sooner");
        }
        return false;
    }

    private void onRecord(int type, DirectBuffer record, int index, int length) {
        target.load(record, index);
    }

    /** @throws IllegalStateException while a QP still uses it */
    @Override
    public void close() {
        synchronized (lock) {
            if (users > 0) {
                throw new IllegalStateException("the completion queue is still in use: close its QPs first");
            }
            closeWithChildren(() -> {});
            if (!device.isClosed()) {
                device.command(device, () -> {}); // A pass of the engine releases a thread that still waits here.
            }
        }
    }
}
