package org.jroce.inspect.analysis;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.wire.Envelope;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Psn;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Syndrome;
import org.jroce.core.wire.TrafficClass;
import org.jroce.inspect.Captures;

/** A capture of two hosts, written packet by packet. The packets are 10 us apart. */
final class Exchange {
    static final Route A_TO_B =
            Route.roceV2(new MacAddress(1), new MacAddress(2), Gid.ofIpv4(0xC612_0001), Gid.ofIpv4(0xC612_0002));
    static final Route B_TO_A = A_TO_B.reversed();

    final List<byte[]> frames = new ArrayList<>();

    Exchange add(Route route, Opcode opcode, int qp, int psn, Consumer<Packet> extensions) {
        Packet packet = new Packet()
                .layOut(
                        Frame.of(new byte[Frame.MAX_OVERHEAD_BYTES]),
                        new Envelope(route, TrafficClass.ECT_0, 50_000),
                        opcode,
                        qp,
                        Psn.of(psn),
                        0);
        extensions.accept(packet);
        packet.seal(0, new Icrc());
        frames.add(packet.frame().toBytes());
        return this;
    }

    /** A packet with a JETH that has two hop records. */
    Exchange numbered(Route route, Opcode opcode, int qp, int psn, int payloadBytes, Consumer<Packet> fields) {
        Packet packet = new Packet()
                .layOut(
                        Frame.of(new byte[Frame.ROOM_BYTES]),
                        new Envelope(route, TrafficClass.ECT_0, 50_000),
                        opcode,
                        qp,
                        Psn.of(psn),
                        payloadBytes);
        packet.extend(2, true);
        fields.accept(packet);
        packet.seal(0, new Icrc());
        frames.add(packet.frame().toBytes());
        return this;
    }

    /** SENDs from A, with these PSNs. */
    Exchange send(int qp, int firstPsn, int lastPsn) {
        for (int psn = firstPsn; psn <= lastPsn; psn++) {
            add(A_TO_B, Opcode.RC_SEND_ONLY, qp, psn, packet -> {});
        }
        return this;
    }

    Exchange ack(int qp, int psn) {
        return respond(qp, psn, Syndrome.ACK);
    }

    Exchange nak(int qp, int psn) {
        return respond(qp, psn, Syndrome.NAK_SEQUENCE_ERROR);
    }

    /** From B. */
    Exchange cnps(int qp, int count) {
        for (int i = 0; i < count; i++) {
            add(B_TO_A, Opcode.CNP, qp, 0, packet -> {});
        }
        return this;
    }

    private Exchange respond(int qp, int psn, int syndrome) {
        return add(
                B_TO_A, Opcode.RC_ACKNOWLEDGE, qp, psn, packet -> packet.aeth().write(syndrome, 0));
    }

    Analysis analyse() {
        return Captures.analyse(Captures.pcap(frames));
    }
}
