package org.jroce.transport.memory;

import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.LongUnaryOperator;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** Memory in this process. It is held in direct buffers, which the collector frees only when nobody can reach them. */
public final class DirectMemory implements Memory {
    /** One buffer holds under 2 GiB, so larger memory is made of several of this size. */
    private static final int CHUNK_BYTES = 1 << 30;

    private final UnsafeBuffer[] chunks;
    private final int chunkBytes;
    private final long lengthBytes;

    private DirectMemory(UnsafeBuffer[] chunks, long lengthBytes) {
        this.chunks = chunks;
        this.chunkBytes = chunks[0].capacity();
        this.lengthBytes = lengthBytes;
    }

    /** The bytes between the buffer's position and its limit. */
    public static DirectMemory of(ByteBuffer buffer) {
        return new DirectMemory(new UnsafeBuffer[] {new UnsafeBuffer(buffer.slice())}, buffer.remaining());
    }

    /** New zeroed memory. */
    public static DirectMemory allocate(long lengthBytes) {
        UnsafeBuffer[] chunks = new UnsafeBuffer[Math.toIntExact((lengthBytes - 1) / CHUNK_BYTES + 1)];
        for (int i = 0; i < chunks.length; i++) {
            long left = lengthBytes - (long) i * CHUNK_BYTES;
            chunks[i] = new UnsafeBuffer(ByteBuffer.allocateDirect((int) Math.min(left, CHUNK_BYTES)));
        }
        return new DirectMemory(chunks, lengthBytes);
    }

    @Override
    public long lengthBytes() {
        return lengthBytes;
    }

    @Override
    public boolean read(long offset, MutableDirectBuffer destination, int index, int length, long followingBytes) {
        Objects.checkFromIndexSize(offset, length, lengthBytes);
        int done = 0;
        while (done < length) {
            int part = Math.min(length - done, chunkBytes - indexInChunk(offset + done));
            destination.putBytes(index + done, chunkAt(offset + done), indexInChunk(offset + done), part);
            done += part;
        }
        return true;
    }

    @Override
    public boolean write(long offset, DirectBuffer source, int index, int length, long followingBytes, Object message) {
        Objects.checkFromIndexSize(offset, length, lengthBytes);
        int last = length - 1;
        int done = 0;
        while (done < last) {
            int part = Math.min(last - done, chunkBytes - indexInChunk(offset + done));
            chunkAt(offset + done).putBytes(indexInChunk(offset + done), source, index + done, part);
            done += part;
        }
        if (length > 0) {
            VarHandle.releaseFence();
            chunkAt(offset + last).putByte(indexInChunk(offset + last), source.getByte(index + last));
        }
        return true;
    }

    @Override
    public boolean update(long offset, LongUnaryOperator function) {
        UnsafeBuffer chunk = chunkAt(offset);
        int index = indexInChunk(offset);
        if ((chunk.addressOffset() + index) % Long.BYTES != 0) {
            return false; // The processor cannot update such a word atomically, and some would kill the process.
        }
        long before;
        do {
            before = chunk.getLongVolatile(index);
        } while (!chunk.compareAndSetLong(index, before, function.applyAsLong(before)));
        return true;
    }

    /** A buffer over a range, which shares the bytes and keeps them alive. */
    public ByteBuffer view(long offset, int length) {
        if (length > chunkBytes - indexInChunk(offset)) {
            throw new IllegalArgumentException("a view cannot cross a multiple of 1 GiB in allocated memory");
        }
        return length == 0
                ? ByteBuffer.allocateDirect(0)
                : chunkAt(offset).byteBuffer().slice(indexInChunk(offset), length);
    }

    private UnsafeBuffer chunkAt(long offset) {
        return chunks[chunks.length == 1 ? 0 : (int) (offset / CHUNK_BYTES)];
    }

    private int indexInChunk(long offset) {
        return (int) (chunks.length == 1 ? offset : offset % CHUNK_BYTES);
    }
}
