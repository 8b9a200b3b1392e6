package org.jroce.core.wire;

import org.agrona.concurrent.UnsafeBuffer;

/**
 * Packets for one QP, joined under one set of Ethernet, IP and UDP headers, for generic segmentation offload (GSO).
 *
 * <pre>
 * Ethernet | IP | UDP | BTH ... ICRC | BTH ... ICRC | BTH ... ICRC
 * </pre>
 *
 * <p>The kernel or the NIC gives each segment a copy of the headers, with its own lengths and an IP ID one above the
 * last. Each ICRC covers those fields and is computed before the packets are joined, so a packet may join only if
 * segmentation restores it exactly. All segments have one size, except that the last may be shorter.
 */
public final class GsoBatch {
    /** Every kernel that supports UDP GSO allows this many segments. */
    public static final int MAX_PACKETS = 64;

    public static final int MAX_BYTES = 65_535;

    /** Moving a packet shorter than this costs less than saving and restoring the end of the one before. */
    private static final int BUILT_IN_PLACE_BYTES = 512;

    private final UnsafeBuffer memory;
    private final byte[] covered = new byte[GsoHeaders.MAX_LENGTH];
    private final GsoHeaders headers = new GsoHeaders();
    private int start;
    private int end;
    private int segmentBytes;
    private int packets;
    private boolean takesMore;
    private boolean isEndCovered;

    /** @param memory where the frames are built, one after another */
    public GsoBatch(UnsafeBuffer memory) {
        this.memory = memory;
    }

    /** Starts with one frame, which stays where it is. */
    public void begin(int offset, int length) {
        start = offset;
        end = offset + length;
        packets = 1;
        // A switch may change a packet that has a JETH, which it cannot do inside a batch.
        takesMore = headers.locate(memory, offset) && !headers.isExtended(offset);
        segmentBytes = length - headers.length();
    }

    /**
     * Where to build the next frame. For a frame that is likely to join, that is over the end of the batch, so that its
     * payload need not move. The bytes under its headers come back with {@link #tryAppend} or {@link #close}.
     *
     * @param freeOffset where memory is free
     */
    public int roomForNext(int freeOffset) {
        if (!takesMore || segmentBytes < BUILT_IN_PLACE_BYTES || length() + segmentBytes > MAX_BYTES) {
            return freeOffset;
        }
        if (!isEndCovered) {
            isEndCovered = true;
            memory.getBytes(end - headers.length(), covered, 0, headers.length());
        }
        return end - headers.length();
    }

    private void uncoverEnd() {
        if (isEndCovered) {
            isEndCovered = false;
            memory.putBytes(end - headers.length(), covered, 0, headers.length());
        }
    }

    /** Puts a frame at the end of the batch, without its headers, if it can join. */
    public boolean tryAppend(int offset, int length) {
        int bytes = length - headers.length();
        if (!takesMore
                || bytes > segmentBytes
                || length() + bytes > MAX_BYTES
                || !headers.matchSegment(offset, packets)
                || headers.isExtended(offset)) {
            return false;
        }
        uncoverEnd();
        if (offset + headers.length() != end) {
            memory.putBytes(end, memory, offset + headers.length(), bytes);
        }
        end += bytes;
        takesMore = ++packets < MAX_PACKETS && bytes == segmentBytes;
        return true;
    }

    /**
     * Lets no more frames join. If any did, it makes the headers those of the whole batch and returns true, the first
     * time that it is called.
     */
    public boolean close() {
        boolean joined = packets > 1;
        uncoverEnd();
        if (joined) {
            headers.describeBatch(length());
        }
        takesMore = false;
        packets = 0;
        return joined;
    }

    public int length() {
        return end - start;
    }

    /** The UDP payload of each packet. */
    public int segmentBytes() {
        return segmentBytes;
    }

    public int headersLength() {
        return headers.length();
    }
}
