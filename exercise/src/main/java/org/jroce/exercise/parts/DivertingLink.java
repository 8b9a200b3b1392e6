package org.jroce.exercise.parts;

import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jroce.core.link.ForwardingLink;
import org.jroce.core.link.Link;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Packet;

/** Gives the packets that arrive to a student's half of a QP, in place of the engine's own half. */
final class DivertingLink extends ForwardingLink {
    private final Supplier<Consumer<Packet>> half;

    /** @param half is asked for each packet, since the QP is made after the link */
    DivertingLink(Link port, Supplier<Consumer<Packet>> half) {
        super(port);
        this.half = half;
    }

    @Override
    public int receive(Consumer<Frame> engine, int maxFrames) {
        return super.receive(
                frame -> {
                    Packet packet = new Packet();
                    packet.parse(frame);
                    half.get().accept(packet);
                },
                maxFrames);
    }
}
