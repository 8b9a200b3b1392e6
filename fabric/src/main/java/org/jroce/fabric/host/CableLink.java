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

/** The engine's link in a simulation. It accepts a frame only when the wire is free, which limits the send rate. */
final class CableLink implements Link {
    private final PacketPool pool;
    private final Wire wire;
    private final ReceiveBuffer buffer;
    private final PauseFrame pause = new PauseFrame();
    private @Nullable PacketBuffer arrived;
    private long pauseFramesSent;
    private long firstPauseNs = Time.NEVER;

    CableLink(PacketPool pool, Wire wire, ReceiveBuffer buffer) {
        this.pool = pool;
        this.wire = wire;
        this.buffer = buffer;
    }

    /** Only one packet is held, so the engine must run before the next call. */
    void offer(PacketBuffer packet) {
        arrived = packet;
    }

    long firstPauseNs() {
        return firstPauseNs;
    }

    /** Frames that only resume are not counted. */
    long pauseFramesSent() {
        return pauseFramesSent;
    }

    @Override
    public int receive(Consumer<Frame> handler, int maxFrames) {
        PacketBuffer packet = arrived;
        if (packet == null) {
            return 0;
        }
        arrived = null;
        handler.accept(pool.unpackForSimulatedNic(packet));
        pool.recycle(packet);
        return 1;
    }

    @Override
    public @Nullable Frame claim() {
        return wire.isFree() ? pool.room() : null;
    }

    @Override
    public void commit(Frame frame) {
        PacketBuffer packet = pool.pack(frame);
        if (packet.isMacControl() && pause.parse(frame)) {
            pauseFramesSent += pause.quanta(Integer.numberOfTrailingZeros(pause.priorities())) > 0 ? 1 : 0;
        }
        wire.send(packet);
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
