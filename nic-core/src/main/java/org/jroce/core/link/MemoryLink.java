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
import java.util.function.IntFunction;
import java.util.function.LongFunction;
import org.agrona.MutableDirectBuffer;
import org.agrona.collections.ArrayUtil;
import org.agrona.concurrent.MessageHandler;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.ringbuffer.OneToOneRingBuffer;
import org.agrona.concurrent.ringbuffer.RingBuffer;
import org.agrona.concurrent.ringbuffer.RingBufferDescriptor;
import org.jroce.core.address.MacAddress;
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
    private final IntFunction<@Nullable MemoryLink> portByNumber;
    private final Map<MemoryLink, FrameRing> outputs = new HashMap<>();
    private final Frame leaving = new Frame(ByteBuffer.allocateDirect(Frame.ROOM_BYTES));
    private final AtomicBoolean woken = new AtomicBoolean();
    private volatile FrameRing[] inputs = {};
    private volatile @Nullable Thread sleeper;
    private volatile boolean closed;
    private Consumer<Frame> handler = frame -> {};
    /** The ring of the frame that was committed last. */
    private @Nullable FrameRing output;

    private boolean leavingIsStuck;
    private boolean wroteSinceWake;

    /**
     * @param portByMac finds the port of a destination MAC address; a frame for which there is none is dropped
     * @param portByNumber lists the ports that get a multicast frame, from number 0 to the first null
     */
    public MemoryLink(LongFunction<@Nullable MemoryLink> portByMac, IntFunction<@Nullable MemoryLink> portByNumber) {
        this.portByMac = portByMac;
        this.portByNumber = portByNumber;
    }

    /** The two ends of a new cable. */
    public static List<MemoryLink> pair() {
        MemoryLink[] ends = new MemoryLink[2];
        ends[0] = new MemoryLink(mac -> ends[1], number -> null);
        ends[1] = new MemoryLink(mac -> ends[0], number -> null);
        return List.of(ends);
    }

    /** Each sender may deliver up to the limit, so that a fast sender cannot starve a slow one. */
    @Override
    public int receive(Consumer<Frame> handler, int maxFrames) {
        this.handler = handler;
        int frames = 0;
        for (FrameRing input : inputs) {
            frames += input.ring.read(input, maxFrames);
            if (input.sender.closed && input.ring.size() == 0) {
                removeInput(input);
            }
        }
        return frames;
    }

    @Override
    public @Nullable Frame claim() {
        return unstick() ? leaving.moveToRoom(0, Frame.ROOM_BYTES) : null;
    }

    @Override
    public void commit(Frame frame) {
        long mac = frame.bytes().getLong(0, ByteOrder.BIG_ENDIAN) >>> Short.SIZE;
        MemoryLink receiver = portByMac.apply(mac);
        if (receiver != null) {
            sendTo(receiver);
        } else if (MacAddress.isOfIpGroup(mac)) {
            flood();
        }
    }

    /** A port whose ring is full loses its copy, so that it cannot hold up the others. */
    private void flood() {
        MemoryLink receiver;
        for (int number = 0; (receiver = portByNumber.apply(number)) != null; number++) {
            if (!equals(receiver)) {
                sendTo(receiver);
                leavingIsStuck = false;
            }
        }
    }

    private void sendTo(MemoryLink receiver) {
        if (receiver.closed) {
            return;
        }
        if (output == null || !output.receiver().equals(receiver)) {
            wakeReceiver();
            output = outputs.get(receiver);
            if (output == null) {
                outputs.keySet().removeIf(MemoryLink::isClosed);
                output = receiver.addInput(this);
                outputs.put(receiver, output);
            }
        }
        leavingIsStuck = true;
        unstick();
    }

    private synchronized FrameRing addInput(MemoryLink sender) {
        FrameRing input = new FrameRing(sender);
        if (!closed) {
            inputs = ArrayUtil.add(inputs, input);
        }
        return input;
    }

    private synchronized void removeInput(FrameRing input) {
        inputs = ArrayUtil.remove(inputs, input);
    }

    private boolean unstick() {
        if (leavingIsStuck) {
            FrameRing to = requireNonNull(output);
            // Frames for a closed port are lost, as they are for a host that has died.
            leavingIsStuck =
                    !to.receiver().closed && !to.ring.write(FRAME_RECORD, leaving.bytes(), 0, leaving.storedLength());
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

    public boolean isClosed() {
        return closed;
    }

    /** The network still refers to a closed port, so the port must let go of its rings. */
    @Override
    public synchronized void close() {
        leavingIsStuck = false;
        wakeReceiver();
        closed = true;
        inputs = new FrameRing[0];
        outputs.clear();
        output = null;
    }

    /** The frames from one sender to this port. */
    private final class FrameRing implements MessageHandler {
        final ByteBuffer storage = ByteBuffer.allocateDirect(RING_BYTES + RingBufferDescriptor.TRAILER_LENGTH);
        final RingBuffer ring = new OneToOneRingBuffer(new UnsafeBuffer(storage));
        final Frame arriving = new Frame(storage);
        final MemoryLink sender;

        FrameRing(MemoryLink sender) {
            this.sender = sender;
        }

        MemoryLink receiver() {
            return MemoryLink.this;
        }

        @Override
        public void onMessage(int type, MutableDirectBuffer buffer, int index, int length) {
            handler.accept(arriving.moveTo(index, length, length));
        }
    }
}
