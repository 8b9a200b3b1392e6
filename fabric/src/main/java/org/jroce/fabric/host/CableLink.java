package org.jroce.fabric.host;

import java.util.function.Consumer;
import org.jroce.core.link.Link;
import org.jroce.core.observe.Counters;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.PauseFrame;
import org.jroce.fabric.cable.PacketBuffer;
import org.jroce.fabric.cable.PacketPool;
import org.jroce.fabric.cable.Wire;
import org.jroce.fabric.clock.EventQueue;
import org.jspecify.annotations.Nullable;

/** The engine's link in a simulation. It takes a frame only when the wire is free, so the wire sets the pace. */
final class CableLink implements Link {
    private final PacketPool parcels;
    private final Wire wire;
    private final ReceiveBuffer buffer;
    private final PauseFrame pause = new PauseFrame();
    private @Nullable PacketBuffer arrived;
    private long pauseFramesSent;
    private long firstPauseNs = Time.NEVER;

    CableLink(PacketPool parcels, Wire wire, ReceiveBuffer buffer) {
        this.parcels = parcels;
        this.wire = wire;
        this.buffer = buffer;
    }

    /** The engine must run before the next one comes. */
    void offer(PacketBuffer parcel) {
        arrived = parcel;
    }

    long firstPauseNs() {
        return firstPauseNs;
    }

    /** Not counting those that only resume. */
    long pauseFramesSent() {
        return pauseFramesSent;
    }

    @Override
    public int receive(Consumer<Frame> handler, int maxFrames) {
        PacketBuffer parcel = arrived;
        if (parcel == null) {
            return 0;
        }
        arrived = null;
        handler.accept(parcels.unpack(parcel));
        parcels.recycle(parcel);
        return 1;
    }

    @Override
    public @Nullable Frame claim() {
        return wire.isFree() ? parcels.room() : null;
    }

    @Override
    public void commit(Frame frame) {
        PacketBuffer parcel = parcels.pack(frame);
        if (parcel.isMacControl() && pause.parse(frame)) {
            pauseFramesSent += pause.quanta(Integer.numberOfTrailingZeros(pause.priorities())) > 0 ? 1 : 0;
        }
        wire.send(parcel);
        if (pauseFramesSent > 0 && firstPauseNs == Time.NEVER) {
            firstPauseNs = wire.freePs() / EventQueue.PS_PER_NS;
        }
    }

    @Override
    public boolean flush(long nowNs) {
        return true;
    }

    @Override
    public boolean carriesPayload() {
        return false;
    }

    @Override
    public boolean isBacklogged() {
        return buffer.isBacklogged();
    }

    @Override
    public void await(long timeoutNs) {
        throw new UnsupportedOperationException("nothing waits in virtual time");
    }

    @Override
    public void wake() {}

    @Override
    public void collectLosses(Counters counters) {}

    @Override
    public void close() {}
}
