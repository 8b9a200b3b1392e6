package org.jroce.check;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.agrona.collections.LongArrayList;
import org.jroce.core.units.Time;
import org.jroce.core.wire.DscpMap;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.TrafficClass;
import org.jroce.report.PacketLine;
import org.jroce.report.Plot;

/** Acknowledges a peer's stream of WRITEs, and records its rate in bins of equal time. */
final class WriteResponder {
    static final long BIN_NS = 5 * Time.MILLISECOND_NS;

    private final ScriptedQp qp;
    private final long startNs = System.nanoTime();
    private final LongArrayList binBytes = new LongArrayList();
    private long expected;
    private boolean nakSent;
    private int trafficClass;

    WriteResponder(ScriptedQp qp) {
        this.qp = qp;
        qp.listen(this::onPacket);
    }

    private void onPacket(Packet packet, long psn) {
        if (packet.opcode().operation() != Operation.WRITE) {
            return;
        }
        trafficClass = packet.trafficClass();
        if (psn == expected) {
            expected++;
            nakSent = false;
            int bin = bin();
            binBytes.setLong(bin, binBytes.getLong(bin) + packet.payloadLength());
        }
        if (psn > expected && !nakSent) {
            nakSent = true;
            qp.send(new PacketLine("NAK", expected, Map.of()));
        } else if (psn < expected && packet.bth().ackRequest()) {
            qp.send(new PacketLine("ACK", expected - 1, Map.of()));
        }
    }

    /** The index of the bin that is being filled now. */
    int bin() {
        int bin = (int) ((System.nanoTime() - startNs) / BIN_NS);
        while (binBytes.size() <= bin) {
            binBytes.addLong(0);
        }
        return bin;
    }

    int priority(DscpMap mapOfPeer) {
        return mapOfPeer.priorityOf(TrafficClass.dscp(trafficClass));
    }

    double gbps(int fromBin, int untilBin) {
        return IntStream.range(fromBin, untilBin)
                        .mapToLong(binBytes::getLong)
                        .average()
                        .orElse(0)
                * 8
                / BIN_NS;
    }

    /** Repeats the action for the given time, and returns the rate in the second half of that time. */
    double gbpsWhile(Runnable action, long periodNs, long timeNs) throws InterruptedException {
        int from = bin();
        for (long endNs = System.nanoTime() + timeNs; System.nanoTime() < endNs; ) {
            action.run();
            qp.link().runFor(Math.min(periodNs, timeNs));
        }
        return gbps((from + bin()) / 2, bin());
    }

    double baseGbps(long timeNs) throws InterruptedException {
        return gbpsWhile(() -> {}, timeNs, timeNs);
    }

    Plot curve(int fromBin) {
        List<Float> values = IntStream.range(fromBin, bin())
                .mapToObj(bin -> (float) gbps(bin, bin + 1))
                .toList();
        return new Plot("The peer's goodput", "Gb/s", BIN_NS / 1e3, List.of(new Plot.Line("goodput", values)));
    }
}
