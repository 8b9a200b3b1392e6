package org.jroce.inspect.analysis;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jroce.core.cm.CmMessage;
import org.jroce.core.cm.Mad;
import org.jroce.core.cm.Rej;
import org.jroce.core.cm.Rep;
import org.jroce.core.cm.Req;
import org.jroce.core.wire.Packet;
import org.jroce.inspect.capture.Captured;

/** The connection manager's messages. */
final class CmLog {
    private static final int MAX_KEPT = 1000;

    private final Connections connections;
    private final Cnps cnps;
    private final List<Analysis.CmEntry> entries = new ArrayList<>();
    private final List<Finding> findings = new ArrayList<>();
    private final Map<String, Long> firstFrames = new HashMap<>();
    private final Map<Integer, Waiting> unanswered = new LinkedHashMap<>();

    private record Waiting(Req request, long frame, long tunnelId) {}

    CmLog(Connections connections, Cnps cnps) {
        this.connections = connections;
        this.cnps = cnps;
    }

    void onPacket(Captured record, Packet packet) {
        Mad mad = packet.isWhole() ? Mad.parse(packet.copyOfPayload()) : null;
        CmMessage message = mad == null ? null : mad.message();
        if (entries.size() < MAX_KEPT) {
            String text = message != null
                    ? message.toString()
                    : packet.isWhole() ? "a MAD that is not RDMA CM's" : "a MAD that the capture cut off";
            entries.add(new Analysis.CmEntry(
                    record.number(),
                    packet.source().toString(),
                    packet.destination().toString(),
                    text));
            Long earlier = message == null
                    ? null
                    : firstFrames.putIfAbsent(
                            record.vantage() + " " + packet.source() + " " + message.senderId() + " " + text,
                            record.number());
            if (earlier != null) {
                findings.add(Finding.general(
                        "cm_repeat",
                        1,
                        record.number(),
                        "Frame " + record.number() + " repeats the CM message of frame " + earlier
                                + ", so that or its answer was lost or slow."));
            } else if (message instanceof Rej) {
                findings.add(Finding.general(
                        "cm_reject",
                        1,
                        record.number(),
                        packet.source() + " refuses a connection in frame " + record.number() + ". " + text + "."));
            }
        }
        if (message instanceof Req request && unanswered.size() < MAX_KEPT) {
            unanswered.putIfAbsent(request.senderId(), new Waiting(request, record.number(), record.tunnelId()));
        } else if (message instanceof Rep || message instanceof Rej) {
            Waiting waiting = unanswered.remove(message.receiverId());
            if (waiting != null && message instanceof Rep reply) {
                QpKey toCaller = new QpKey(
                        packet.source(),
                        packet.destination(),
                        waiting.request.qp().qpn(),
                        false);
                int calledQp = reply.qp().qpn();
                onConnected(toCaller, record.tunnelId(), new Connections.Peer(calledQp, waiting.tunnelId));
                onConnected(
                        toCaller.opposite(calledQp),
                        waiting.tunnelId,
                        new Connections.Peer(toCaller.qp(), record.tunnelId()));
            }
        }
    }

    private void onConnected(QpKey key, long tunnelId, Connections.Peer source) {
        cnps.onReconnecting(key, tunnelId);
        connections.onConnected(key, tunnelId, source);
    }

    List<Analysis.CmEntry> entries() {
        return entries;
    }

    Stream<Finding> findings() {
        return Stream.concat(
                findings.stream(),
                unanswered.values().stream()
                        .map(waiting -> Finding.general(
                                "cm_unanswered",
                                1,
                                waiting.frame,
                                "The REQ of frame " + waiting.frame + " has no answer in the capture.")));
    }
}
