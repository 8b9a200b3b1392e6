package org.jroce.cc.algorithm;

import java.util.Map;
import java.util.Set;
import org.jroce.cc.api.Ack;
import org.jroce.cc.api.Controller;
import org.jroce.cc.api.ControllerSetup;
import org.jroce.cc.api.Signal;

/**
 * Swift (Kumar et al., SIGCOMM 2020), algorithm 1. The window, in packets, holds the delay at a target.
 *
 * <pre>
 * target = base_target + clamp(a / sqrt(cwnd) + b, 0, fs_range)      so a flow with a small window is allowed more
 * delay &lt; target:           cwnd += ai * acked / max(cwnd, 1)
 * otherwise, once an RTT:   cwnd *= max(1 - beta * (delay - target) / delay, 1 - max_mdf)
 * a loss, once an RTT:      cwnd *= 1 - max_mdf
 * cwnd &lt; 1:                 one packet each rtt / cwnd
 * </pre>
 *
 * <p>The delay is the whole round-trip time. The paper's second window, for the delay in the hosts, is left out, and
 * the base RTT stands in for its scaling by the number of hops.
 */
public final class Swift implements Controller {
    /** On a slow path the paper's least window would leave gaps in which the peer's READ runs out of retries. */
    private static final double LONGEST_GAP_NS = 10e6;

    private final int packetBytes;
    private final double baseTargetNs;
    private final double fsRangeNs;
    private final double fsANs;
    private final double fsBNs;
    private final double ai;
    private final double beta;
    private final double maxMdf;
    private final double minCwnd;
    private final double maxCwnd;

    private double cwnd;
    private long rttNs;
    private double lastDecreaseNs = Double.NEGATIVE_INFINITY;

    public Swift(ControllerSetup setup) {
        packetBytes = setup.packetBytes();
        rttNs = setup.baseRttNs();
        baseTargetNs = setup.timeNs("base_target", 1.5 * rttNs);
        fsRangeNs = setup.timeNs("fs_range", 4.0 * rttNs);
        double atMinCwnd = 1 / Math.sqrt(setup.number("fs_min_cwnd", 0.1));
        double atMaxCwnd = 1 / Math.sqrt(setup.number("fs_max_cwnd", 100));
        if (!(atMinCwnd > atMaxCwnd && Double.isFinite(atMinCwnd))) {
            throw new IllegalArgumentException("fs_min_cwnd must be above 0 and below fs_max_cwnd");
        }
        fsANs = fsRangeNs / (atMinCwnd - atMaxCwnd);
        fsBNs = -fsANs * atMaxCwnd;
        ai = setup.number("ai", 1);
        beta = setup.fraction("beta", 0.8);
        maxMdf = setup.fraction("max_mdf", 0.5);
        cwnd = setup.bdpBytes() / packetBytes;
        minCwnd = setup.number("min_cwnd", Math.min(Math.max(0.001, rttNs / LONGEST_GAP_NS), 1));
        maxCwnd = setup.number("max_cwnd", Math.max(2, 2 * cwnd));
        if (minCwnd <= 0 || maxCwnd <= 0) {
            throw new IllegalArgumentException("min_cwnd and max_cwnd must be above 0");
        }
    }

    @Override
    public Set<Signal> signals() {
        return Set.of(Signal.ACK);
    }

    @Override
    public void onAck(Ack ack, long nowNs) {
        rttNs = ack.rttNs();
        double targetNs = targetNs();
        if (rttNs < targetNs) {
            cwnd = Math.min(cwnd + ai * ack.bytes() / packetBytes / Math.max(cwnd, 1), maxCwnd);
        } else {
            decreaseOnceAnRtt(Math.max(1 - beta * (rttNs - targetNs) / rttNs, 1 - maxMdf), nowNs);
        }
    }

    @Override
    public void onLoss(boolean isTimeout, long nowNs) {
        decreaseOnceAnRtt(1 - maxMdf, nowNs);
    }

    private double targetNs() {
        return baseTargetNs + Math.min(Math.max(fsANs / Math.sqrt(cwnd) + fsBNs, 0), fsRangeNs);
    }

    private void decreaseOnceAnRtt(double kept, long nowNs) {
        if (nowNs - lastDecreaseNs >= rttNs) {
            cwnd = Math.max(cwnd * kept, minCwnd);
            lastDecreaseNs = (double) nowNs;
        }
    }

    @Override
    public double windowBytes() {
        return cwnd * packetBytes;
    }

    @Override
    public double rateBps() {
        return cwnd < 1 ? 8e9 * cwnd * packetBytes / rttNs : Double.POSITIVE_INFINITY;
    }

    @Override
    public Map<String, Number> variables(long nowNs) {
        return Map.of("cwnd", cwnd, "target_ns", targetNs());
    }
}
