package org.jroce.cc.algorithm;

import java.util.Map;
import java.util.Set;
import org.jroce.cc.api.Ack;
import org.jroce.cc.api.Controller;
import org.jroce.cc.api.ControllerSetup;
import org.jroce.cc.api.Signal;

/**
 * TIMELY (Mittal et al., SIGCOMM 2015), algorithm 1. The rate follows the gradient of the round-trip time.
 *
 * <pre>
 * rtt_diff = (1 - alpha) * rtt_diff + alpha * (rtt - previous rtt);   gradient = rtt_diff / minRTT
 * rtt &lt; Tlow:      rate += delta
 * rtt &gt; Thigh:     rate *= 1 - beta * (1 - Thigh / rtt)
 * gradient &lt;= 0:   rate += N * delta      N is 5 after five such steps in a row, and otherwise 1
 * gradient &gt; 0:    rate *= 1 - beta * gradient
 * </pre>
 *
 * <p>The paper takes a sample for each segment of 16 to 64 KB, and this takes one each round trip. The defaults keep
 * the paper's proportions: 50 us, 500 us and 10 Mb/s, for a minRTT of 20 us and a link of 10 Gb/s.
 */
public final class Timely implements Controller {
    private static final int HYPERACTIVE_STEPS = 5;

    private final double lineRateBps;
    private final double minRttNs;
    private final double alpha;
    private final double beta;
    private final double tLowNs;
    private final double tHighNs;
    private final double deltaBps;
    private final double minRateBps;

    private double rateBps;
    private double rttDiffNs;
    private long previousRttNs;
    private long lastUpdateNs = Long.MIN_VALUE;
    private int stepsUp;

    public Timely(ControllerSetup setup) {
        lineRateBps = setup.lineRateBps();
        minRttNs = (double) setup.baseRttNs();
        alpha = setup.fraction("alpha", 0.875);
        beta = setup.fraction("beta", 0.8);
        tLowNs = setup.timeNs("t_low", 2.5 * minRttNs);
        tHighNs = setup.timeNs("t_high", 25 * minRttNs);
        deltaBps = setup.rateBps("delta", lineRateBps / 1000);
        minRateBps = setup.rateBps("min_rate", lineRateBps / 1000);
        rateBps = lineRateBps;
    }

    @Override
    public Set<Signal> signals() {
        return Set.of(Signal.ACK);
    }

    @Override
    public void onAck(Ack ack, long nowNs) {
        if (ack.sentNs() < lastUpdateNs) {
            return;
        }
        long rttNs = ack.rttNs();
        rttDiffNs = (1 - alpha) * rttDiffNs + alpha * (previousRttNs == 0 ? 0 : rttNs - previousRttNs);
        previousRttNs = rttNs;
        lastUpdateNs = nowNs;
        double gradient = rttDiffNs / minRttNs;
        stepsUp = gradient <= 0 && rttNs <= tHighNs ? Math.min(stepsUp + 1, HYPERACTIVE_STEPS) : 0;
        if (rttNs < tLowNs) {
            rateBps += deltaBps;
        } else if (rttNs > tHighNs) {
            rateBps *= 1 - beta * (1 - tHighNs / rttNs);
        } else if (gradient <= 0) {
            rateBps += (stepsUp == HYPERACTIVE_STEPS ? HYPERACTIVE_STEPS : 1) * deltaBps;
        } else {
            rateBps *= 1 - beta * gradient;
        }
        rateBps = Math.min(Math.max(rateBps, minRateBps), lineRateBps);
    }

    @Override
    public double rateBps() {
        return rateBps;
    }

    @Override
    public Map<String, Number> variables(long nowNs) {
        return Map.of("gradient", rttDiffNs / minRttNs);
    }
}
