package org.jroce.core.wire;

import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.agrona.concurrent.UnsafeBuffer;

/** Splits a {@link GsoBatch} that arrived whole, as one does over a veth, into its packets. */
public final class GsoSegmenter {
    private final UnsafeBuffer shared = new UnsafeBuffer(ByteBuffer.allocateDirect(GsoHeaders.MAX_LENGTH));
    private final GsoHeaders headers = new GsoHeaders();
    private final IpIdRecovery ids = new IpIdRecovery();
    private final byte[] covered = new byte[GsoHeaders.MAX_LENGTH];

    /**
     * Hands over the packets in order, and returns how many. Each gets its headers in place, over the end of the one
     * before, so the batch is used up. A frame that cannot be cut is handed over unchanged.
     */
    public int cut(Frame frame, int segmentBytes, Consumer<Frame> handler) {
        int batchLength = frame.storedLength();
        int batchOffset = frame.offset();
        if (batchLength < frame.wireLength()
                || batchLength < GsoHeaders.MAX_LENGTH
                || !takeHeaders(frame)
                || segmentBytes < Bth.LENGTH + Icrc.LENGTH) {
            handler.accept(frame);
            return 1;
        }
        int packets = (batchLength - headers.length() + segmentBytes - 1) / segmentBytes;
        int end = batchOffset + batchLength;
        int lastOffset = batchOffset + (packets - 1) * segmentBytes;
        boolean idsCountUp = packets <= 1 || doIdsCountUp(frame, lastOffset, end - lastOffset, packets - 1);
        for (int i = 0; i < packets; i++) {
            int offset = batchOffset + i * segmentBytes;
            place(frame, offset, Math.min(headers.length() + segmentBytes, end - offset), i == 0 ? 0 : 1);
            if (!idsCountUp) {
                ids.restoreId(frame);
            }
            handler.accept(frame);
        }
        return packets;
    }

    /** Receive offload also merges packets whose IP IDs stand still or skip. The last packet's ICRC shows that. */
    private boolean doIdsCountUp(Frame frame, int lastOffset, int lastLength, int lastIndex) {
        frame.moveTo(lastOffset, lastLength, lastLength).bytes().getBytes(0, covered, 0, headers.length());
        place(frame, lastOffset, lastLength, lastIndex);
        boolean countUp = !ids.hasWrongIcrc(frame);
        frame.bytes().putBytes(0, covered, 0, headers.length());
        headers.describePacket(lastLength, -lastIndex);
        return countUp;
    }

    private void place(Frame frame, int offset, int length, int idStep) {
        headers.describePacket(length, idStep);
        frame.moveTo(offset, length, length).bytes().putBytes(0, shared, 0, headers.length());
    }

    private boolean takeHeaders(Frame batch) {
        shared.putBytes(0, batch.bytes(), 0, GsoHeaders.MAX_LENGTH);
        return headers.locate(shared, 0);
    }
}
