package org.jroce.fabric.cable;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** First in, first out. A parcel is in one line at a time, so the line needs no memory of its own. */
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

    public void add(PacketBuffer parcel) {
        parcel.next = null;
        if (tail == null) {
            head = parcel;
        } else {
            tail.next = parcel;
        }
        tail = parcel;
        bytes += parcel.wireBytes;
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
        for (PacketBuffer parcel = head; parcel != null; parcel = parcel.next) {
            sum += parcel.ingressPort() == ingressPort ? parcel.wireBytes : 0;
        }
        return sum;
    }
}
