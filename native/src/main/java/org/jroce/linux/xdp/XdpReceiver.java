package org.jroce.linux.xdp;

import static org.jroce.linux.xdp.XdpSocket.CHUNK_BYTES;

import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Counters;
import org.jroce.core.wire.Frame;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.Struct;

/** The receiving half of an AF_XDP socket. Each chunk goes back to the kernel as soon as it has been read. */
final class XdpReceiver {
    private static final int XDP_STATISTICS = 7;

    // struct xdp_statistics
    private static final int RX_DROPPED = 0;
    private static final int RX_RING_FULL = 24;

    /** The kernel spreads a frame over no more chunks than this. */
    private static final int MAX_CHUNKS_OF_FRAME = 46;

    private final Descriptor socket;
    private final UnsafeBuffer umem;
    private final XdpRing rx;
    private final XdpRing fill;
    private final int chunks;
    private final Frame frame;
    private final Struct joined = new Struct(MAX_CHUNKS_OF_FRAME * CHUNK_BYTES);
    private final Frame joinedFrame = new Frame(joined.byteBuffer());
    private final Struct statistics = new Struct(48);
    private int next;
    private int end;
    private long frames;
    private long dropsCounted;

    XdpReceiver(Descriptor socket, ByteBuffer umem, XdpRing rx, XdpRing fill, int firstChunk, int chunks) {
        this.socket = socket;
        this.umem = new UnsafeBuffer(umem);
        this.rx = rx;
        this.fill = fill;
        this.chunks = chunks;
        this.frame = new Frame(umem);
        for (int i = 0; i < chunks; i++) {
            fill.put(i, (firstChunk + i) * CHUNK_BYTES);
        }
        fill.produceUpTo(chunks);
    }

    int receive(Consumer<Frame> handler, int maxFrames) {
        end = rx.produced();
        int received = 0;
        for (; received < maxFrames && next != end; received++) {
            handler.accept(rx.isContinued(next) ? joinChunks() : takeChunk());
        }
        if (received > 0) {
            rx.consumeUpTo(next);
            fill.produceUpTo(chunks + next);
            frames += received;
        }
        return received;
    }

    private Frame takeChunk() {
        int length = rx.length(next);
        return frame.moveTo(takeAddress(), length, length);
    }

    /** The kernel publishes all chunks of a frame together. */
    private Frame joinChunks() {
        int length = 0;
        for (boolean isContinued = true; isContinued; ) {
            isContinued = rx.isContinued(next);
            int partBytes = rx.length(next);
            joined.putBytes(length, umem, takeAddress(), partBytes);
            length += partBytes;
        }
        return joinedFrame.moveTo(0, length, length);
    }

    private int takeAddress() {
        int address = rx.address(next);
        fill.put(next++, address & -CHUNK_BYTES);
        return address;
    }

    /** More than a quarter full, as for a packet socket's ring. */
    boolean isBacklogged() {
        return end - next > chunks / 4;
    }

    void collectCounters(Counters into) {
        into.add(Counter.XDP_RX_FRAMES, frames);
        frames = 0;
        if (socket.tryGet(XdpSocket.SOL_XDP, XDP_STATISTICS, statistics)) {
            long drops = statistics.getLong(RX_DROPPED) + statistics.getLong(RX_RING_FULL);
            into.add(Counter.RX_RING_OVERFLOW, drops - dropsCounted);
            dropsCounted = drops;
        }
    }
}
