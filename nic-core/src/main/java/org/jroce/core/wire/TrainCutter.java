package org.jroce.core.wire;

import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.agrona.concurrent.UnsafeBuffer;

/** Takes a {@link Train} apart, as the kernel or a NIC would have, had there been a wire on the way. */
public final class TrainCutter {
    private final UnsafeBuffer shared = new UnsafeBuffer(ByteBuffer.allocateDirect(TrainHeaders.MAX_LENGTH));
    private final TrainHeaders headers = new TrainHeaders();

    /**
     * Hands over the packets in order, and returns how many. Each gets its headers in place, over the end of the one
     * before, so the train is used up. A frame that cannot be cut is handed over as it is, to be counted for what it
     * is.
     */
    public int cut(Frame frame, int segmentBytes, Consumer<Frame> handler) {
        int trainLength = frame.storedLength();
        int trainOffset = frame.offset();
        if (trainLength < frame.wireLength()
                || trainLength < TrainHeaders.MAX_LENGTH
                || !takeHeaders(frame)
                || segmentBytes < Bth.LENGTH + Icrc.LENGTH) {
            handler.accept(frame);
            return 1;
        }
        int packets = 0;
        for (int at = headers.length(); at < trainLength; at += segmentBytes) {
            int length = headers.length() + Math.min(segmentBytes, trainLength - at);
            headers.describePacket(length, packets++ == 0 ? 0 : 1);
            frame.moveTo(trainOffset + at - headers.length(), length, length);
            frame.bytes().putBytes(0, shared, 0, headers.length());
            handler.accept(frame);
        }
        return packets;
    }

    private boolean takeHeaders(Frame train) {
        shared.putBytes(0, train.bytes(), 0, TrainHeaders.MAX_LENGTH);
        return headers.locate(shared, 0);
    }
}
