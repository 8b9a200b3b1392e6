package org.jroce.verbs;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jroce.core.fault.Action;
import org.jroce.core.fault.FaultInjector;
import org.jroce.core.fault.Hop;
import org.jroce.core.link.Link;
import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Counters;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Frame;

/** One end of a link in virtual time, with a cost per frame at each end, a delay, and a receive ring that overflows. */
public final class VirtualLink implements Link {
    private record InFlight(long arrivalNs, long order, byte[] bytes) {}

    public long sendCostNs = 1_000;
    public long receiveCostNs;
    public long delayNs = 5_000;
    int ringSlots = 8192;

    /** Sees a copy of each frame that is sent, and returns whether the frame goes on. It may call {@link #apply}. */
    public Predicate<Frame> filter = frame -> true;

    VirtualLink peer;

    private final LongSupplier clock;
    private final FaultInjector injector = new FaultInjector(List.of(), this::sendFreeNs);
    private final Frame room = Frame.of(new byte[Frame.ROOM_BYTES]);
    private final Queue<InFlight> inFlight =
            new PriorityQueue<>(Comparator.comparingLong(InFlight::arrivalNs).thenComparingLong(InFlight::order));
    private final Queue<byte[]> ring = new ArrayDeque<>();
    private long sendFreeNs;
    private long receiveFreeNs;
    private long framesSent;
    private long overflows;

    VirtualLink(LongSupplier clock) {
        this.clock = clock;
    }

    long nextEventNs() {
        return Math.min(
                inFlight.isEmpty() ? Time.NEVER : inFlight.peek().arrivalNs,
                ring.isEmpty() ? Time.NEVER : receiveFreeNs);
    }

    /** It takes no frame until then, like a port whose queue is stuck. */
    public void holdUntil(long timeNs) {
        sendFreeNs = Math.max(sendFreeNs, timeNs);
    }

    /** Makes a frame arrive here, without passing the peer's filter. */
    public void inject(byte[] frame, long arrivalNs) {
        inFlight.add(new InFlight(arrivalNs, peer.framesSent++, frame));
    }

    /** Applies a fault to the frame that the filter was given, and returns whether the frame goes on now. */
    public boolean apply(Action action, long amount, Frame frame) {
        return injector.apply(action, amount, frame, Hop.SENT);
    }

    long sendFreeNs() {
        return sendFreeNs;
    }

    @Override
    public int receive(Consumer<Frame> handler, int maxFrames) {
        long nowNs = clock.getAsLong();
        while (!inFlight.isEmpty() && inFlight.peek().arrivalNs <= nowNs) {
            byte[] frame = inFlight.remove().bytes;
            if (ring.size() < ringSlots) {
                ring.add(frame);
            } else {
                overflows++;
            }
        }
        int received = 0;
        for (; received < maxFrames && !ring.isEmpty() && receiveFreeNs <= nowNs; received++) {
            receiveFreeNs = nowNs + receiveCostNs;
            handler.accept(Frame.of(ring.remove()));
        }
        return received;
    }

    @Override
    public Frame claim() {
        return sendFreeNs <= clock.getAsLong() ? room.moveToRoom(0, Frame.ROOM_BYTES) : null;
    }

    @Override
    public void commit(Frame frame) {
        sendFreeNs = clock.getAsLong() + sendCostNs;
        Frame sent = Frame.of(frame.toBytes());
        if (filter.test(sent)) {
            peer.inject(sent.toBytes(), sendFreeNs + delayNs);
        }
        injector.release(Time.NEVER, later -> {
            peer.inject(later.frame().toBytes(), later.dueNs() + delayNs);
            return true;
        });
    }

    @Override
    public boolean flush(long nowNs) {
        return true;
    }

    @Override
    public boolean isBacklogged() {
        return ring.size() > ringSlots / 4;
    }

    @Override
    public void await(long timeoutNs) {
        throw new UnsupportedOperationException("nothing sleeps in virtual time");
    }

    @Override
    public void wake() {}

    @Override
    public void collectLosses(Counters counters) {
        counters.add(Counter.RX_RING_OVERFLOW, overflows);
        overflows = 0;
    }

    @Override
    public void close() {}
}
