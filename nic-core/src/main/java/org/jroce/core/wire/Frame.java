package org.jroce.core.wire;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.zip.CRC32;
import org.agrona.concurrent.UnsafeBuffer;

/** A movable window on one Ethernet frame in a link's memory. Index 0 is the first byte of the destination MAC. */
public final class Frame {
    /** Ethernet, VLAN, IPv6, UDP, BTH, the longest extension headers that carry a payload, and the ICRC. */
    public static final int MAX_OVERHEAD_BYTES = 14 + 4 + 40 + 8 + 12 + 24 + 4;

    /** The longest frame that RoCE can need. */
    public static final int MAX_BYTES = MAX_OVERHEAD_BYTES + PathMtu.MAX_BYTES;

    /** Room for any frame that jroce builds, its own extension included. */
    public static final int ROOM_BYTES = MAX_BYTES + Jeth.MAX_LENGTH;

    /** The FCS, the preamble and the gap between frames: they take time on a wire, though no buffer holds them. */
    private static final int LINE_OVERHEAD_BYTES = 4 + 8 + 12;

    private final ByteBuffer storage;
    private final UnsafeBuffer whole;
    private final UnsafeBuffer bytes;
    private int offset;
    private int storedLength;
    private int wireLength;

    public Frame(ByteBuffer storage) {
        // A private duplicate, because computing a CRC moves the position.
        this.storage = storage.duplicate().clear();
        this.whole = new UnsafeBuffer(storage.duplicate().clear());
        this.bytes = new UnsafeBuffer(whole);
    }

    /** A frame that holds a copy of these bytes. */
    public static Frame of(byte[] bytes) {
        return new Frame(ByteBuffer.wrap(bytes.clone())).moveTo(0, bytes.length, bytes.length);
    }

    /** Moves to a frame of which only the first {@code storedLength} bytes need be present. */
    public Frame moveTo(int offset, int storedLength, int wireLength) {
        bytes.wrap(whole, offset, storedLength);
        this.offset = offset;
        this.storedLength = storedLength;
        this.wireLength = wireLength;
        return this;
    }

    /** Moves to empty room in which to build a frame. */
    public Frame moveToRoom(int offset, int capacity) {
        moveTo(offset, capacity, 0).length(0);
        return this;
    }

    public UnsafeBuffer bytes() {
        return bytes;
    }

    public int storedLength() {
        return storedLength;
    }

    public int wireLength() {
        return wireLength;
    }

    /** What the frame costs in line time, which is how rates are counted. */
    public int lineBytes() {
        return lineBytesOf(wireLength);
    }

    public static int lineBytesOf(int wireLength) {
        return wireLength + LINE_OVERHEAD_BYTES;
    }

    public void length(int length) {
        storedLength = length;
        wireLength = length;
    }

    public byte[] toBytes() {
        byte[] copy = new byte[storedLength];
        bytes.getBytes(0, copy);
        return copy;
    }

    int offset() {
        return offset;
    }

    void feed(CRC32 crc, int from, int to) {
        crc.update(storage.limit(offset + to).position(offset + from));
    }

    @Override
    public String toString() {
        return HexFormat.of().formatHex(toBytes());
    }
}
