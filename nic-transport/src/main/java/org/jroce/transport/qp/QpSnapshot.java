package org.jroce.transport.qp;

import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jroce.cc.Algorithm;
import org.jroce.cc.api.Controller;
import org.jroce.core.units.Time;
import org.jroce.core.units.Units;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Psn;
import org.jroce.core.wire.Service;
import org.jroce.transport.schedule.RateLimiter;
import org.jspecify.annotations.Nullable;

/**
 * All that a QP knows at one moment, for the lessons and for a debugger. A part is null while the QP's state or service
 * has no such part.
 */
public record QpSnapshot(
        Service service,
        int qpn,
        QpState state,
        int sendsQueued,
        int receivesQueued,
        @Nullable Rate rate,
        @Nullable Sending sending,
        @Nullable Receiving receiving) {
    /** The rate and the window are infinite while they set no limit. */
    public record Rate(
            boolean isPausedByPfc,
            boolean isControlled,
            double rateBps,
            double windowBytes,
            Map<String, Number> variables) {
        static Rate of(RateLimiter limiter, boolean isPausedByPfc, long nowNs) {
            Controller controller = limiter.controller();
            return new Rate(
                    isPausedByPfc,
                    !limiter.algorithm().equals(Algorithm.NONE),
                    controller.rateBps(),
                    controller.windowBytes(),
                    limiter.isLimiting() ? controller.variables(nowNs) : Map.of());
        }
    }

    /** @param retries only on RC */
    public record Sending(int nextPsn, @Nullable Retries retries) {}

    /** A deadline is {@link Time#NEVER} while its timer is off. */
    public record Retries(int unackedPsn, long ackDeadlineNs, long rnrDeadlineNs, int retriesLeft) {}

    /**
     * @param openMessage null between messages
     * @param acks only on RC
     */
    public record Receiving(
            int expectedPsn,
            @Nullable Operation openMessage,
            long bytesPlaced,
            @Nullable Acks acks) {}

    /** What the responder's next ACK or NAK depends on. */
    public record Acks(int msn, boolean nakSent) {}

    /** Each value under the name that a student sees, in the order in which they are shown. */
    public Map<String, Object> byName() {
        Map<String, Object> values = new LinkedHashMap<>();
        values.put("state", state);
        values.put("sends queued", sendsQueued);
        values.put("receives queued", receivesQueued);
        if (rate != null) {
            add(rate, values);
        }
        if (sending != null) {
            add(sending, values);
        }
        if (receiving != null) {
            add(receiving, values);
        }
        return values;
    }

    private static void add(Rate rate, Map<String, Object> values) {
        values.put("paused by PFC", rate.isPausedByPfc);
        String unlimited = rate.isControlled ? "not limited" : "no congestion control";
        values.put("rate", Double.isFinite(rate.rateBps) ? Units.formatRate(rate.rateBps) : unlimited);
        if (Double.isFinite(rate.windowBytes)) {
            values.put("window", Units.formatBytes(rate.windowBytes));
        }
        rate.variables.forEach((name, value) -> {
            if (name.endsWith("_bps") && Double.isFinite(value.doubleValue())) {
                values.put(name.replace("_bps", "").replace('_', ' '), Units.formatRate(value.doubleValue()));
            } else {
                values.put(
                        name,
                        value instanceof Double ? String.format(Locale.ROOT, "%.4f", value.doubleValue()) : value);
            }
        });
    }

    private static void add(Sending sending, Map<String, Object> values) {
        Retries retries = sending.retries;
        if (retries == null) {
            values.put("next PSN", sending.nextPsn);
            return;
        }
        values.put("unacknowledged PSN", retries.unackedPsn);
        values.put("next PSN", sending.nextPsn);
        values.put("packets in window", Psn.distance(retries.unackedPsn, sending.nextPsn));
        values.put("ACK timer", describeTimer(retries.ackDeadlineNs));
        values.put("RNR timer", describeTimer(retries.rnrDeadlineNs));
        values.put("retries left", retries.retriesLeft);
    }

    private static void add(Receiving receiving, Map<String, Object> values) {
        values.put("expected PSN", receiving.expectedPsn);
        if (receiving.acks != null) {
            values.put("MSN", receiving.acks.msn);
            values.put("NAK sent", receiving.acks.nakSent);
        }
        Operation open = receiving.openMessage;
        values.put("open message", open == null ? "none" : open + " at byte " + receiving.bytesPlaced);
    }

    private static String describeTimer(long deadlineNs) {
        return deadlineNs == Time.NEVER ? "off" : "due at " + Units.formatTime(deadlineNs);
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder(String.format("%s QP 0x%06x", service, qpn));
        byName().forEach((name, value) -> text.append("; " + name + ": " + value));
        return text.toString();
    }
}
