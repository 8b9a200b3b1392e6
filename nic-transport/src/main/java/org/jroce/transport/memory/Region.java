package org.jroce.transport.memory;

/**
 * Registered memory. Work requests and packets name its bytes by an address from {@code address} up, and by its key,
 * which serves as both L_Key and R_Key.
 */
public record Region(int key, int protectionDomain, int rights, long address, Memory memory) implements KeyedMemory {
    @Override
    public long lengthBytes() {
        return memory.lengthBytes();
    }

    @Override
    public long offsetOf(long start) {
        return start - address;
    }
}
