package org.jroce.transport.schedule;

import static java.util.Objects.requireNonNull;

import org.jroce.cc.Pacer;
import org.jroce.core.link.Link;
import org.jroce.core.observe.Probe;
import org.jroce.core.wire.Envelope;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Jeth;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jspecify.annotations.Nullable;

/** The link's edge. Packets are built in the link's memory, and here get their IP ID and ICRC and are handed over. */
public final class Transmitter {
    private final Link link;
    private final Pacer linePacer;
    private final Packet packet = new Packet();
    private final Icrc icrc = new Icrc();
    private @Nullable Frame room;
    private int nextIpId;
    private long nowNs;

    /** The line pacer holds all QPs together to the line rate. */
    public Transmitter(Link link, Pacer linePacer) {
        this.link = link;
        this.linePacer = linePacer;
    }

    /** When the line rate next lets a packet go. */
    public long releaseNs() {
        return linePacer.releaseNs();
    }

    int lastLineBytes() {
        return packet.frame().lineBytes();
    }

    /** Makes room for one packet, if the link has any. */
    boolean claim(boolean isLoopback, long nowNs) {
        this.nowNs = nowNs;
        room = isLoopback ? link.claimLoopback() : link.claim();
        return room != null;
    }

    /** Starts the packet. Nothing leaves unless {@link #send} follows. */
    public Packet begin(Envelope envelope, Opcode opcode, int destinationQp, int psn, int payloadLength) {
        return packet.layOut(requireNonNull(room), envelope, opcode, destinationQp, psn, payloadLength);
    }

    /** The packet that was begun. */
    public Packet packet() {
        return packet;
    }

    /** Starts the packet as a copy of an earlier one, under today's envelope. */
    public void beginAgain(Envelope envelope, Packet earlier) {
        begin(envelope, earlier.opcode(), earlier.bth().destinationQp(), earlier.psn(), earlier.payloadLength());
        int start = packet.bthOffset();
        int length = earlier.frame().storedLength() - start;
        packet.frame().bytes().putBytes(start, earlier.frame().bytes(), start, length);
    }

    /** Gives the packet that was begun a JETH. */
    public Jeth extend(int hopRecords) {
        return packet.extend(hopRecords, link.carriesPayload());
    }

    /** Returns the packet, of which only the lengths may still be read. */
    public Packet send(Probe probe) {
        if (link.carriesPayload()) {
            packet.seal(nextIpId++, icrc);
        } else {
            packet.number(nextIpId++);
        }
        probe.sent(packet);
        linePacer.onSent(packet.frame().lineBytes(), nowNs);
        link.commit(packet.frame());
        return packet;
    }
}
