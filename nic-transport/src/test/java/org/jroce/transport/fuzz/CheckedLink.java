package org.jroce.transport.fuzz;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.jroce.core.link.Link;
import org.jroce.core.observe.Counters;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Jeth;
import org.jroce.core.wire.Packet;

/** Hands the input's frames to the engine, and checks and keeps those that it sends. */
final class CheckedLink implements Link {
    final Deque<Frame> arriving = new ArrayDeque<>();
    final List<byte[]> sent = new ArrayList<>();
    boolean full;
    boolean backlogged;

    private final byte[] room = new byte[Frame.ROOM_BYTES];
    private final Frame leaving = new Frame(ByteBuffer.wrap(room));
    private final Packet packet = new Packet();
    private final Icrc icrc = new Icrc();
    private final byte secret;

    CheckedLink(byte secret) {
        this.secret = secret;
    }

    @Override
    public int receive(Consumer<Frame> handler, int maxFrames) {
        int received = 0;
        for (; received < maxFrames && !arriving.isEmpty(); received++) {
            handler.accept(arriving.remove());
        }
        return received;
    }

    /** A real link's room still holds an earlier frame, so a byte that the engine leaves unwritten is a leak too. */
    @Override
    public Frame claim() {
        Arrays.fill(room, 0, Frame.MAX_OVERHEAD_BYTES + Jeth.MAX_LENGTH + Victim.MTU, secret);
        return full ? null : leaving.moveToRoom(0, room.length);
    }

    @Override
    public void commit(Frame frame) {
        if (packet.parse(frame) != Packet.Shape.ROCE
                || !icrc.isValid(packet)
                || (packet.isIpv4() && !packet.ipv4().hasValidChecksum())
                || packet.payloadLength() > Victim.MTU) {
            throw new AssertionError("sent a bad frame: " + frame);
        }
        sent.add(frame.toBytes());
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
