package org.jroce.core.fault;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jroce.core.cm.Mad;
import org.jroce.core.wire.ExtensionOffer;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Syndrome;

/** The values of a fault's {@code op=} selector. */
final class PacketKinds {
    private static final Map<String, Predicate<Packet>> KINDS = new LinkedHashMap<>();

    static {
        KINDS.put("data", PacketKinds::isData);
        KINDS.put("send", packet -> is(packet, Operation.SEND) && !isManagement(packet));
        KINDS.put("write", packet -> is(packet, Operation.WRITE));
        KINDS.put("read", packet -> is(packet, Operation.READ));
        KINDS.put("atomic", packet -> packet.opcode().operation().isAtomic());
        KINDS.put("response", packet -> is(packet, Operation.READ_RESPONSE) || is(packet, Operation.ATOMIC_ACK));
        KINDS.put(
                "ack",
                packet -> is(packet, Operation.ACK)
                        && Syndrome.isAck(packet.aeth().syndrome())
                        && !ExtensionOffer.isOffer(packet));
        KINDS.put("nak", PacketKinds::isNak);
        KINDS.put("cnp", packet -> is(packet, Operation.CNP));
        KINDS.put("cm", PacketKinds::isManagement);
        KINDS.put("feedback", packet -> is(packet, Operation.FEEDBACK));
        KINDS.put("offer", ExtensionOffer::isOffer);
    }

    private PacketKinds() {}

    static Predicate<Packet> named(String word) {
        if (word.matches("0x\\p{XDigit}{1,2}|\\d{1,2}|[12]\\d\\d")) {
            int code = word.startsWith("0x") ? Integer.decode(word) : Integer.parseInt(word);
            return packet -> packet.bth().opcode() == code
                    || (packet.isExtended() && packet.opcode().code() == code);
        }
        String name = word.toUpperCase(Locale.ROOT).replace('-', '_');
        List<Opcode> opcodes = Stream.of(Opcode.values())
                .filter(opcode -> opcode.name().equals(name) || opcode.name().equals(opcode.service() + "_" + name))
                .toList();
        if (opcodes.isEmpty() && !KINDS.containsKey(word)) {
            throw new IllegalArgumentException("'" + word + "' is not one of " + String.join(", ", KINDS.keySet())
                    + ", or an opcode such as write_last or 0x08");
        }
        return KINDS.getOrDefault(word, packet -> opcodes.contains(packet.opcode()));
    }

    /** Requests, and the responses that bring data. */
    static boolean isData(Packet packet) {
        return !is(packet, Operation.ACK) && !packet.opcode().operation().isNotification() && !isManagement(packet);
    }

    static boolean isNak(Packet packet) {
        return is(packet, Operation.ACK) && !Syndrome.isAck(packet.aeth().syndrome());
    }

    static boolean isManagement(Packet packet) {
        return packet.bth().destinationQp() == Mad.QPN;
    }

    private static boolean is(Packet packet, Operation operation) {
        return packet.opcode().operation() == operation;
    }
}
