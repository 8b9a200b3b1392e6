package org.jroce.core.link;

import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.MessageHandler;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.ringbuffer.OneToOneRingBuffer;
import org.agrona.concurrent.ringbuffer.RingBuffer;
import org.agrona.concurrent.ringbuffer.RingBufferDescriptor;
import org.jroce.core.observe.Counters;
import org.jroce.core.wire.Frame;
import org.jspecify.annotations.Nullable;

/** One end of a lossless cable in memory. The two ends may belong to different threads. */
public final class MemoryLink implements Link {
    private static final int RING_BYTES = 1 << 20;
    private static final int FRAME_RECORD = 1;

    private final Direction in;
    private final Direction out;
    private final Frame arriving;
    private final Frame leaving = new Frame(ByteBuffer.allocateDirect(Frame.MAX_BYTES));
    private final MessageHandler reader = this::onRecord;
    private Consumer<Frame> handler = frame -> {};
    private boolean leavingIsStuck;
    private boolean committedSinceFlush;

    private MemoryLink(Direction in, Direction out) {
        this.in = in;
        this.out = out;
        this.arriving = new Frame(in.storage);
    }

    /** The two ends of a new cable. */
    public static List<MemoryLink> pair() {
        Direction forth = new Direction();
        Direction back = new Direction();
        return List.of(new MemoryLink(back, forth), new MemoryLink(forth, back));
    }

    @Override
    public int receive(Consumer<Frame> handler, int maxFrames) {
        this.handler = handler;
        return in.ring.read(reader, maxFrames);
    }

    private void onRecord(int type, DirectBuffer buffer, int index, int length) {
        handler.accept(arriving.moveTo(index, length, length));
    }

    @Override
    public @Nullable Frame claim() {
        return unstick() ? leaving.moveToRoom(0, Frame.MAX_BYTES) : null;
    }

    @Override
    public void commit(Frame frame) {
        leavingIsStuck = true;
        unstick();
    }

    private boolean unstick() {
        leavingIsStuck &= !out.readerHasClosed;
        if (leavingIsStuck && out.ring.write(FRAME_RECORD, leaving.bytes(), 0, leaving.storedLength())) {
            leavingIsStuck = false;
            committedSinceFlush = true;
        }
        return !leavingIsStuck;
    }

    @Override
    public boolean flush(long nowNs) {
        boolean done = unstick();
        if (committedSinceFlush) {
            committedSinceFlush = false;
            VarHandle.fullFence(); // Either we see the sleeper, or it sees our frames.
            LockSupport.unpark(out.sleeper);
        }
        return done;
    }

    /** Never: a full ring holds the sender back, so nothing can overrun. */
    @Override
    public boolean isBacklogged() {
        return false;
    }

    @Override
    public void await(long timeoutNs) {
        in.sleeper = Thread.currentThread();
        if (in.ring.size() == 0 && !in.woken.getAndSet(false)) {
            LockSupport.parkNanos(timeoutNs);
        }
        in.sleeper = null;
    }

    @Override
    public void wake() {
        in.woken.set(true);
        LockSupport.unpark(in.sleeper);
    }

    @Override
    public void collectLosses(Counters counters) {
        // There are none.
    }

    @Override
    public void close() {
        in.readerHasClosed = true; // Frames for it are now lost, as they are for a host that has died.
    }

    private static final class Direction {
        final ByteBuffer storage = ByteBuffer.allocateDirect(RING_BYTES + RingBufferDescriptor.TRAILER_LENGTH);
        final RingBuffer ring = new OneToOneRingBuffer(new UnsafeBuffer(storage));
        final AtomicBoolean woken = new AtomicBoolean();
        volatile @Nullable Thread sleeper;
        volatile boolean readerHasClosed;
    }
}
