package org.jroce.core.link;

import static java.util.Objects.requireNonNull;

import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.agrona.MutableDirectBuffer;
import org.agrona.collections.ArrayUtil;
import org.agrona.concurrent.MessageHandler;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.ringbuffer.OneToOneRingBuffer;
import org.agrona.concurrent.ringbuffer.RingBuffer;
import org.agrona.concurrent.ringbuffer.RingBufferDescriptor;
import org.jroce.core.observe.Counters;
import org.jroce.core.wire.Frame;
import org.jspecify.annotations.Nullable;

/**
 * A port of a lossless network in memory. Each port may belong to another thread. A sender has one ring for each port
 * that it has sent to, so every ring has one writer and one reader.
 */
public final class MemoryLink implements Link {
    private static final int RING_BYTES = 1 << 20;
    private static final int FRAME_RECORD = 1;

    private final LongFunction<@Nullable MemoryLink> portByMac;
    private final Map<MemoryLink, FrameRing> outputs = new HashMap<>();
    private final Frame leaving = new Frame(ByteBuffer.allocateDirect(Frame.MAX_BYTES));
    private final AtomicBoolean woken = new AtomicBoolean();
    private volatile FrameRing[] inputs = {};
    private volatile @Nullable Thread sleeper;
    private volatile boolean closed;
    private Consumer<Frame> handler = frame -> {};
    /** The cable of the frame that was committed last. */
    private @Nullable FrameRing output;

    private boolean leavingIsStuck;
    private boolean wroteSinceWake;

    /** @param portByMac finds the port of a destination MAC address; a frame for which there is none is dropped */
    public MemoryLink(LongFunction<@Nullable MemoryLink> portByMac) {
        this.portByMac = portByMac;
    }

    /** The two ends of a new cable. */
    public static List<MemoryLink> pair() {
        MemoryLink[] ends = new MemoryLink[2];
        ends[0] = new MemoryLink(mac -> ends[1]);
        ends[1] = new MemoryLink(mac -> ends[0]);
        return List.of(ends);
    }

    /** Each sender may deliver up to the limit, so that a fast sender cannot starve a slow one. */
    @Override
    public int receive(Consumer<Frame> handler, int maxFrames) {
        this.handler = handler;
        int frames = 0;
        for (FrameRing input : inputs) {
            frames += input.ring.read(input, maxFrames);
        }
        return frames;
    }

    @Override
    public @Nullable Frame claim() {
        return unstick() ? leaving.moveToRoom(0, Frame.MAX_BYTES) : null;
    }

    @Override
    public void commit(Frame frame) {
        MemoryLink receiver = portByMac.apply(frame.bytes().getLong(0, ByteOrder.BIG_ENDIAN) >>> Short.SIZE);
        if (receiver == null) {
            return;
        }
        if (output == null || !output.receiver().equals(receiver)) {
            wakeReceiver();
            output = outputs.computeIfAbsent(receiver, MemoryLink::newInput);
        }
        leavingIsStuck = true;
        unstick();
    }

    private synchronized FrameRing newInput() {
        FrameRing cable = new FrameRing();
        inputs = ArrayUtil.add(inputs, cable);
        return cable;
    }

    private boolean unstick() {
        if (leavingIsStuck) {
            FrameRing cable = requireNonNull(output);
            // Frames for a closed port are lost, as they are for a host that has died.
            leavingIsStuck = !cable.receiver().closed
                    && !cable.ring.write(FRAME_RECORD, leaving.bytes(), 0, leaving.storedLength());
            wroteSinceWake |= !leavingIsStuck;
        }
        return !leavingIsStuck;
    }

    @Override
    public boolean flush(long nowNs) {
        boolean done = unstick();
        wakeReceiver();
        return done;
    }

    private void wakeReceiver() {
        if (wroteSinceWake) {
            wroteSinceWake = false;
            VarHandle.fullFence(); // Either we see that the receiver sleeps, or the receiver sees our frames.
            LockSupport.unpark(requireNonNull(output).receiver().sleeper);
        }
    }

    /** Never: a full ring holds the sender back, so nothing can overrun. */
    @Override
    public boolean isBacklogged() {
        return false;
    }

    @Override
    public void await(long timeoutNs) {
        sleeper = Thread.currentThread();
        int waitingBytes = 0;
        for (FrameRing input : inputs) {
            waitingBytes += input.ring.size();
        }
        if (waitingBytes == 0 && !woken.getAndSet(false)) {
            LockSupport.parkNanos(timeoutNs);
        }
        sleeper = null;
    }

    @Override
    public void wake() {
        woken.set(true);
        LockSupport.unpark(sleeper);
    }

    @Override
    public void collectLosses(Counters counters) {
        // There are none.
    }

    @Override
    public void close() {
        closed = true;
    }

    /** The frames from one sender to this port. */
    private final class FrameRing implements MessageHandler {
        final ByteBuffer storage = ByteBuffer.allocateDirect(RING_BYTES + RingBufferDescriptor.TRAILER_LENGTH);
        final RingBuffer ring = new OneToOneRingBuffer(new UnsafeBuffer(storage));
        final Frame arriving = new Frame(storage);

        MemoryLink receiver() {
            return MemoryLink.this;
        }

        @Override
        public void onMessage(int type, MutableDirectBuffer buffer, int index, int length) {
            handler.accept(arriving.moveTo(index, length, length));
        }
    }
}
