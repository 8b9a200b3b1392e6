package org.jroce.inspect.analysis;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jroce.core.cm.CmMessage;
import org.jroce.core.cm.Mad;
import org.jroce.core.cm.Rej;
import org.jroce.core.cm.Rep;
import org.jroce.core.cm.Req;
import org.jroce.core.wire.Packet;
import org.jroce.inspect.capture.CaptureRecord;
import org.jspecify.annotations.Nullable;

/** The connection manager's messages. */
final class CmLog {
    private static final int MAX_KEPT = 1000;

    private final Connections connections;
    private final Cnps cnps;
    private final List<Analysis.CmEntry> entries = new ArrayList<>();
    private final List<Finding> findings = new ArrayList<>();
    private final Map<String, Long> firstFrames = new HashMap<>();
    private final Map<Integer, Waiting> unanswered = new LinkedHashMap<>();

    private record Waiting(Req request, long frame, long tunnelId) {
        Finding toFinding() {
            String text = "The REQ of frame " + frame + " has no answer in the capture.";
            return Finding.general("cm_unanswered", 1, frame, text);
        }
    }

    CmLog(Connections connections, Cnps cnps) {
        this.connections = connections;
        this.cnps = cnps;
    }

    void onPacket(CaptureRecord record, Packet packet) {
        Mad mad = packet.isWhole() ? Mad.parse(packet.copyOfPayload()) : null;
        CmMessage message = mad == null ? null : mad.message();
        if (entries.size() < MAX_KEPT) {
            log(record, packet, message);
        }
        if (message instanceof Req request && unanswered.size() < MAX_KEPT) {
            unanswered.putIfAbsent(request.senderId(), new Waiting(request, record.number(), record.tunnelId()));
        } else if (message instanceof Rep || message instanceof Rej) {
            Waiting waiting = unanswered.remove(message.receiverId());
            if (waiting != null && message instanceof Rep reply) {
                int callerQp = waiting.request.qp().qpn();
                QpKey toCaller = new QpKey(packet.source(), packet.destination(), callerQp, false);
                int calledQp = reply.qp().qpn();
                onConnected(toCaller, record.tunnelId(), new Connections.RemoteQp(calledQp, waiting.tunnelId));
                onConnected(
                        toCaller.opposite(calledQp),
                        waiting.tunnelId,
                        new Connections.RemoteQp(callerQp, record.tunnelId()));
            }
        }
    }

    private void log(CaptureRecord record, Packet packet, @Nullable CmMessage message) {
        long frame = record.number();
        String source = packet.source().toString();
        String text = Objects.toString(
                message, packet.isWhole() ? "a MAD that is not RDMA CM's" : "a MAD that the capture cut off");
        entries.add(new Analysis.CmEntry(frame, source, packet.destination().toString(), text));
        if (message == null) {
            return;
        }
        Long earlier = firstFrames.putIfAbsent(
                record.capturePoint() + " " + source + " " + message.senderId() + " " + text, frame);
        if (earlier != null) {
            String repeat = "Frame " + frame + " repeats the CM message of frame " + earlier
                    + ", so that or its answer was lost or slow.";
            findings.add(Finding.general("cm_repeat", 1, frame, repeat));
        } else if (message instanceof Rej) {
            String refusal = source + " refuses a connection in frame " + frame + ". " + text + ".";
            findings.add(Finding.general("cm_reject", 1, frame, refusal));
        }
    }

    private void onConnected(QpKey key, long tunnelId, Connections.RemoteQp source) {
        cnps.onReconnecting(key, tunnelId);
        connections.onConnected(key, tunnelId, source);
    }

    List<Analysis.CmEntry> entries() {
        return entries;
    }

    Stream<Finding> findings() {
        return Stream.concat(findings.stream(), unanswered.values().stream().map(Waiting::toFinding));
    }
}
