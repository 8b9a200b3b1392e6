package org.jroce.transport.qp;

import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jroce.cc.ReactionPoint;
import org.jroce.core.units.Time;
import org.jroce.core.units.Units;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Psn;
import org.jroce.core.wire.Service;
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
    /** @param limit null while DCQCN is off, or sets no limit */
    public record Rate(boolean isPausedByPfc, boolean usesDcqcn, ReactionPoint.@Nullable RpSnapshot limit) {}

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
        if (rate.limit == null) {
            values.put("rate", rate.usesDcqcn ? "not limited" : "no congestion control");
            return;
        }
        values.put("rate", Units.formatRate(rate.limit.currentBps()));
        values.put("target rate", Units.formatRate(rate.limit.targetBps()));
        values.put("alpha", String.format(Locale.ROOT, "%.4f", rate.limit.alpha()));
        values.put("nT", rate.limit.timerStage());
        values.put("nB", rate.limit.byteStage());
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
