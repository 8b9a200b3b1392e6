package org.jroce.transport.delivery;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jroce.cc.Pacer;
import org.jroce.cc.api.Ack;
import org.jroce.cc.api.Telemetry;
import org.jroce.core.wire.HopRecord;
import org.jroce.core.wire.Jeth;

/** The {@link Ack} that a sender fills in for its controller, again and again. */
final class AckReport implements Ack {
    long bytes;
    long markedBytes;
    long sentNs;
    long rttNs;
    long inFlightBytes;

    private final List<SwitchPortState> ports = new ArrayList<>(0);
    private int hopCount;
    private final List<Telemetry> hops = new AbstractList<>() {
        @Override
        public Telemetry get(int index) {
            return ports.get(Objects.checkIndex(index, hopCount));
        }

        @Override
        public int size() {
            return hopCount;
        }
    };

    /** The round-trip time stands until a packet has been timed. */
    AckReport(long baseRttNs) {
        this.rttNs = baseRttNs;
    }

    void time(SentPacket packet, long nowNs) {
        sentNs = packet.sentNs;
        rttNs = Math.max(1, nowNs - sentNs);
    }

    void takeHops(Jeth feedback) {
        hopCount = feedback.filledHops();
        for (int i = 0; i < hopCount; i++) {
            if (i == ports.size()) {
                ports.add(new SwitchPortState());
            }
            ports.get(i).update(feedback.hop(i));
        }
    }

    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public long markedBytes() {
        return markedBytes;
    }

    @Override
    public long sentNs() {
        return sentNs;
    }

    @Override
    public long rttNs() {
        return rttNs;
    }

    @Override
    public long inFlightBytes() {
        return inFlightBytes;
    }

    @Override
    public List<Telemetry> hops() {
        return hops;
    }

    private static final class SwitchPortState implements Telemetry {
        private long timeNs;
        private long sentBytes;
        private long queueBytes;
        private double rateBps;

        /** The wire has only the low 32 bits of the two counts, so each moves by the difference of those. */
        void update(HopRecord record) {
            timeNs += record.timeNs() - (int) timeNs;
            sentBytes += record.sentBytes() - (int) sentBytes;
            queueBytes = record.queueBytes();
            rateBps = Math.max(record.rateBps(), Pacer.MIN_RATE_BPS);
        }

        @Override
        public long timeNs() {
            return timeNs;
        }

        @Override
        public long sentBytes() {
            return sentBytes;
        }

        @Override
        public long queueBytes() {
            return queueBytes;
        }

        @Override
        public double rateBps() {
            return rateBps;
        }
    }
}
