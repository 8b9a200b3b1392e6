package org.jroce.transport.memory;

import java.util.function.LongUnaryOperator;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/** What a key names: a region, or a window on one. Its bytes have the addresses from {@link #address} up. */
public sealed interface KeyedMemory permits Region, Window {
    int rights();

    long address();

    long lengthBytes();

    Memory memory();

    /** Where the byte with this address lies in {@link #memory}. */
    long offsetOf(long start);

    default boolean allows(int needed) {
        return Rights.include(rights(), needed);
    }

    /** Written so that no sum can overflow, whatever a peer sends. */
    default boolean contains(long start, long length) {
        long offset = start - address();
        return offset >= 0 && length >= 0 && offset <= lengthBytes() - length;
    }

    default boolean read(long start, MutableDirectBuffer destination, int index, int length, long followingBytes) {
        return contains(start, length) && memory().read(offsetOf(start), destination, index, length, followingBytes);
    }

    default boolean update(long start, LongUnaryOperator function) {
        return contains(start, Long.BYTES) && memory().update(offsetOf(start), function);
    }

    default boolean write(long start, DirectBuffer source, int index, int length, long followingBytes, Object message) {
        return contains(start, length)
                && memory().write(offsetOf(start), source, index, length, followingBytes, message);
    }
}
