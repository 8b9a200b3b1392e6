package org.jroce.transport.qp;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.jroce.core.link.Link;
import org.jroce.core.observe.Counters;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.PauseFrame;

/** A link whose far end is the test. */
final class ScriptedLink implements Link {
    final Deque<byte[]> arriving = new ArrayDeque<>();
    final List<Packet> sent = new ArrayList<>();
    final List<String> pauses = new ArrayList<>();
    Runnable beforeEachFrame = () -> {};
    boolean full;
    boolean backlogged;

    @Override
    public int receive(Consumer<Frame> handler, int maxFrames) {
        int received = 0;
        for (; received < maxFrames && !arriving.isEmpty(); received++) {
            beforeEachFrame.run();
            handler.accept(Frame.of(arriving.remove()));
        }
        return received;
    }

    @Override
    public Frame claim() {
        return full ? null : Frame.of(new byte[Frame.ROOM_BYTES]);
    }

    @Override
    public void commit(Frame frame) {
        PauseFrame pause = new PauseFrame();
        if (pause.parse(frame)) {
            pauses.add(pause.toString());
            return;
        }
        Packet packet = new Packet();
        assertThat(packet.parse(frame)).isEqualTo(Packet.Shape.ROCE);
        assertThat(new Icrc().isValid(packet)).isTrue();
        sent.add(packet);
    }

    @Override
    public boolean flush(long nowNs) {
        return !full;
    }

    @Override
    public boolean isBacklogged() {
        return backlogged;
    }

    @Override
    public void await(long timeoutNs) {}

    @Override
    public void wake() {}

    @Override
    public void collectLosses(Counters counters) {}

    @Override
    public void close() {}
}
