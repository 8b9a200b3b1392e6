package org.jroce.cli;

import java.util.function.Consumer;
import org.jroce.core.link.ForwardingLink;
import org.jroce.core.link.Link;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Packet;

/** Shows each outgoing packet to a test, on the NIC's thread, before the packet is sent. */
final class TapLink extends ForwardingLink {
    private final Consumer<Packet> tap;
    private final Packet packet = new Packet();

    TapLink(Link inner, Consumer<Packet> tap) {
        super(inner);
        this.tap = tap;
    }

    @Override
    public void commit(Frame frame) {
        if (packet.parse(frame) == Packet.Shape.ROCE) {
            tap.accept(packet);
        }
        super.commit(frame);
    }
}
