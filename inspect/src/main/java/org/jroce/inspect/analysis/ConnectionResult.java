package org.jroce.inspect.analysis;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.LongSummaryStatistics;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The figures of one connection. The components are keys of the JSON.
 *
 * @param tunnelId the VNI, GRE key or I-SID around its first packet
 * @param operations messages, each counted once
 * @param incidents by the kinds of their findings
 * @param reaction from a NAK until the resend
 * @param recovery from the first sign of a loss until the packet is acknowledged
 * @param extension null, and left out of the JSON, for a standard connection
 */
public record ConnectionResult(
        int number,
        String service,
        QpAddress requester,
        QpAddress responder,
        @Nullable Long tunnelId,
        long firstFrame,
        int firstPsn,
        long packets,
        Map<String, Long> operations,
        long payloadBytes,
        @Nullable Double goodputGbps,
        Map<String, Long> incidents,
        long resentPackets,
        long naks,
        @Nullable Times reaction,
        @Nullable Times recovery,
        long marks,
        long cnps,
        @Nullable Double cnpsPerSecond,
        @Nullable Times cnpInterval,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable ExtensionResult extension) {
    /** @param qp null if no packet for it is in the capture */
    public record QpAddress(String address, @Nullable Integer qp) {
        @Override
        public String toString() {
            return address + (qp == null ? "" : String.format(" QP 0x%06x", qp));
        }
    }

    /** Some spans of time. */
    public record Times(long count, double minUs, double meanUs, double maxUs) {
        static @Nullable Times of(LongSummaryStatistics ns) {
            return ns.getCount() == 0
                    ? null
                    : new Times(ns.getCount(), ns.getMin() / 1e3, ns.getAverage() / 1e3, ns.getMax() / 1e3);
        }
    }
}
