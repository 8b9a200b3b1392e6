package org.jroce.transport.memory;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongUnaryOperator;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/** Memory with a length and no bytes, for simulations. It counts what would have been stored in it. */
public final class HollowMemory implements Memory {
    private final long lengthBytes;

    /** Hosts that run on different cores may share one such memory. */
    private final AtomicLong writtenBytes = new AtomicLong();

    public HollowMemory(long lengthBytes) {
        this.lengthBytes = lengthBytes;
    }

    public long writtenBytes() {
        return writtenBytes.get();
    }

    @Override
    public long lengthBytes() {
        return lengthBytes;
    }

    @Override
    public boolean read(long offset, MutableDirectBuffer destination, int index, int length, long followingBytes) {
        return true;
    }

    @Override
    public boolean write(long offset, DirectBuffer source, int index, int length, long followingBytes, Object message) {
        writtenBytes.addAndGet(length);
        return true;
    }

    /** There is no word to work on. */
    @Override
    public boolean update(long offset, LongUnaryOperator function) {
        return false;
    }
}
