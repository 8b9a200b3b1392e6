package org.jroce.inspect.report;

import org.jroce.core.wire.ExtensionOffer;
import org.jroce.core.wire.HopRecord;
import org.jroce.core.wire.Jeth;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.SackEth;
import org.jroce.inspect.analysis.Analyser;
import org.jroce.inspect.capture.CaptureRecord;
import org.jroce.report.SackRange;
import org.jspecify.annotations.Nullable;

/** The keys that jroce's extension adds to a packet in the JSON. A standard packet gets none. */
final class ExtensionJson {
    private ExtensionJson() {}

    /** Fields that the snap length cut off are left out. */
    static void append(StringBuilder line, CaptureRecord record, Packet packet, Analyser.@Nullable Placement place) {
        if (place == null ? ExtensionOffer.isOffer(packet) : place.isOffer()) {
            int flags = ExtensionOffer.flagsOf(packet);
            line.append(",\"offer\":{\"answer\":").append((flags & ExtensionOffer.ANSWER) != 0);
            key(line, "feedback").append((flags & ExtensionOffer.FEEDBACK) != 0);
            key(line, "selective_repeat")
                    .append((flags & ExtensionOffer.SELECTIVE) != 0)
                    .append('}');
        }
        if (!packet.isExtended()) {
            return;
        }
        Jeth jeth = packet.jeth();
        line.append(",\"jeth\":{\"opcode\":").append(jeth.opcode().code());
        key(line, "sequence").append(Integer.toUnsignedLong(jeth.sequence()));
        key(line, "attempt").append(jeth.attempt());
        key(line, "selective_repeat").append(jeth.has(Jeth.SELECTIVE));
        key(line, "trimmed").append(jeth.has(Jeth.TRIMMED));
        key(line, "marked").append(jeth.has(Jeth.MARKED));
        key(line, "no_cnp").append(jeth.has(Jeth.NO_CNP));
        key(line, "hop_records").append(jeth.hopRecords());
        key(line, "hops_passed").append(jeth.hopsPassed());
        if (!record.endsInHeaders()) {
            appendHops(line, jeth);
        }
        line.append('}');
        if (packet.opcode() == Opcode.FEEDBACK && !record.endsInHeaders()) {
            appendSack(line, packet);
        }
    }

    private static void appendHops(StringBuilder line, Jeth jeth) {
        key(line, "hops").append('[');
        for (int index = 0; index < jeth.filledHops(); index++) {
            HopRecord hop = jeth.hop(index);
            line.append(index == 0 ? "" : ",").append("{\"time_ns\":").append(Integer.toUnsignedLong(hop.timeNs()));
            key(line, "sent_bytes").append(Integer.toUnsignedLong(hop.sentBytes()));
            key(line, "queue_bytes").append(hop.queueBytes());
            key(line, "rate_gbps").append(hop.rateBps() / 1e9).append('}');
        }
        line.append(']');
    }

    private static void appendSack(StringBuilder line, Packet feedback) {
        SackEth sack = feedback.sackEth();
        line.append(",\"sack\":{\"expected_sequence\":").append(Integer.toUnsignedLong(sack.expectedSequence()));
        key(line, "arrived_packets").append(sack.arrivedPackets());
        key(line, "marked_packets").append(sack.markedPackets());
        key(line, "ranges").append('[');
        String separator = "";
        for (SackRange range : SackRange.of(feedback)) {
            line.append(separator)
                    .append('[')
                    .append(range.first())
                    .append(',')
                    .append(range.last())
                    .append(']');
            separator = ",";
        }
        line.append("]}");
    }

    private static StringBuilder key(StringBuilder line, String name) {
        return line.append(",\"").append(name).append("\":");
    }
}
