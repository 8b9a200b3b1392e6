package org.jroce.core.wire;

import java.util.StringJoiner;

/** A packet's transport headers in words. It moves none of the packet's flyweights. */
final class PacketText {
    private PacketText() {}

    static String of(Packet packet) {
        Opcode opcode = packet.opcode();
        StringJoiner text = new StringJoiner(", ").add(packet.bth().toString());
        if (packet.isExtended()) {
            text.add(new Jeth()
                    .at(packet.frame().bytes(), packet.bthOffset() + Bth.LENGTH)
                    .toString());
        }
        if (opcode.has(Extension.SACK_ETH)) {
            text.add(describe(packet, new SackEth(), Extension.SACK_ETH));
        }
        if (opcode.has(Extension.DETH)) {
            text.add(describe(packet, new Deth(), Extension.DETH));
        }
        if (opcode.has(Extension.XRCETH)) {
            text.add(String.format("XRCETH SRQ 0x%06x", packet.srqNumber()));
        }
        if (opcode.has(Extension.FETH)) {
            text.add(describe(packet, new Feth(), Extension.FETH));
        }
        if (opcode.has(Extension.ATOMIC_ETH)) {
            text.add(describe(packet, new AtomicEth(), Extension.ATOMIC_ETH));
        }
        if (opcode.has(Extension.RETH)) {
            text.add(describe(packet, new Reth(), Extension.RETH));
        }
        if (opcode.has(Extension.AETH)) {
            text.add(describe(packet, new Aeth(), Extension.AETH));
        }
        if (opcode.has(Extension.ATOMIC_ACK_ETH)) {
            text.add("original value " + packet.originalValue());
        }
        if (opcode.has(Extension.IMMEDIATE)) {
            text.add(String.format("immediate 0x%08x", packet.immediate()));
        }
        if (opcode.has(Extension.IETH)) {
            text.add(String.format("IETH R_Key 0x%08x", packet.keyToInvalidate()));
        }
        if (packet.payloadLength() > 0) {
            text.add(packet.payloadLength() + " bytes");
        }
        if (packet.isCongestionMarked()) {
            text.add("CE");
        }
        return text.toString();
    }

    private static String describe(Packet packet, Header header, Extension extension) {
        header.wrap(packet.frame().bytes(), packet.offsetOf(extension));
        return header.toString();
    }
}
