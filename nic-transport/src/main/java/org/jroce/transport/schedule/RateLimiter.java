package org.jroce.transport.schedule;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jroce.cc.Algorithm;
import org.jroce.cc.Pacer;
import org.jroce.cc.PathFigures;
import org.jroce.cc.api.Ack;
import org.jroce.cc.api.Controller;
import org.jroce.cc.api.Signal;
import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Probe;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Packet;
import org.jspecify.annotations.Nullable;

/**
 * Holds a QP's data to the rate and the window that its controller chooses, and to the application's own limit if it
 * has set one. ACKs and CNPs are not held.
 */
public final class RateLimiter {
    /** The application's limit is meant as an average, so even a long stall of the engine is made up for. */
    private static final long CEILING_SLACK_NS = 250 * Time.MILLISECOND_NS;

    private final Probe probe;
    private final Algorithm algorithm;
    private final Controller controller;
    private final long slowRttNs;
    private final Pacer pacer;
    private final Timer releaseTimer;
    private final List<PacketSource> sources = new ArrayList<>(2);
    private @Nullable Pacer ceiling;

    public RateLimiter(Algorithm algorithm, PathFigures path, long pacerSlackNs, Timers timers, Probe probe) {
        this.probe = probe;
        this.algorithm = algorithm;
        this.controller = algorithm.newController(path, probe);
        this.slowRttNs = 3 * path.baseRttNs();
        this.pacer = new Pacer(pacerSlackNs);
        this.releaseTimer = new Timer(timers, this::wakeSources);
    }

    public void wakeOnRelease(PacketSource source) {
        sources.add(source);
    }

    public void forget(PacketSource source) {
        sources.remove(source);
    }

    public void onCnp(long nowNs) {
        if (!algorithm.uses(Signal.CNP)) {
            probe.dropped(Counter.RP_CNP_IGNORED);
            return;
        }
        probe.count(Counter.RP_CNP_HANDLED);
        controller.onCnp(nowNs);
        pacer.setRate(rateBps(nowNs), nowNs);
    }

    public void onAck(Ack ack, long nowNs) {
        if (algorithm.uses(Signal.ACK)) {
            probe.count(Counter.RP_ACKS);
            probe.count(Counter.RP_ACKS_SLOW, ack.rttNs() > slowRttNs ? 1 : 0);
            if (algorithm.uses(Signal.TELEMETRY) && ack.hops().isEmpty()) {
                probe.count(Counter.RP_ACKS_WITHOUT_TELEMETRY);
            }
            controller.onAck(ack, nowNs);
            pacer.setRate(rateBps(nowNs), nowNs);
        }
    }

    public void onLoss(boolean isTimeout, long nowNs) {
        if (algorithm.uses(Signal.ACK)) {
            controller.onLoss(isTimeout, nowNs);
        }
    }

    /** Counts payload only. An infinite rate lifts the limit. */
    public void setCeiling(double payloadBps, long nowNs) {
        ceiling = new Pacer(CEILING_SLACK_NS);
        ceiling.setRate(payloadBps, nowNs);
        wakeSources();
    }

    /** If not, the sources are woken when time may have changed that. The caller wakes them when the flight shrinks. */
    public boolean allowsSending(long inFlightBytes, long nowNs) {
        if (ceiling != null && ceiling.releaseNs() > nowNs) {
            releaseTimer.arm(ceiling.releaseNs());
            return false;
        }
        pacer.setRate(rateBps(nowNs), nowNs);
        boolean isWindowFull = inFlightBytes > 0 && inFlightBytes >= controller.windowBytes();
        long releaseNs = isWindowFull ? Time.NEVER : pacer.releaseNs();
        if (releaseNs <= nowNs) {
            return true;
        }
        // At a low rate the wait is long, and an increase during it brings the release forward.
        long wakeNs = Math.min(releaseNs, controller.deadlineNs());
        if (wakeNs != Time.NEVER) {
            releaseTimer.arm(wakeNs);
        }
        return false;
    }

    public void onSent(Packet packet, long nowNs) {
        if (ceiling != null) {
            ceiling.onSent(packet.payloadLength(), nowNs);
        }
        int lineBytes = packet.frame().lineBytes();
        pacer.onSent(lineBytes, nowNs);
        controller.onSent(lineBytes, nowNs);
    }

    /** Infinite while the controller sets no limit. */
    public double rateBps(long nowNs) {
        controller.onTime(nowNs);
        return controller.rateBps();
    }

    /** The controller's estimate of congestion, or NaN if it has none. */
    public double alpha(long nowNs) {
        controller.onTime(nowNs);
        return controller.variables(nowNs).getOrDefault("alpha", Double.NaN).doubleValue();
    }

    /** Whether the controller set a rate or a window when it was last asked. */
    public boolean isLimiting() {
        return Double.isFinite(controller.rateBps()) || Double.isFinite(controller.windowBytes());
    }

    public Algorithm algorithm() {
        return algorithm;
    }

    public Controller controller() {
        return controller;
    }

    public void stop() {
        releaseTimer.cancel();
    }

    /** A release lets one packet go, so requests and READ responses take turns at being woken first. */
    public void wakeSources() {
        Collections.rotate(sources, 1);
        for (int i = 0; i < sources.size(); i++) {
            sources.get(i).wake();
        }
    }
}
