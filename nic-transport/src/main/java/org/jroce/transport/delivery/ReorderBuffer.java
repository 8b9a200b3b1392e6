package org.jroce.transport.delivery;

import static java.util.Objects.requireNonNull;

import org.agrona.collections.Int2ObjectHashMap;
import org.jroce.core.observe.Counter;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.SackEth;

/**
 * The receiving half of selective repeat. The transport gets each packet once and in order, so completions and atomics
 * keep their order. Of a packet that comes early only the headers wait, if its payload can be placed at once.
 */
final class ReorderBuffer {
    private final Delivery delivery;
    private final PacketSink sink;
    private final Int2ObjectHashMap<Frame> early = new Int2ObjectHashMap<>();
    private final SequenceBits arrived = new SequenceBits();
    private final SequenceBits placed = new SequenceBits();
    private final Packet waiting = new Packet();

    private int expected;

    /** The number after the highest that has been kept. */
    private int end;

    ReorderBuffer(Delivery delivery, PacketSink sink) {
        this.delivery = delivery;
        this.sink = sink;
    }

    void onPacket(Packet packet, long nowNs) {
        int sequence = packet.jeth().sequence();
        int ahead = sequence - expected;
        if (ahead == 0) {
            expected++;
            sink.onInOrder(packet, nowNs);
            releaseFollowers(nowNs);
        } else if (ahead >= delivery.spanPackets()) {
            delivery.probe().dropped(Counter.SR_RX_NO_ROOM);
        } else if (ahead < 0 || arrived.get(sequence)) {
            delivery.probe().dropped(Counter.SR_RX_DUPLICATES);
        } else {
            keep(packet, sequence);
        }
    }

    private void keep(Packet packet, int sequence) {
        if (!delivery.copies().hasRoomForEarly(packet, early.size())) {
            delivery.probe().dropped(Counter.SR_RX_NO_ROOM);
            return;
        }
        delivery.probe().noted(Counter.SR_RX_OUT_OF_ORDER, sequence);
        boolean isPlaced = sink.placeEarly(packet);
        if (isPlaced) {
            delivery.probe().count(Counter.SR_RX_PLACED_EARLY);
            placed.set(sequence);
        }
        end = early.isEmpty() || sequence - end >= 0 ? sequence + 1 : end;
        early.put(sequence, delivery.copies().copyOfEarly(packet, !isPlaced));
        arrived.set(sequence);
    }

    private void releaseFollowers(long nowNs) {
        while (arrived.get(expected) && !early.isEmpty()) {
            Frame frame = requireNonNull(early.remove(expected));
            waiting.parse(frame);
            waiting.isPayloadPlaced(placed.get(expected));
            arrived.clear(expected);
            placed.clear(expected);
            expected++;
            sink.onInOrder(waiting, nowNs);
            delivery.copies().releaseEarly(frame);
        }
    }

    int expectedSequence() {
        return expected;
    }

    int bitmapWords() {
        return early.isEmpty() ? 0 : (end - SackEth.bitmapStart(expected) + Long.SIZE - 1) / Long.SIZE;
    }

    long bitmapWord(int index) {
        return arrived.word(SackEth.bitmapStart(expected) + index * Long.SIZE);
    }

    void stop() {
        early.values().forEach(delivery.copies()::releaseEarly);
        early.clear();
    }
}
