package org.jroce.verbs.internal.stat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jroce.core.observe.Counter;
import org.jroce.transport.engine.Engine;
import org.jroce.transport.qp.Peer;

/**
 * A device at one moment.
 *
 * @param timeNs on the device's own clock
 */
public record Snapshot(long pid, String device, long timeNs, Map<String, Long> counters, List<QpStatus> queuePairs) {
    private static final String FORMAT = "jroce-stat 1";

    /** Those of a QP's counters that travel. All of them would stall an engine with thousands of QPs. */
    private static final List<Counter> QP_COUNTERS = List.of(
            Counter.TX_BYTES,
            Counter.RX_BYTES,
            Counter.RETRANSMITTED_PACKETS,
            Counter.RP_CNP_HANDLED,
            Counter.NP_CNP_SENT);

    /**
     * @param peer "-" if it has none
     * @param rateLimitBps infinite while congestion control sets no limit
     * @param alpha NaN without DCQCN
     */
    public record QpStatus(
            int qpn,
            String transport,
            String state,
            String peer,
            int peerQpn,
            double rateLimitBps,
            double alpha,
            Map<String, Long> counters) {}

    /** Must run on the engine's thread. */
    public static Snapshot of(Engine engine, String device) {
        long nowNs = engine.clockNs();
        List<QpStatus> qps = new ArrayList<>();
        engine.forEachQueuePair(qp -> {
            Peer peer = qp.peer();
            Map<String, Long> counters = new LinkedHashMap<>();
            QP_COUNTERS.forEach(counter ->
                    counters.put(counter.label(), qp.probe().counters().get(counter)));
            qps.add(new QpStatus(
                    qp.qpn(),
                    qp.service().name(),
                    qp.state().name(),
                    peer == null ? "-" : peer.connection().route().remoteGid().toString(),
                    peer == null ? 0 : peer.connection().remoteQpn(),
                    qp.rateLimitBps(nowNs),
                    qp.alpha(nowNs),
                    counters));
        });
        qps.sort(Comparator.comparing(QpStatus::qpn));
        return new Snapshot(
                ProcessHandle.current().pid(), device, nowNs, engine.counters().snapshot(), qps);
    }

    /** Empty if the text is cut short, or from a release that writes another format. */
    public static Optional<Snapshot> parse(String text) {
        List<String> lines = text.lines().toList();
        if (lines.size() < 3 || !lines.get(0).equals(FORMAT) || !text.endsWith("\nend\n")) {
            return Optional.empty();
        }
        List<QpStatus> qps = new ArrayList<>();
        for (String line : lines.subList(2, lines.size() - 1)) {
            List<String> words = List.of(line.split(" ", -1));
            qps.add(new QpStatus(
                    Integer.parseInt(words.get(0)),
                    words.get(1),
                    words.get(2),
                    words.get(3),
                    Integer.parseInt(words.get(4)),
                    Double.parseDouble(words.get(5)),
                    Double.parseDouble(words.get(6)),
                    countersIn(words.subList(7, words.size()))));
        }
        List<String> words = List.of(lines.get(1).split(" ", -1));
        return Optional.of(new Snapshot(
                Long.parseLong(words.get(0)),
                words.get(1),
                Long.parseLong(words.get(2)),
                countersIn(words.subList(3, words.size())),
                qps));
    }

    /** A line for the device and one for each QP. No field holds a space, not even an interface's name. */
    String toText() {
        StringJoiner text = new StringJoiner("\n", FORMAT + "\n", "\nend\n");
        text.add(line(counters, pid, device, timeNs));
        for (QpStatus qp : queuePairs) {
            text.add(line(qp.counters, qp.qpn, qp.transport, qp.state, qp.peer, qp.peerQpn, qp.rateLimitBps, qp.alpha));
        }
        return text.toString();
    }

    private static String line(Map<String, Long> counters, Object... fields) {
        return Stream.concat(Stream.of(fields), counters.entrySet().stream())
                .map(Object::toString)
                .collect(Collectors.joining(" "));
    }

    private static Map<String, Long> countersIn(List<String> words) {
        Map<String, Long> counters = new LinkedHashMap<>();
        for (String word : words) {
            int equals = word.indexOf('=');
            counters.put(word.substring(0, equals), Long.parseLong(word.substring(equals + 1)));
        }
        return counters;
    }
}
