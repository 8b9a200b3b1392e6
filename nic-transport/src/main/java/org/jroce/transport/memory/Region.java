package org.jroce.transport.memory;

import java.util.function.LongUnaryOperator;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * Registered memory. Work requests and packets name its bytes by an address from {@code address} up, and by its key,
 * which serves as both L_Key and R_Key.
 */
public record Region(int key, int protectionDomain, int rights, long address, Memory memory) {
    public boolean allows(int needed) {
        return Rights.include(rights, needed);
    }

    /** Written so that no sum can overflow, whatever a peer sends. */
    public boolean contains(long start, long length) {
        long offset = start - address;
        return offset >= 0 && length >= 0 && offset <= memory.lengthBytes() - length;
    }

    public boolean read(long start, MutableDirectBuffer destination, int index, int length, long followingBytes) {
        return contains(start, length) && memory.read(start - address, destination, index, length, followingBytes);
    }

    public boolean update(long start, LongUnaryOperator function) {
        return contains(start, Long.BYTES) && memory.update(start - address, function);
    }

    public boolean write(long start, DirectBuffer source, int index, int length, long followingBytes, Object message) {
        return contains(start, length) && memory.write(start - address, source, index, length, followingBytes, message);
    }
}
