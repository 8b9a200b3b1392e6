package org.jroce.transport.delivery;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import org.jroce.core.wire.AtomicEth;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.PathMtu;

/** The frames that a NIC keeps for selective repeat: those it may have to send again, and those that came early. */
public final class FrameCopies {
    /** A peer decides how many come early, so all connections together may keep only this many. */
    private static final int MAX_EARLY_FRAMES = 1 << 14;

    private static final int HEADER_ROOM_BYTES = Frame.ROOM_BYTES - PathMtu.MAX_BYTES + AtomicEth.LENGTH;

    private final boolean carriesPayload;
    private final ArrayDeque<Frame> spare = new ArrayDeque<>(0);
    private int earlyFrames;

    public FrameCopies(boolean carriesPayload) {
        this.carriesPayload = carriesPayload;
    }

    Frame copyOf(Packet packet) {
        return copyOf(packet, carriesPayload);
    }

    /** A connection may keep as many as are still free, so that a few stuck ones never take all the room. */
    boolean hasRoomForEarly(Packet packet, int ownFrames) {
        return ownFrames < MAX_EARLY_FRAMES - earlyFrames
                && (!carriesPayload || packet.frame().wireLength() <= Frame.ROOM_BYTES);
    }

    Frame copyOfEarly(Packet packet, boolean withPayload) {
        earlyFrames++;
        return copyOf(packet, carriesPayload && withPayload);
    }

    private Frame copyOf(Packet packet, boolean withPayload) {
        Frame copy = spare.isEmpty()
                ? new Frame(ByteBuffer.allocate(carriesPayload ? Frame.ROOM_BYTES : HEADER_ROOM_BYTES))
                : spare.pop();
        int storedBytes = packet.payloadOffset() + (withPayload ? packet.payloadLength() : 0);
        copy.moveTo(0, storedBytes, packet.frame().wireLength());
        copy.bytes().putBytes(0, packet.frame().bytes(), 0, storedBytes);
        return copy;
    }

    void release(Frame copy) {
        spare.push(copy);
    }

    void releaseEarly(Frame copy) {
        earlyFrames--;
        release(copy);
    }
}
