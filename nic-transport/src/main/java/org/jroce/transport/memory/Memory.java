package org.jroce.transport.memory;

import java.util.function.LongUnaryOperator;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/** The bytes behind a region. Offsets have been checked against its length. Each access returns false if it failed. */
public interface Memory {
    long lengthBytes();

    boolean read(long offset, MutableDirectBuffer destination, int index, int length);

    /** Stores the last byte last, with release ordering, because programs poll it to see a WRITE arrive. */
    boolean write(long offset, DirectBuffer source, int index, int length);

    /** Replaces an aligned word, in the machine's byte order, atomically. The function may be tried more than once. */
    boolean update(long offset, LongUnaryOperator function);
}
