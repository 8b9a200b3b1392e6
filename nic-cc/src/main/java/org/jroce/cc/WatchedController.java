package org.jroce.cc;

import java.util.Map;
import java.util.TreeMap;
import org.jroce.cc.api.Ack;
import org.jroce.cc.api.Controller;
import org.jroce.core.observe.Probe;
import org.jroce.core.units.Time;

/**
 * Stands between the engine and a controller that knows only the public interface. It counts and traces each change of
 * the limits, and names the controller when that fails.
 */
final class WatchedController implements Controller {
    private final String name;
    private final Controller inner;
    private final Probe probe;
    private double rateBps = Double.POSITIVE_INFINITY;
    private double windowBytes = Double.POSITIVE_INFINITY;
    private long deadlineNs = Time.NEVER;

    WatchedController(String name, Controller inner, Probe probe) {
        this.name = name;
        this.inner = inner;
        this.probe = probe;
    }

    @Override
    public void onSent(int bytes, long nowNs) {
        try {
            inner.onSent(bytes, nowNs);
            takeLimits();
        } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError e) {
            throw failure(e);
        }
    }

    @Override
    public void onAck(Ack ack, long nowNs) {
        try {
            inner.onAck(ack, nowNs);
            takeLimits();
        } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError e) {
            throw failure(e);
        }
    }

    @Override
    public void onCnp(long nowNs) {
        try {
            inner.onCnp(nowNs);
            takeLimits();
        } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError e) {
            throw failure(e);
        }
    }

    @Override
    public void onLoss(boolean isTimeout, long nowNs) {
        try {
            inner.onLoss(isTimeout, nowNs);
            takeLimits();
        } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError e) {
            throw failure(e);
        }
    }

    @Override
    public void onTime(long nowNs) {
        try {
            inner.onTime(nowNs);
            takeLimits();
            // A deadline that has passed would wake the QP again and again, and virtual time would stand still.
            deadlineNs = inner.deadlineNs();
            deadlineNs = deadlineNs > nowNs ? deadlineNs : Time.NEVER;
        } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError e) {
            throw failure(e);
        }
    }

    private void takeLimits() {
        double newRateBps = Math.max(inner.rateBps(), Pacer.MIN_RATE_BPS);
        double newWindowBytes = Math.max(inner.windowBytes(), 0);
        if (Double.isNaN(newRateBps) || Double.isNaN(newWindowBytes)) {
            throw new ControllerFailure(name, "gave NaN as its " + (Double.isNaN(newRateBps) ? "rate" : "window"));
        }
        if (newRateBps != rateBps || newWindowBytes != windowBytes) {
            probe.limitsChanged(name, newRateBps < rateBps || newWindowBytes < windowBytes, newRateBps, newWindowBytes);
            rateBps = newRateBps;
            windowBytes = newWindowBytes;
        }
    }

    private ControllerFailure failure(Throwable cause) {
        return cause instanceof ControllerFailure known ? known : new ControllerFailure(name, cause);
    }

    @Override
    public long deadlineNs() {
        return deadlineNs;
    }

    @Override
    public double rateBps() {
        return rateBps;
    }

    @Override
    public double windowBytes() {
        return windowBytes;
    }

    @Override
    public Map<String, Number> variables(long nowNs) {
        try {
            return new TreeMap<>(inner.variables(nowNs));
        } catch (RuntimeException e) {
            throw failure(e);
        }
    }
}
