package org.jroce.report;

import java.util.List;
import java.util.StringJoiner;
import org.jroce.core.wire.ExtensionOffer;
import org.jroce.core.wire.Jeth;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.SackEth;

/** The fields of jroce's extension in words. */
public final class ExtensionText {
    private ExtensionText() {}

    /** What follows {@link Packet#toString} in a list of packets. It is empty for a standard packet. */
    public static String after(Packet packet) {
        if (!packet.isExtended()) {
            return ExtensionOffer.isOffer(packet) ? ", " + ExtensionOffer.describe(ExtensionOffer.flagsOf(packet)) : "";
        }
        StringJoiner text = new StringJoiner(", ", ", ", "").setEmptyValue("");
        if (packet.opcode() == Opcode.FEEDBACK) {
            SackEth sack = packet.sackEth();
            text.add(sack.arrivedPackets() + " arrived").add(sack.markedPackets() + " marked");
            List<SackRange> ranges = SackRange.of(packet);
            if (!ranges.isEmpty()) {
                text.add("also has " + SackRange.briefly(ranges));
            }
        }
        Jeth jeth = packet.jeth();
        for (int hop = 0; hop < jeth.filledHops(); hop++) {
            text.add("hop " + (hop + 1) + " " + jeth.hop(hop));
        }
        return text.toString();
    }

    static String flags(Jeth jeth) {
        return "version 1"
                + (jeth.has(Jeth.SELECTIVE) ? ", selective repeat" : "")
                + (jeth.has(Jeth.TRIMMED) ? ", trimmed" : "")
                + (jeth.has(Jeth.MARKED) ? ", arrived marked CE" : "")
                + (jeth.has(Jeth.NO_CNP) ? ", wants no CNPs" : "");
    }
}
