package org.jroce.core.link;

import java.util.function.Function;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Packet;

/** Drops or marks outgoing packets, as a troubled network would. */
public final class FaultLink extends ForwardingLink {
    /** What becomes of one packet. */
    public enum Fate {
        DELIVER,
        DROP,
        MARK_CE
    }

    private final Function<Packet, Fate> rule;
    private final Packet packet = new Packet();

    public FaultLink(Link inner, Function<Packet, Fate> rule) {
        super(inner);
        this.rule = rule;
    }

    @Override
    public void commit(Frame frame) {
        Fate fate = packet.parse(frame) == Packet.Shape.ROCE ? rule.apply(packet) : Fate.DELIVER;
        if (fate == Fate.MARK_CE) {
            packet.markCongestion();
        }
        if (fate != Fate.DROP) {
            super.commit(frame);
        }
    }
}
