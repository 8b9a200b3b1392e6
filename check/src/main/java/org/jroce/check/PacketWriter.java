package org.jroce.check;

import static java.nio.ByteOrder.BIG_ENDIAN;

import java.util.HexFormat;
import java.util.List;
import org.jroce.core.address.Gid;
import org.jroce.core.wire.AtomicEth;
import org.jroce.core.wire.Bth;
import org.jroce.core.wire.Envelope;
import org.jroce.core.wire.Extension;
import org.jroce.core.wire.Feth;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Psn;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.TrafficClass;
import org.jroce.core.wire.Udp;
import org.jroce.perf.control.KeyRecord;
import org.jroce.report.PacketLine;

/** Builds the frame that a line of a check file describes. */
final class PacketWriter {
    static final String DATA = "data";
    static final List<String> FLAGS = List.of("AckReq", "CE", "bad-icrc", "bad-rkey", "udp-checksum");
    static final List<String> FIELDS = List.of(
            PacketLine.BYTES,
            "length",
            "offset",
            "pkey",
            "add",
            "swap",
            "compare",
            "msn",
            "wait",
            "was",
            "imm",
            "opcode",
            "pad",
            "qpn",
            DATA);

    /** The bits to flip for a bad R_Key. The lowest byte is left alone, because some devices let a program set it. */
    private static final int WRONG_KEY_BITS = 0x005A_5A00;

    private final KeyRecord own;
    private final KeyRecord peer;
    private final Envelope envelope;
    private final Packet packet = new Packet();
    private final Icrc icrc = new Icrc();
    private int ipId;

    PacketWriter(KeyRecord own, KeyRecord peer, Route route, int dscp) {
        this.own = own;
        this.peer = peer;
        int sourcePort = route.udpSourcePort(
                own.endpoint().queuePairNumber(), peer.endpoint().queuePairNumber());
        this.envelope = new Envelope(route, TrafficClass.of(dscp, TrafficClass.ECT_0), sourcePort);
    }

    static byte[] dataOf(PacketLine line) {
        return HexFormat.of().parseHex(line.words().getOrDefault(DATA, "").replaceFirst("^0x", ""));
    }

    /** The line's data, repeated or cut to its size if it has one. Without data, the bytes are zeros. */
    static byte[] payloadOf(PacketLine line) {
        byte[] data = dataOf(line);
        byte[] payload = new byte[(int) line.number(PacketLine.BYTES, data.length)];
        for (int at = 0; at < payload.length && data.length > 0; at++) {
            payload[at] = data[at % data.length];
        }
        return payload;
    }

    Frame write(PacketLine line) {
        Opcode opcode = line.opcode();
        byte[] payload = payloadOf(line);
        int bytes = payload.length;
        int firstPsn = (opcode.operation().isResponse() ? peer : own).endpoint().firstPsn();
        Frame frame = Frame.of(new byte[Frame.MAX_OVERHEAD_BYTES + AtomicEth.LENGTH + bytes]);
        packet.layOut(
                frame,
                envelope,
                opcode,
                (int) line.number("qpn", peer.endpoint().queuePairNumber()) & Bth.MAX_QPN,
                opcode == Opcode.CNP ? 0 : Psn.of(firstPsn + line.psn()),
                bytes);
        packet.bth().ackRequest(line.has("AckReq")).pkey((int) line.number("pkey", Bth.DEFAULT_PKEY));
        long address = peer.address() + line.number("offset", 0);
        int key = peer.remoteKey() ^ (line.has("bad-rkey") ? WRONG_KEY_BITS : 0);
        if (opcode.has(Extension.RETH)) {
            packet.reth().write(address, key, line.number("length", bytes));
        }
        if (opcode.has(Extension.ATOMIC_ETH)) {
            packet.atomicEth()
                    .write(address, key, line.number("add", line.number("swap", 0)), line.number("compare", 0));
        }
        if (opcode.has(Extension.FETH)) {
            packet.feth().write(Feth.GLOBAL_VISIBILITY);
        }
        if (opcode.has(Extension.IETH)) {
            packet.keyToInvalidate(key);
        }
        if (opcode.has(Extension.AETH)) {
            packet.aeth().write(line.syndrome() | (int) (line.number("wait", 0) & 0x1F), (int) line.number("msn", 0));
        }
        if (opcode.has(Extension.ATOMIC_ACK_ETH)) {
            packet.originalValue(line.number("was", 0));
        }
        if (opcode.has(Extension.IMMEDIATE)) {
            packet.immediate((int) line.number("imm", 0));
        }
        frame.bytes().putBytes(packet.payloadOffset(), payload);
        packet.bth()
                .opcode((int) line.number("opcode", opcode.code()))
                .padCount((int) line.number("pad", packet.bth().padCount()) & 3);
        if (line.has("CE")) {
            packet.markCongestion();
        }
        packet.seal(++ipId, icrc);
        if (line.has("bad-icrc")) {
            int last = frame.storedLength() - 1;
            frame.bytes().putByte(last, (byte) ~frame.bytes().getByte(last));
        }
        if (line.has("udp-checksum")) {
            packet.udp().checksum(udpChecksum());
        }
        return frame;
    }

    /** The ones' complement sum of the addresses, the protocol, the length and the datagram. */
    private int udpChecksum() {
        int length = packet.udp().datagramLength();
        int datagram = packet.frame().storedLength() - length;
        int addresses = datagram - 2 * (packet.isIpv4() ? Integer.BYTES : Gid.LENGTH);
        long sum = Udp.PROTOCOL + (long) length;
        for (int at = addresses; at < datagram + length; at += Short.BYTES) {
            sum += Short.toUnsignedInt(packet.frame().bytes().getShort(at, BIG_ENDIAN));
        }
        return (int) (0xFFFF - sum % 0xFFFF);
    }
}
