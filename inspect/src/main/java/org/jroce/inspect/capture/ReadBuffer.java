package org.jroce.inspect.capture;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** Buffers the part of a stream that is being read, so that a record can be parsed in place. */
final class ReadBuffer {
    static final int MAX_RECORD_BYTES = 1 << 20;

    /** Only its byte order changes. */
    final ByteBuffer bytes = ByteBuffer.allocate(MAX_RECORD_BYTES + (1 << 16));

    private final InputStream in;
    private int start;
    private int end;
    private long streamOffset;

    ReadBuffer(InputStream in) {
        this.in = in;
    }

    /** Where in {@link #bytes} the next unread byte is. Each {@link #holds} may change it. */
    int start() {
        return start;
    }

    long streamOffset() {
        return streamOffset;
    }

    /** Reads until it has so many unread bytes, and returns false if the stream ends first. */
    boolean holds(int length) throws IOException {
        if (start + length > bytes.capacity()) {
            System.arraycopy(bytes.array(), start, bytes.array(), 0, end - start);
            end -= start;
            start = 0;
        }
        while (end - start < length) {
            int read = in.read(bytes.array(), end, Math.min(bytes.capacity() - end, 1 << 17));
            if (read < 0) {
                return false;
            }
            end += read;
        }
        return true;
    }

    void require(long length) throws IOException {
        if (length > MAX_RECORD_BYTES) {
            throw new IOException("a record claims " + length + " bytes, and the limit is 1 MiB");
        }
        if (!holds((int) length)) {
            throw new EOFException();
        }
    }

    void skip(int length) {
        start += length;
        streamOffset += length;
    }

    int u16(int at) {
        return Short.toUnsignedInt(bytes.getShort(start + at));
    }

    long u32(int at) {
        return Integer.toUnsignedLong(bytes.getInt(start + at));
    }
}
