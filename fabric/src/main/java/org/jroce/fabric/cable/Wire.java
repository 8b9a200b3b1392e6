package org.jroce.fabric.cable;

import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jroce.core.fault.FaultTrigger;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.PauseFrame;
import org.jroce.fabric.clock.Event;
import org.jroce.fabric.clock.EventQueue;
import org.jroce.fabric.clock.Mailbox;
import org.jspecify.annotations.Nullable;

/** One direction of a cable. A frame arrives after its serialization time and the propagation delay. */
public final class Wire extends Event {
    private final EventQueue events;
    private final EventQueue farEvents;
    private final PacketPool pool;
    private final double rateBps;
    private final long delayPs;
    private final PacketQueue inFlight = new PacketQueue();

    /** Null if both ends are in one partition. */
    private final @Nullable Mailbox mailbox;

    /** Frames for another partition wait here until the end of the window. */
    private final PacketQueue leaving = new PacketQueue();

    private final Runnable handOver = this::handOver;
    private final Drops drops = new Drops();

    private Consumer<PacketBuffer> receiver;
    private @Nullable Capture capture;
    private @Nullable FaultTrigger loss;
    private boolean down;
    private long freePs;
    private long sentLineBytes;
    private double presentRateBps;
    private double psPerByte;

    /** What it had sent when its rate last changed, and how long that took. */
    private long earlierLineBytes;

    private double earlierBusyPs;

    /** @param farEvents the clock at its receiving end */
    public Wire(EventQueue events, EventQueue farEvents, PacketPool pool, double rateBps, long delayNs) {
        this.farEvents = farEvents;
        this.events = events;
        this.mailbox = events.mailboxTo(farEvents);
        this.pool = pool;
        this.rateBps = rateBps;
        this.presentRateBps = rateBps;
        this.psPerByte = 8e12 / rateBps;
        this.delayPs = EventQueue.toPs(delayNs);
        this.receiver = pool::recycle;
    }

    /**
     * What can still arrive over a cable after its receiver has decided on XOFF: the frame that made it decide, one
     * that the pause frame waits for, the round trip, one that the peer has begun, and one on its way in.
     */
    public static long headroomBytes(double rateBps, long delayNs, int longestFrameBytes) {
        long roundTripBytes = (long) Math.ceil(2 * delayNs * rateBps / 8e9);
        return roundTripBytes + 4L * Frame.lineBytesOf(longestFrameBytes) + Frame.lineBytesOf(PauseFrame.LENGTH);
    }

    public void connectTo(Consumer<PacketBuffer> receiver) {
        this.receiver = receiver;
    }

    public void tap(Capture capture) {
        this.capture = capture;
    }

    /** The rate that it was built for. */
    public double rateBps() {
        return rateBps;
    }

    /** Below {@link #rateBps} while a fault slows it. */
    public double presentRateBps() {
        return presentRateBps;
    }

    /** A frame that has begun ends at the old rate. */
    public void runAt(double newRateBps) {
        earlierBusyPs += (sentLineBytes - earlierLineBytes) * psPerByte;
        earlierLineBytes = sentLineBytes;
        presentRateBps = newRateBps;
        psPerByte = 8e12 / newRateBps;
    }

    /** When it can take the next frame. */
    public long freePs() {
        return freePs;
    }

    public boolean isFree() {
        return freePs <= events.nowPs();
    }

    /** How long it has spent sending, in all. */
    public double busyPs() {
        return earlierBusyPs + (sentLineBytes - earlierLineBytes) * psPerByte - Math.max(0, freePs - events.nowPs());
    }

    public long sentLineBytes() {
        return sentLineBytes;
    }

    public Drops drops() {
        return drops;
    }

    public boolean isDown() {
        return down;
    }

    public void setDown(boolean down) {
        this.down = down;
        while (down && !inFlight.isEmpty()) {
            lose(inFlight.remove(), DropReason.LINK_DOWN);
            farEvents.schedule(this, Time.NEVER);
        }
    }

    /** Loses this share of the frames from now on, but never a pause frame. */
    public void loseAtRandom(double rate, RandomGenerator random) {
        loss = rate > 0 ? new FaultTrigger(1, rate, random) : null;
    }

    /** It must be free. */
    public void send(PacketBuffer packet) {
        int lineBytes = Frame.lineBytesOf(packet.wireBytes);
        sentLineBytes += lineBytes;
        freePs = events.nowPs() + (long) (lineBytes * psPerByte + 0.5);
        if (capture != null && !down) {
            capture.record(packet, this, events.nowPs());
        }
        if (down) {
            lose(packet, DropReason.LINK_DOWN);
        } else if (loss != null && !packet.isMacControl && loss.fires()) {
            lose(packet, DropReason.LINK_LOSS);
        } else {
            packet.arrivalPs = freePs + delayPs;
            carry(packet);
        }
    }

    private void carry(PacketBuffer packet) {
        PacketQueue queue = mailbox == null ? inFlight : leaving;
        boolean isFirst = queue.isEmpty();
        queue.add(packet);
        if (isFirst && mailbox != null) {
            mailbox.post(handOver);
        } else if (isFirst) {
            farEvents.schedule(this, packet.arrivalPs);
        }
    }

    private void handOver() {
        boolean wasEmpty = inFlight.isEmpty();
        inFlight.takeAll(leaving);
        if (wasEmpty) {
            farEvents.schedule(this, inFlight.first().arrivalPs);
        }
    }

    @Override
    protected void fire() {
        PacketBuffer packet = inFlight.remove();
        if (!inFlight.isEmpty()) {
            farEvents.schedule(this, inFlight.first().arrivalPs);
        }
        receiver.accept(packet);
    }

    private void lose(PacketBuffer packet, DropReason reason) {
        drops.add(reason, 1);
        pool.recycle(packet);
    }
}
