package org.jroce.linux.packet;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import org.jroce.core.link.Link;
import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Counters;
import org.jroce.core.wire.Frame;

/** A port with no cable: every frame is lost. It sleeps as a real link does, so that other processes can wake it. */
public final class UnpluggedLink implements Link {
    private final Sleeper sleeper = new Sleeper(List.of());
    private final Frame room = new Frame(ByteBuffer.allocateDirect(Frame.ROOM_BYTES));
    private long lostFrames;

    public Sleeper sleeper() {
        return sleeper;
    }

    @Override
    public int receive(Consumer<Frame> handler, int maxFrames) {
        return 0;
    }

    @Override
    public Frame claim() {
        return room.moveToRoom(0, Frame.ROOM_BYTES);
    }

    @Override
    public void commit(Frame frame) {
        lostFrames++;
    }

    @Override
    public boolean flush(long nowNs) {
        return true;
    }

    @Override
    public boolean isBacklogged() {
        return false;
    }

    @Override
    public void await(long timeoutNs) {
        sleeper.await(timeoutNs);
    }

    @Override
    public void wake() {
        sleeper.wake();
    }

    @Override
    public void collectLosses(Counters counters) {
        counters.add(Counter.TX_LINK_DOWN_DISCARDS, lostFrames);
        lostFrames = 0;
    }

    @Override
    public void close() {
        sleeper.close();
    }
}
