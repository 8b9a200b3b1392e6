package org.jroce.transport.delivery;

import org.jspecify.annotations.Nullable;

/**
 * The packets of one connection, from the oldest that is not known to have arrived up to the newest. They are numbered
 * from 0, and the numbers wrap at 32 bits. The ring grows to the size that the connection needs.
 */
final class Flight {
    /** The bytes that are taken to be on their way. */
    long bytes;

    private SentPacket[] slots = {};
    private int oldest;
    private int end;

    SentPacket add() {
        if (size() == slots.length) {
            grow();
        }
        SentPacket packet = get(end);
        packet.sequence = end++;
        return packet;
    }

    private void grow() {
        SentPacket[] more = new SentPacket[Math.max(2, 2 * slots.length)];
        for (int i = 0; i < more.length; i++) {
            int index = (oldest + i) & (more.length - 1);
            more[index] = i < size() ? get(oldest + i) : new SentPacket();
            more[index].sequence = i < size() ? oldest + i : oldest + i - 2 * more.length;
        }
        slots = more;
    }

    SentPacket get(int sequence) {
        return slots[sequence & (slots.length - 1)];
    }

    /** The record of a packet that was sent, or null if that has been used again. */
    @Nullable
    SentPacket find(int sequence) {
        return get(sequence).sequence == sequence ? get(sequence) : null;
    }

    SentPacket oldest() {
        return get(oldest);
    }

    SentPacket removeOldest() {
        return get(oldest++);
    }

    boolean contains(int sequence) {
        return Integer.compareUnsigned(sequence - oldest, size()) < 0;
    }

    /** Whether any packet is here whose number is before this one. */
    boolean hasBefore(int sequence) {
        return !isEmpty() && oldest - sequence < 0;
    }

    boolean wasSent(int sequence) {
        return slots.length > 0 && sequence - end < 0;
    }

    int size() {
        return end - oldest;
    }

    boolean isEmpty() {
        return oldest == end;
    }

    void clear() {
        oldest = end;
        bytes = 0;
    }
}
