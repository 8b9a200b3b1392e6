package org.jroce.core.link;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.Consumer;
import org.jroce.core.address.MacAddress;
import org.jroce.core.wire.Ethernet;
import org.jroce.core.wire.Frame;
import org.jspecify.annotations.Nullable;

/**
 * Turns back the frames that a NIC addresses to itself, as an RNIC does, so that its own QPs can talk to each other. A
 * multicast frame goes both ways.
 */
public final class LoopbackLink extends ForwardingLink {
    private final Frame room = new Frame(ByteBuffer.allocateDirect(Frame.ROOM_BYTES));
    private final MemoryLink sending;
    private final MemoryLink receiving;
    private int waitingFrames;

    /** The source of the last multicast frame that was sent, by which its copy is known. */
    private long ownMac = -1;

    public LoopbackLink(Link inner) {
        super(inner);
        List<MemoryLink> loop = MemoryLink.pair();

        this.sending = loop.get(0);
        this.receiving = loop.get(1);
    }

    @Override
    public int receive(Consumer<Frame> handler, int maxFrames) {
        int echoes = waitingFrames == 0 ? 0 : receiving.receive(handler, maxFrames);
        waitingFrames -= echoes;
        return echoes + super.receive(handler, maxFrames);
    }

    /** A frame that a fault has delayed may go either way, so both need room. */
    @Override
    public @Nullable Frame claim() {
        return sending.claim() == null ? null : super.claim();
    }

    @Override
    public @Nullable Frame claimLoopback() {
        return sending.claim() == null ? null : room.moveToRoom(0, Frame.ROOM_BYTES);
    }

    @Override
    public void commit(Frame frame) {
        boolean isForGroup = isForGroup(frame);
        if (isForGroup) {
            ownMac = macAt(frame, MacAddress.LENGTH);
        }
        boolean turnsBack = isEcho(frame);
        if (turnsBack && sending.trySend(frame)) {
            waitingFrames++;
        }
        if (isForGroup || !turnsBack) {
            super.commit(frame);
        }
    }

    @Override
    public boolean flush(long nowNs) {
        boolean loopIsClear = sending.claim() != null;
        return super.flush(nowNs) && loopIsClear;
    }

    @Override
    public boolean isEcho(Frame frame) {
        return frame.storedLength() >= Ethernet.LENGTH
                && macAt(frame, MacAddress.LENGTH) == (isForGroup(frame) ? ownMac : macAt(frame, 0));
    }

    private static boolean isForGroup(Frame frame) {
        return frame.storedLength() >= Ethernet.LENGTH && MacAddress.isOfIpGroup(macAt(frame, 0));
    }

    @Override
    public long nextDeadlineNs() {
        return waitingFrames == 0 ? super.nextDeadlineNs() : 0;
    }

    private static long macAt(Frame frame, int index) {
        return frame.bytes().getLong(index, ByteOrder.BIG_ENDIAN) >>> Short.SIZE;
    }
}
