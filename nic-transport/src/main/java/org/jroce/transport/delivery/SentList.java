package org.jroce.transport.delivery;

import org.jspecify.annotations.Nullable;

/** A queue of packets from whose middle one can be taken at once. A packet is in at most one. */
final class SentList {
    private @Nullable SentPacket first;
    private @Nullable SentPacket last;

    @Nullable
    SentPacket first() {
        return first;
    }

    void add(SentPacket packet) {
        packet.list = this;
        packet.previous = last;
        packet.next = null;
        if (last == null) {
            first = packet;
        } else {
            last.next = packet;
        }
        last = packet;
    }

    boolean contains(SentPacket packet) {
        return equals(packet.list);
    }

    void remove(SentPacket packet) {
        if (packet.previous == null) {
            first = packet.next;
        } else {
            packet.previous.next = packet.next;
        }
        if (packet.next == null) {
            last = packet.previous;
        } else {
            packet.next.previous = packet.previous;
        }
        packet.list = null;
    }
}
