package org.jroce.fabric.cable;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** A FIFO queue that is linked through its packets, so a packet can be in only one queue at a time. */
public final class PacketQueue {
    private @Nullable PacketBuffer head;
    private @Nullable PacketBuffer tail;
    private long bytes;

    public boolean isEmpty() {
        return head == null;
    }

    public long bytes() {
        return bytes;
    }

    public PacketBuffer first() {
        return requireNonNull(head);
    }

    public void add(PacketBuffer packet) {
        packet.next = null;
        if (tail == null) {
            head = packet;
        } else {
            tail.next = packet;
        }
        tail = packet;
        bytes += packet.wireBytes;
    }

    /** Leaves the other queue empty. */
    void takeAll(PacketQueue other) {
        if (tail == null) {
            head = other.head;
        } else {
            tail.next = other.head;
        }
        tail = other.tail == null ? tail : other.tail;
        bytes += other.bytes;
        other.head = null;
        other.tail = null;
        other.bytes = 0;
    }

    public PacketBuffer remove() {
        PacketBuffer first = first();
        head = first.next;
        if (head == null) {
            tail = null;
        }
        bytes -= first.wireBytes;
        return first;
    }

    public long bytesFrom(int ingressPort) {
        long sum = 0;
        for (PacketBuffer packet = head; packet != null; packet = packet.next) {
            sum += packet.ingressPort() == ingressPort ? packet.wireBytes : 0;
        }
        return sum;
    }
}
