package org.jroce.cc.algorithm;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jroce.cc.api.Ack;
import org.jroce.cc.api.Controller;
import org.jroce.cc.api.ControllerSetup;
import org.jroce.cc.api.Signal;
import org.jroce.cc.api.Telemetry;

/**
 * HPCC (Li et al., SIGCOMM 2019), algorithm 1. Telemetry gives the load U of the busiest link, and the window is scaled
 * to bring that load to eta. T is the base RTT, and B a link's rate.
 *
 * <pre>
 * each link:   u' = min(queue, previous queue) / (B * T) + txRate / B
 * each ACK:    U = (1 - tau / T) * U + tau / T * the highest u'      tau is the time since that link's last record
 *              W = Wc / (U / eta) + W_AI     if U &gt;= eta, or after maxStage additive steps
 *              W = Wc + W_AI                 otherwise
 *              the rate is W / T
 * each RTT:    Wc = W
 * </pre>
 */
public final class Hpcc implements Controller {
    private static final int MAX_HOPS = 16;

    /** The paper's W_AI shares the spare 1 - eta of the link among the flows that are expected on it. */
    private static final int EXPECTED_FLOWS = 50;

    private final double tNs;
    private final double eta;
    private final double maxStage;
    private final double wAiBytes;
    private final double wInitBytes;
    private final double wMinBytes;

    // The previous record of each link, which the paper calls L.
    private final long[] timeNs = new long[MAX_HOPS];
    private final long[] sentBytes = new long[MAX_HOPS];
    private final long[] queueBytes = new long[MAX_HOPS];
    private int hops;

    private double u = 1;
    private double wBytes;
    private double wcBytes;
    private int incStage;
    private long lastUpdateNs = Long.MIN_VALUE;

    public Hpcc(ControllerSetup setup) {
        tNs = (double) setup.baseRttNs();
        wInitBytes = setup.bdpBytes();
        eta = setup.fraction("eta", 0.95);
        if (eta == 0) {
            throw new IllegalArgumentException("eta must be above 0");
        }
        maxStage = setup.number("max_stage", 5);
        wAiBytes = setup.bytes("w_ai", wInitBytes * (1 - eta) / EXPECTED_FLOWS);
        wMinBytes = setup.rateBps("min_rate", setup.lineRateBps() / 1000) * tNs / 8e9;
        wBytes = wInitBytes;
        wcBytes = wInitBytes;
    }

    @Override
    public Set<Signal> signals() {
        return Set.of(Signal.ACK, Signal.TELEMETRY);
    }

    @Override
    public void onAck(Ack ack, long nowNs) {
        List<Telemetry> links = ack.hops();
        if (hops > 0 && links.size() == hops) {
            measureInflight(links);
            boolean updatesWc = ack.sentNs() >= lastUpdateNs;
            computeWindow(updatesWc);
            lastUpdateNs = updatesWc ? nowNs : lastUpdateNs;
        } else {
            lastUpdateNs = nowNs;
        }
        hops = links.size();
        for (int i = 0; i < hops; i++) {
            timeNs[i] = links.get(i).timeNs();
            sentBytes[i] = links.get(i).sentBytes();
            queueBytes[i] = links.get(i).queueBytes();
        }
    }

    private void measureInflight(List<Telemetry> links) {
        double highest = 0;
        double tauNs = 0;
        for (int i = 0; i < hops; i++) {
            Telemetry link = links.get(i);
            double bytesPerNs = link.rateBps() / 8e9;
            double elapsedNs = (double) (link.timeNs() - timeNs[i]);
            // A record from another path can show any rate, and a true one never exceeds the link's.
            double txShare = Math.min(1, (link.sentBytes() - sentBytes[i]) / elapsedNs / bytesPerNs);
            double load = Math.min(link.queueBytes(), queueBytes[i]) / (bytesPerNs * tNs) + txShare;
            if (elapsedNs > 0 && load > highest) {
                highest = load;
                tauNs = Math.min(elapsedNs, tNs);
            }
        }
        u = (1 - tauNs / tNs) * u + tauNs / tNs * highest;
    }

    private void computeWindow(boolean updatesWc) {
        boolean isMultiplicative = u >= eta || incStage >= maxStage;
        wBytes = (isMultiplicative ? wcBytes / (u / eta) : wcBytes) + wAiBytes;
        wBytes = Math.min(Math.max(wBytes, wMinBytes), wInitBytes);
        if (updatesWc) {
            incStage = isMultiplicative ? 0 : incStage + 1;
            wcBytes = wBytes;
        }
    }

    @Override
    public double windowBytes() {
        return wBytes;
    }

    @Override
    public double rateBps() {
        return 8e9 * wBytes / tNs;
    }

    @Override
    public Map<String, Number> variables(long nowNs) {
        return Map.of("U", u, "Wc", wcBytes, "incStage", incStage);
    }
}
