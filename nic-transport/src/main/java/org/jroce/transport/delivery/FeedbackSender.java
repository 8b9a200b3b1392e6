package org.jroce.transport.delivery;

import org.agrona.collections.LongArrayQueue;
import org.jroce.core.observe.Counter;
import org.jroce.core.wire.HopRecord;
import org.jroce.core.wire.Jeth;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.SackEth;
import org.jroce.transport.schedule.PacketSource;
import org.jroce.transport.schedule.Transmitter;
import org.jspecify.annotations.Nullable;

/**
 * Takes a peer's numbered packets, and tells it what has arrived. Each feedback packet says all there is to say, so one
 * serves a whole batch of frames, and a lost one needs no repair.
 */
public final class FeedbackSender extends PacketSource {
    /** A trimmed packet that finds no place here is found missing later, as a dropped one is. */
    private static final int MAX_TRIMS_DUE = 64;

    private final Delivery delivery;
    private final PacketSink sink;
    private final @Nullable ReorderBuffer reorderBuffer;

    /** The trimmed packets to report. Each has its attempt in the high 32 bits, and its sequence number in the low. */
    private final LongArrayQueue trimsDue = new LongArrayQueue();

    private byte[] hopRecords = {};
    private int hopsPassed;
    private int hopCount;
    private int highestSequence = -1;
    private int arrivedPackets;
    private int markedPackets;

    // The last whole packet, which the feedback names.
    private boolean isDue;
    private int sequence;
    private int attempt;
    private boolean isMarked;
    private int udpSourcePort;

    public FeedbackSender(Delivery delivery, PacketSink sink, boolean isSelective) {
        super(delivery.scheduler(), Lane.CONTROL, delivery.scheduler().queueOf(delivery.envelope()));
        this.delivery = delivery;
        this.sink = sink;
        this.reorderBuffer = isSelective ? new ReorderBuffer(delivery, sink) : null;
    }

    public boolean isSelective() {
        return reorderBuffer != null;
    }

    public void onPacket(Packet packet, boolean showsCongestion, long nowNs) {
        Jeth jeth = packet.jeth();
        udpSourcePort = packet.udp().sourcePort();
        wake();
        if (jeth.has(Jeth.TRIMMED)) {
            delivery.probe().noted(Counter.SR_RX_TRIMMED, jeth.sequence());
            if (trimsDue.size() < MAX_TRIMS_DUE) {
                trimsDue.addLong((long) jeth.attempt() << Integer.SIZE | Integer.toUnsignedLong(jeth.sequence()));
            }
            return;
        }
        isDue = true;
        sequence = jeth.sequence();
        attempt = jeth.attempt();
        isMarked = showsCongestion;
        if (packet.opcode().operation() != Operation.ACK) {
            arrivedPackets++;
            markedPackets += showsCongestion ? 1 : 0;
            keepHops(jeth);
        }
        if (reorderBuffer == null) {
            highestSequence = sequence - highestSequence > 0 ? sequence : highestSequence;
            sink.onInOrder(packet, nowNs);
        } else {
            reorderBuffer.onPacket(packet, nowNs);
        }
    }

    private void keepHops(Jeth jeth) {
        hopsPassed = jeth.hopsPassed();
        hopCount = jeth.filledHops();
        if (hopRecords.length < hopCount * HopRecord.LENGTH) {
            hopRecords = new byte[hopCount * HopRecord.LENGTH];
        }
        jeth.getHops(hopRecords, hopCount);
    }

    /** It leaves from the port that the data came from, so that it is sprayed if that is. */
    @Override
    protected boolean transmit(Transmitter transmitter, long nowNs) {
        if (!isDue && trimsDue.isEmpty()) {
            return false;
        }
        int words = reorderBuffer == null ? 0 : reorderBuffer.bitmapWords();
        Packet packet =
                transmitter.begin(delivery.envelope(), Opcode.FEEDBACK, delivery.remoteQpn(), 0, words * Long.BYTES);
        packet.udpSourcePort(udpSourcePort);
        Jeth jeth = transmitter.extend(hopCount);
        jeth.putHops(hopRecords, hopCount);
        jeth.hopsPassed(hopsPassed);
        int flags = isSelective() ? Jeth.SELECTIVE : 0;
        if (trimsDue.isEmpty()) {
            isDue = false;
            jeth.number(sequence, attempt, flags | (isMarked ? Jeth.MARKED : 0));
        } else {
            long trim = trimsDue.pollLong();
            jeth.number((int) trim, (int) (trim >>> Integer.SIZE), flags | Jeth.TRIMMED);
        }
        SackEth sack = packet.sackEth();
        sack.write(
                reorderBuffer == null ? highestSequence + 1 : reorderBuffer.expectedSequence(),
                arrivedPackets,
                markedPackets);
        for (int word = 0; reorderBuffer != null && word < words; word++) {
            sack.bitmapWord(word, reorderBuffer.bitmapWord(word));
        }
        transmitter.send(delivery.probe());
        delivery.probe().count(Counter.EXT_TX_FEEDBACK);
        return true;
    }

    public void stop() {
        isDue = false;
        trimsDue.clear();
        if (reorderBuffer != null) {
            reorderBuffer.stop();
        }
    }
}
