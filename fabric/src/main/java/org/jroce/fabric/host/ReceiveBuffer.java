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
    private final PacketPool parcels;
    private final HostSettings settings;
    private final long headroomBytes;
    private final Consumer<PacketBuffer> host;
    private final PacketQueue line = new PacketQueue();
    private final Drops drops = new Drops();
    private int stalls;
    private boolean backlogged;
    private long nextPs;

    ReceiveBuffer(
            EventQueue events,
            PacketPool parcels,
            HostSettings settings,
            long headroomBytes,
            Consumer<PacketBuffer> host) {
        this.events = events;
        this.parcels = parcels;
        this.settings = settings;
        this.headroomBytes = headroomBytes;
        this.host = host;
    }

    Drops drops() {
        return drops;
    }

    /** From half full down to a quarter, and throughout a stall. */
    boolean isBacklogged() {
        return backlogged || stalls > 0;
    }

    void setStalled(boolean stalled) {
        stalls += stalled ? 1 : -1;
        scheduleNext();
    }

    /** Returns false if the frame has gone straight to the host. */
    boolean hold(PacketBuffer parcel) {
        if (stalls == 0 && line.isEmpty() && nextPs <= events.nowPs()) {
            deliver(parcel);
            return false;
        }
        int priority = parcel.vlanPriority() == PacketBuffer.UNTAGGED ? parcel.dscp() >> 3 : parcel.vlanPriority();
        boolean lossless = (settings.pfcPriorities() >> priority & 1) != 0;
        if (line.bytes() + parcel.wireBytes() > settings.receiveBufferBytes() + (lossless ? headroomBytes : 0)) {
            drops.add(DropReason.NIC_FULL, 1);
            parcels.recycle(parcel);
        } else {
            line.add(parcel);
            backlogged |= line.bytes() > settings.receiveBufferBytes() / 2;
            scheduleNext();
        }
        return true;
    }

    @Override
    protected void fire() {
        PacketBuffer parcel = line.remove();
        backlogged &= line.bytes() > settings.receiveBufferBytes() / 4;
        deliver(parcel);
        scheduleNext();
    }

    private void deliver(PacketBuffer parcel) {
        nextPs = events.nowPs() + (long) (8e12 * Frame.lineBytesOf(parcel.wireBytes()) / settings.receiveBps());
        host.accept(parcel);
    }

    private void scheduleNext() {
        events.schedule(this, stalls > 0 || line.isEmpty() ? Time.NEVER : nextPs);
    }
}
