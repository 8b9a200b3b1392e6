package org.jroce.transport.qp;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jroce.cc.DcqcnSettings;
import org.jroce.cc.Pacer;
import org.jroce.cc.ReactionPoint;
import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Probe;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Packet;
import org.jroce.transport.schedule.PacketSource;
import org.jroce.transport.schedule.Timer;
import org.jspecify.annotations.Nullable;

/**
 * Holds a QP's data to the rate that its reaction point chooses, and to the application's own limit if it has set one.
 * ACKs and CNPs are not held.
 */
public final class RateLimiter {
    /** The application's limit is meant as an average, so even a long stall of the engine is made up for. */
    private static final long CEILING_SLACK_NS = 250 * Time.MILLISECOND_NS;

    private final Probe probe;
    private final @Nullable ReactionPoint reactionPoint;
    private final Pacer pacer;
    private final Timer releaseTimer;
    private final List<PacketSource> sources = new ArrayList<>(2);

    private @Nullable Pacer ceiling;

    RateLimiter(Nic nic, Probe probe) {
        NicSettings settings = nic.settings();
        DcqcnSettings dcqcn = settings.dcqcn();
        this.probe = probe;
        this.reactionPoint = dcqcn == null ? null : new ReactionPoint(dcqcn, settings.lineRateBps(), probe);
        this.pacer = new Pacer(settings.pacerSlackNs());
        this.releaseTimer = new Timer(nic.timers(), this::wakeSources);
    }

    public void wakeOnRelease(PacketSource source) {
        sources.add(source);
    }

    public void forget(PacketSource source) {
        sources.remove(source);
    }

    void onCnp(long nowNs) {
        if (reactionPoint == null) {
            probe.dropped(Counter.RP_CNP_IGNORED);
            return;
        }
        probe.count(Counter.RP_CNP_HANDLED);
        reactionPoint.onCnp(nowNs);
        pacer.setRate(reactionPoint.rateBps(nowNs), nowNs);
    }

    /** Counts payload only. An infinite rate lifts the limit. */
    public void setCeiling(double payloadBps, long nowNs) {
        ceiling = new Pacer(CEILING_SLACK_NS);
        ceiling.setRate(payloadBps, nowNs);
        wakeSources();
    }

    /** If not, the sources are woken when that may have changed. */
    public boolean allowsSending(long nowNs) {
        if (ceiling != null && ceiling.releaseNs() > nowNs) {
            releaseTimer.arm(ceiling.releaseNs());
            return false;
        }
        if (reactionPoint == null) {
            return true;
        }
        pacer.setRate(reactionPoint.rateBps(nowNs), nowNs);
        long releaseNs = pacer.releaseNs();
        if (releaseNs <= nowNs) {
            return true;
        }
        // At a low rate the wait is long, and an increase during it brings the release forward.
        releaseTimer.arm(Math.min(releaseNs, reactionPoint.nextIncreaseNs()));
        return false;
    }

    public void onSent(Packet packet, long nowNs) {
        if (ceiling != null) {
            ceiling.onSent(packet.payloadLength(), nowNs);
        }
        if (reactionPoint != null) {
            int lineBytes = packet.frame().lineBytes();
            pacer.onSent(lineBytes, nowNs);
            reactionPoint.onSent(lineBytes, nowNs);
        }
    }

    public double rateBps(long nowNs) {
        return reactionPoint == null ? Double.POSITIVE_INFINITY : reactionPoint.rateBps(nowNs);
    }

    /** NaN without congestion control. */
    public double alpha(long nowNs) {
        return reactionPoint == null ? Double.NaN : reactionPoint.alpha(nowNs);
    }

    void stop() {
        releaseTimer.cancel();
    }

    /** A release lets one packet go, so requests and READ responses take turns at being woken first. */
    private void wakeSources() {
        Collections.rotate(sources, 1);
        for (int i = 0; i < sources.size(); i++) {
            sources.get(i).wake();
        }
    }

    QpSnapshot.Rate snapshot(boolean isPausedByPfc) {
        return new QpSnapshot.Rate(
                isPausedByPfc, reactionPoint != null, reactionPoint == null ? null : reactionPoint.snapshot());
    }
}
