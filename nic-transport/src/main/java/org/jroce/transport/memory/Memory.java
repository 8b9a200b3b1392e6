package org.jroce.transport.memory;

import java.util.function.LongUnaryOperator;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * The bytes behind a region. Offsets have been checked against its length. Each access returns false if it failed.
 *
 * <p>{@code followingBytes} says how many more bytes of the same message may come directly after these. Memory that is
 * costly to reach can then read ahead, or put a store off until the message's last.
 */
public interface Memory {
    long lengthBytes();

    boolean read(long offset, MutableDirectBuffer destination, int index, int length, long followingBytes);

    /**
     * Stores a message's last byte last, with release ordering, because programs poll it to see a WRITE arrive.
     *
     * @param message the same for all its packets, so that a store that fails late is held against no other
     */
    boolean write(long offset, DirectBuffer source, int index, int length, long followingBytes, Object message);

    /** Replaces an aligned word, in the machine's byte order, atomically. The function may be tried more than once. */
    boolean update(long offset, LongUnaryOperator function);
}
