package org.jroce.stat;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.StringJoiner;
import org.jroce.core.units.Units;
import org.jroce.verbs.internal.stat.Snapshot;
import org.jspecify.annotations.Nullable;

/** Turns snapshots into text or JSON. */
final class StatView {
    private static final int MAX_QPS_SHOWN = 32;

    private StatView() {}

    /** One object, on one line. */
    static String asJson(List<Snapshot> snapshots) {
        ObjectNode root = JsonNodeFactory.instance.objectNode();
        ArrayNode nics = root.putArray("nics");
        for (Snapshot snapshot : snapshots) {
            ArrayNode qps = nics.addObject()
                    .put("pid", snapshot.pid())
                    .put("device", snapshot.device())
                    .put("uptime_s", snapshot.timeNs() / 1e9)
                    .putPOJO("counters", snapshot.counters())
                    .putArray("qps");
            for (Snapshot.QpStatus qp : snapshot.queuePairs()) {
                boolean hasPeer = qp.peerQpn() != 0;
                qps.addObject()
                        .put("qpn", qp.qpn())
                        .put("transport", qp.transport())
                        .put("state", qp.state())
                        .put("peer", hasPeer ? qp.peer() : null)
                        .put("peer_qpn", hasPeer ? Integer.valueOf(qp.peerQpn()) : null)
                        .put("rate_limit_bps", finite(qp.rateLimitBps()))
                        .put("alpha", finite(qp.alpha()))
                        .putPOJO("counters", qp.counters());
            }
        }
        return root.toString();
    }

    /** Rates are taken since the snapshot before, if there is one of the same device. */
    static String asText(List<Snapshot> snapshots, List<Snapshot> earlier) {
        StringJoiner text = new StringJoiner("\n");
        for (Snapshot now : snapshots) {
            Optional<Snapshot> before = earlier.stream()
                    .filter(other -> other.pid() == now.pid() && other.device().equals(now.device()))
                    .filter(other -> other.timeNs() < now.timeNs())
                    .findFirst();
            text.add(String.format(
                            Locale.ROOT, "%s, process %d, up %.1f s%n", now.device(), now.pid(), now.timeNs() / 1e9)
                    + countersOf(now, before)
                    + qpsOf(now, before));
        }
        return text.toString();
    }

    private static String countersOf(Snapshot now, Optional<Snapshot> before) {
        StringBuilder text = new StringBuilder();
        now.counters().forEach((name, value) -> {
            String rate = before.map(then -> String.format(
                            Locale.ROOT,
                            " %12.0f/s",
                            perSecond(value - then.counters().getOrDefault(name, 0L), now, then)))
                    .orElse("");
            text.append(value == 0 ? "" : String.format(Locale.ROOT, "  %-30s %14d%s%n", name, value, rate));
        });
        return text.toString();
    }

    private static String qpsOf(Snapshot now, Optional<Snapshot> before) {
        String row = "  %-8s %-4s %-5s %-24s %12s %12s %7s %9s %8s%n";
        StringBuilder text = new StringBuilder(String.format(
                row, "QP", "type", "state", "peer", "sending", "DCQCN rate", "alpha", "resends", "CNPs in"));
        for (Snapshot.QpStatus qp :
                now.queuePairs().stream().limit(MAX_QPS_SHOWN).toList()) {
            text.append(String.format(
                    row,
                    String.format("0x%06x", qp.qpn()),
                    qp.transport(),
                    qp.state(),
                    qp.peerQpn() == 0 ? "-" : String.format("%s 0x%06x", qp.peer(), qp.peerQpn()),
                    before.map(then -> sendingRate(qp, now, then)).orElse("-"),
                    Double.isFinite(qp.rateLimitBps()) ? Units.formatRate(qp.rateLimitBps()) : "no limit",
                    Double.isNaN(qp.alpha()) ? "-" : String.format(Locale.ROOT, "%.4f", qp.alpha()),
                    qp.counters().get("retransmitted_packets"),
                    qp.counters().get("rp_cnp_handled")));
        }
        int more = now.queuePairs().size() - MAX_QPS_SHOWN;
        return now.queuePairs().isEmpty()
                ? "  no QPs\n"
                : text + (more > 0 ? "  and " + more + " more; --json has all\n" : "");
    }

    private static String sendingRate(Snapshot.QpStatus qp, Snapshot now, Snapshot then) {
        long bytesBefore = then.queuePairs().stream()
                .filter(other -> other.qpn() == qp.qpn())
                .mapToLong(other -> other.counters().getOrDefault("tx_bytes", 0L))
                .sum();
        return Units.formatRate(8 * perSecond(qp.counters().getOrDefault("tx_bytes", 0L) - bytesBefore, now, then));
    }

    private static double perSecond(long amount, Snapshot now, Snapshot then) {
        return amount * 1e9 / (now.timeNs() - then.timeNs());
    }

    private static @Nullable Double finite(double value) {
        return Double.isFinite(value) ? value : null;
    }
}
