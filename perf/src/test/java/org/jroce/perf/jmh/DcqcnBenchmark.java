package org.jroce.perf.jmh;

import org.jroce.cc.DcqcnSettings;
import org.jroce.cc.Pacer;
import org.jroce.cc.ReactionPoint;
import org.jroce.core.observe.Probe;
import org.openjdk.jmh.annotations.Benchmark;

/** A sender that congestion keeps limited. */
public class DcqcnBenchmark extends Defaults {
    static final int PACKETS_PER_CNP = 1024;

    final Probe probe = new Probe(() -> 0, null);
    final ReactionPoint flow = new ReactionPoint(DcqcnSettings.preset("paper"), 40e9, probe);
    private final Pacer pacer = new Pacer(0);
    long nowNs;
    private int packets;

    /** All that a packet costs: the timers, the byte counter and the pacer, and now and then a CNP. */
    @Benchmark
    public long step() {
        nowNs += 200;
        if (packets++ % PACKETS_PER_CNP == 0) {
            flow.onCnp(nowNs);
        }
        flow.onTime(nowNs);
        pacer.setRate(flow.rateBps(), nowNs);
        pacer.onSent(1100, nowNs);
        flow.onSent(1100, nowNs);
        return pacer.releaseNs();
    }
}
