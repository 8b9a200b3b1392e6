package org.jroce.transport.fuzz;

import org.jroce.core.wire.Bth;
import org.jroce.core.wire.ExtensionOffer;
import org.jroce.core.wire.HopRecord;
import org.jroce.core.wire.Icrc;
import org.jroce.core.wire.Jeth;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Syndrome;

/** A peer's frames of jroce's extension, with each field taken from the fuzzer's input. */
final class ExtensionFrames {
    private static final int FLAG_BITS = 0xF;

    private ExtensionFrames() {}

    static byte[] offer(Victim victim, FuzzedQp lane, int psn, int wishes) {
        Victim.Fields ack = new Victim.Fields(Opcode.RC_ACKNOWLEDGE, psn, 0, Area.OPEN, 0, 0, Syndrome.ACK);
        Packet packet = victim.layOut(lane, ack, false, false);
        ExtensionOffer.write(packet, wishes & FLAG_BITS);
        return sealed(packet);
    }

    /** Reads the SACK header, the bitmap's length in bytes, the bitmap, and then the JETH. */
    static byte[] feedback(Victim victim, FuzzedQp lane, Input input) {
        int expectedSequence = sequence(input);
        int arrivedPackets = input.u16();
        int markedPackets = input.u16();
        byte[] bitmap = input.take(input.u8());
        Victim.Fields fields = new Victim.Fields(Opcode.FEEDBACK, 0, bitmap.length, Area.OPEN, 0, 0, 0);
        Packet packet = victim.layOut(lane, fields, false, false);
        packet.sackEth().write(expectedSequence, arrivedPackets, markedPackets);
        packet.frame().bytes().putBytes(packet.payloadOffset(), bitmap);
        return numbered(packet, input);
    }

    /** Reads the sequence number, the attempt, the flags, the two counts of hops, and the hop records. */
    static byte[] numbered(Packet packet, Input input) {
        int sequence = sequence(input);
        int attempt = input.u8();
        int flags = input.u8() & FLAG_BITS;
        // One more than a JETH may have.
        int hopRecords = input.u8() % (Jeth.MAX_HOPS + 2);
        Jeth jeth = packet.extend(hopRecords, true);
        jeth.number(sequence, attempt, flags);
        jeth.hopsPassed(input.u8());
        byte[] records = input.take(hopRecords * HopRecord.LENGTH);
        packet.frame().bytes().putBytes(packet.bthOffset() + Bth.LENGTH + Jeth.FIXED_LENGTH, records);
        return sealed(packet);
    }

    /** Near 0, which is where the victim's are, or else near the point at which a difference changes its sign. */
    private static int sequence(Input input) {
        int value = input.s16();
        return Math.abs(value) < 1 << 14 ? value : Integer.MIN_VALUE + (byte) value;
    }

    private static byte[] sealed(Packet packet) {
        packet.seal(1, new Icrc());
        return packet.frame().toBytes();
    }
}
