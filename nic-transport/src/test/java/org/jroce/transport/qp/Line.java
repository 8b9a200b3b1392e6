package org.jroce.transport.qp;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jroce.core.wire.Extension;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Psn;
import org.jroce.core.wire.Syndrome;

/**
 * One packet as a line of a trace: a name, a relative PSN, and then any of {@code 1024B}, {@code AckReq}, {@code CE}
 * and {@code name=value}.
 */
record Line(String name, int psn, int payloadBytes, Set<String> flags, Map<String, Long> fields) {
    private static final Map<String, Integer> SYNDROMES = Map.of(
            "ACK", Syndrome.ACK,
            "RNR", Syndrome.rnrNak(12),
            "NAK_SEQUENCE", Syndrome.NAK_SEQUENCE_ERROR,
            "NAK_INVALID", Syndrome.NAK_INVALID_REQUEST,
            "NAK_ACCESS", Syndrome.NAK_REMOTE_ACCESS_ERROR,
            "NAK_OPERATION", Syndrome.NAK_REMOTE_OPERATIONAL_ERROR);

    static Line parse(String text) {
        String[] words = text.split(" ");
        int payloadBytes = 0;
        Set<String> flags = new HashSet<>();
        Map<String, Long> fields = new HashMap<>();
        for (int i = 2; i < words.length; i++) {
            if (words[i].matches("\\d+B")) {
                payloadBytes = Integer.parseInt(words[i].replace("B", ""));
            } else if (words[i].contains("=")) {
                fields.put(words[i].split("=")[0], Long.decode(words[i].split("=")[1]));
            } else {
                flags.add(words[i]);
            }
        }
        return new Line(words[0], words.length > 1 ? Integer.parseInt(words[1]) : 0, payloadBytes, flags, fields);
    }

    static String describe(Packet packet, int firstPsn) {
        Opcode opcode = packet.opcode();
        if (opcode == Opcode.CNP) {
            return "CNP";
        }
        String name = opcode.name().replace("RC_", "");
        if (opcode == Opcode.RC_ACKNOWLEDGE) {
            int syndrome = packet.aeth().syndrome();
            name = SYNDROMES.keySet().stream()
                    .filter(key -> SYNDROMES.get(key) == syndrome)
                    .findAny()
                    .orElseThrow();
        }
        return name + " " + Psn.distance(firstPsn, packet.psn())
                + (packet.payloadLength() > 0 ? " " + packet.payloadLength() + "B" : "")
                + (opcode.has(Extension.RETH) ? " length=" + packet.reth().dmaLength() : "")
                + (opcode.has(Extension.RETH) && packet.reth().virtualAddress() != 0
                        ? " offset=" + packet.reth().virtualAddress()
                        : "")
                + (opcode.has(Extension.ATOMIC_ETH)
                        ? " value=" + packet.atomicEth().swapOrAdd() + " compare="
                                + packet.atomicEth().compare()
                        : "")
                + (opcode.has(Extension.ATOMIC_ACK_ETH) ? " was=" + packet.originalValue() : "")
                + (opcode.has(Extension.DETH) ? " qkey=" + packet.deth().qkey() : "")
                + (packet.bth().solicited() ? " SE" : "")
                + (opcode.has(Extension.IMMEDIATE) ? " imm=" + packet.immediate() : "")
                + (opcode.has(Extension.AETH) && Syndrome.isAck(packet.aeth().syndrome())
                        ? " msn=" + packet.aeth().msn()
                        : "")
                + (packet.bth().ackRequest() ? " AckReq" : "");
    }

    Opcode opcode() {
        if (SYNDROMES.containsKey(name)) {
            return Opcode.RC_ACKNOWLEDGE;
        }
        return Opcode.valueOf(name.matches("CNP|U[CD]_.*") ? name : "RC_" + name);
    }

    int syndrome() {
        return (int) field("syndrome", SYNDROMES.getOrDefault(name, Syndrome.ACK));
    }

    long field(String field, long fallback) {
        return fields.getOrDefault(field, fallback);
    }
}
