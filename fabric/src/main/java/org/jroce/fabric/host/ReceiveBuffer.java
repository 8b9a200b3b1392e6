package org.jroce.fabric.host;

import java.util.function.Consumer;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Frame;
import org.jroce.fabric.cable.DropReason;
import org.jroce.fabric.cable.Drops;
import org.jroce.fabric.cable.PacketBuffer;
import org.jroce.fabric.cable.PacketPool;
import org.jroce.fabric.cable.PacketQueue;
import org.jroce.fabric.clock.Event;
import org.jroce.fabric.clock.EventQueue;

/** Where frames wait in a NIC whose host is slow or has stalled. A healthy host takes each at once. */
final class ReceiveBuffer extends Event {
    private final EventQueue events;
    private final PacketPool pool;
    private final HostSettings settings;
    private final long headroomBytes;
    private final Consumer<PacketBuffer> host;
    private final PacketQueue packets = new PacketQueue();
    private final Drops drops = new Drops();
    private int stalls;
    private boolean backlogged;
    private long nextPs;

    ReceiveBuffer(
            EventQueue events,
            PacketPool pool,
            HostSettings settings,
            long headroomBytes,
            Consumer<PacketBuffer> host) {
        this.events = events;
        this.pool = pool;
        this.settings = settings;
        this.headroomBytes = headroomBytes;
        this.host = host;
    }

    Drops drops() {
        return drops;
    }

    /** True during a stall, and from when the buffer is half full until it has drained to a quarter. */
    boolean isBacklogged() {
        return backlogged || stalls > 0;
    }

    void setStalled(boolean stalled) {
        stalls += stalled ? 1 : -1;
        scheduleNext();
    }

    /** Returns false if the frame has gone straight to the host. */
    boolean hold(PacketBuffer packet) {
        if (stalls == 0 && packets.isEmpty() && nextPs <= events.nowPs()) {
            deliver(packet);
            return false;
        }
        int priority = packet.vlanPriority() == PacketBuffer.UNTAGGED
                ? settings.dscpMap().priorityOf(packet.dscp())
                : packet.vlanPriority();
        boolean lossless = (settings.pfcPriorities() >> priority & 1) != 0;
        if (packets.bytes() + packet.wireBytes() > settings.receiveBufferBytes() + (lossless ? headroomBytes : 0)) {
            drops.add(DropReason.NIC_FULL, 1);
            pool.recycle(packet);
        } else {
            packets.add(packet);
            backlogged |= packets.bytes() > settings.receiveBufferBytes() / 2;
            scheduleNext();
        }
        return true;
    }

    @Override
    protected void fire() {
        PacketBuffer packet = packets.remove();
        backlogged &= packets.bytes() > settings.receiveBufferBytes() / 4;
        deliver(packet);
        scheduleNext();
    }

    private void deliver(PacketBuffer packet) {
        nextPs = events.nowPs() + (long) (8e12 * Frame.lineBytesOf(packet.wireBytes()) / settings.receiveBps());
        host.accept(packet);
    }

    private void scheduleNext() {
        events.schedule(this, stalls > 0 || packets.isEmpty() ? Time.NEVER : nextPs);
    }
}
