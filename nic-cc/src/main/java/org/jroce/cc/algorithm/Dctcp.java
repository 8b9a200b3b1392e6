package org.jroce.cc.algorithm;

import java.util.Map;
import java.util.Set;
import org.jroce.cc.api.Ack;
import org.jroce.cc.api.Controller;
import org.jroce.cc.api.ControllerSetup;
import org.jroce.cc.api.Signal;

/**
 * DCTCP (Alizadeh et al., SIGCOMM 2010). The switch marks every packet above a queue of K bytes, and the sender cuts
 * its window by the share of its bytes that were marked.
 *
 * <pre>
 * each round trip:             alpha = (1 - g) * alpha + g * F     F is the marked share
 * a mark, once a round trip:   cwnd = cwnd * (1 - alpha / 2)
 * otherwise:                   cwnd grows by one packet a round trip
 * </pre>
 *
 * <p>There is no slow start: as is usual for RDMA, a flow starts at the line rate.
 */
public final class Dctcp implements Controller {
    private final double g;
    private final double aiBytes;
    private final int packetBytes;

    private double cwndBytes;
    private double alpha = 1;
    private long roundStartNs;
    private long ackedBytes;
    private long markedBytes;
    private long lastCutNs = Long.MIN_VALUE;
    private long lastAckedSentNs;

    public Dctcp(ControllerSetup setup) {
        packetBytes = setup.packetBytes();
        g = setup.fraction("g", 1.0 / 16);
        aiBytes = setup.bytes("ai", packetBytes);
        cwndBytes = setup.bytes("initial_window", setup.bdpBytes());
    }

    @Override
    public Set<Signal> signals() {
        return Set.of(Signal.ACK, Signal.ECN_ECHO);
    }

    @Override
    public void onAck(Ack ack, long nowNs) {
        lastAckedSentNs = ack.sentNs();
        ackedBytes += ack.bytes();
        markedBytes += ack.markedBytes();
        if (ack.sentNs() >= roundStartNs) {
            alpha = (1 - g) * alpha + g * markedBytes / ackedBytes;
            ackedBytes = 0;
            markedBytes = 0;
            roundStartNs = nowNs;
        }
        if (ack.markedBytes() > 0) {
            cutOnceARoundTrip(1 - alpha / 2, nowNs);
        } else if (ack.inFlightBytes() + ack.bytes() >= cwndBytes / 2) {
            // A window that is not used proves nothing about the path, so it does not grow.
            cwndBytes += aiBytes * ack.bytes() / Math.max(cwndBytes, packetBytes);
        }
    }

    @Override
    public void onLoss(boolean isTimeout, long nowNs) {
        cutOnceARoundTrip(0.5, nowNs);
        cwndBytes = isTimeout ? packetBytes : cwndBytes;
    }

    /** Packets that left before the last cut say nothing of its effect. */
    private void cutOnceARoundTrip(double kept, long nowNs) {
        if (lastAckedSentNs >= lastCutNs) {
            cwndBytes = Math.max(cwndBytes * kept, packetBytes);
            lastCutNs = nowNs;
        }
    }

    @Override
    public double windowBytes() {
        return cwndBytes;
    }

    @Override
    public Map<String, Number> variables(long nowNs) {
        return Map.of("alpha", alpha);
    }
}
