package org.jroce.learn.room;

import java.util.function.Consumer;
import org.jroce.core.link.Link;
import org.jroce.core.observe.Counters;
import org.jroce.core.wire.Frame;
import org.jspecify.annotations.Nullable;

/** A link on which each pass of the engine receives or sends at most one frame, so that each pass is one step. */
final class StepLink implements Link {
    @Nullable
    Frame arriving;

    @Nullable
    Frame sent;

    boolean hasRoom;

    @Override
    public int receive(Consumer<Frame> handler, int maxFrames) {
        Frame frame = arriving;
        arriving = null;
        if (frame != null) {
            handler.accept(frame);
        }
        return frame == null ? 0 : 1;
    }

    @Override
    public @Nullable Frame claim() {
        return hasRoom ? Frame.of(new byte[Frame.ROOM_BYTES]) : null;
    }

    @Override
    public void commit(Frame frame) {
        sent = Frame.of(frame.toBytes());
        hasRoom = false;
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
        throw new UnsupportedOperationException("nothing waits in virtual time");
    }

    @Override
    public void wake() {}

    @Override
    public void collectLosses(Counters counters) {}

    @Override
    public void close() {}
}
