package org.jroce.report;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jroce.core.wire.Extension;
import org.jroce.core.wire.ExtensionOffer;
import org.jroce.core.wire.Jeth;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Service;
import org.jroce.core.wire.Syndrome;

/**
 * A packet in a few words, such as {@code WRITE_FIRST 0 1024B length=2048 AckReq}: its name, its PSN counted from the
 * connection's first, the size of its payload, and any fields and flags.
 *
 * @param words by name. A flag's value is empty, and the payload's size is under {@link #BYTES}
 */
public record PacketLine(String name, long psn, Map<String, String> words) {
    public static final String BYTES = "B";

    private static final String OFFER = "OFFER";
    private static final Set<String> WITHOUT_PSN = Set.of(Opcode.CNP.name(), Opcode.FEEDBACK.name(), OFFER);

    private static final Map<String, Integer> SYNDROMES = Map.of(
            "ACK", Syndrome.ACK,
            "RNR", Syndrome.rnrNak(0),
            "NAK", Syndrome.NAK_SEQUENCE_ERROR,
            "NAK_INVALID", Syndrome.NAK_INVALID_REQUEST,
            "NAK_ACCESS", Syndrome.NAK_REMOTE_ACCESS_ERROR,
            "NAK_OPERATION", Syndrome.NAK_REMOTE_OPERATIONAL_ERROR);

    private static final Map<Opcode, String> NAMES = Stream.of(Opcode.values())
            .collect(Collectors.toMap(
                    opcode -> opcode,
                    opcode -> opcode.name()
                            .replaceAll("^RC_|_REQUEST$|(?<=ATOMIC_ACK)NOWLEDGE", "")
                            .replace("READ_RESPONSE", "RESPONSE")));
    private static final Map<String, Opcode> OPCODES =
            Stream.of(Opcode.values()).collect(Collectors.toMap(NAMES::get, opcode -> opcode));

    /** @throws IllegalArgumentException if it does not start with a name and a PSN */
    public static PacketLine parse(String text) {
        String[] parts = (text.strip().equals("CNP") ? "CNP 0" : text.strip()).split("\\s+", -1);
        if (!names().contains(parts[0])) {
            throw new IllegalArgumentException(
                    "'" + parts[0] + "' is no packet. There are " + String.join(", ", names()));
        }
        if (parts.length < 2 || !parts[1].matches("-?\\d{1,7}")) {
            throw new IllegalArgumentException(parts[0] + " needs a PSN after it");
        }
        Map<String, String> words = new LinkedHashMap<>();
        for (String word : List.of(parts).subList(2, parts.length)) {
            String[] pair = (word.matches("\\d+B") ? BYTES + "=" + word.replace("B", "") : word).split("=", 2);
            words.put(pair[0], pair.length == 1 ? "" : pair[1]);
        }
        return new PacketLine(parts[0], Long.parseLong(parts[1]), words);
    }

    public static PacketLine of(Packet packet, long relativePsn) {
        Opcode opcode = packet.opcode();
        Map<String, String> words = new LinkedHashMap<>();
        Operation operation = opcode.operation();
        if (operation == Operation.FEEDBACK) {
            return ofFeedback(packet);
        }
        if (packet.payloadLength() > 0
                || operation == Operation.SEND
                || operation == Operation.WRITE
                || operation == Operation.READ_RESPONSE) {
            words.put(BYTES, String.valueOf(packet.payloadLength()));
        }
        if (opcode.has(Extension.XRCETH)) {
            words.put("srq", String.valueOf(packet.srqNumber()));
        }
        if (opcode.has(Extension.RETH)) {
            words.put("length", String.valueOf(packet.reth().dmaLength()));
        }
        if (opcode.has(Extension.AETH)) {
            words.put("msn", String.valueOf(packet.aeth().msn()));
        }
        if (opcode.has(Extension.ATOMIC_ACK_ETH)) {
            words.put("was", String.valueOf(packet.originalValue()));
        }
        if (packet.bth().ackRequest()) {
            words.put("AckReq", "");
        }
        if (packet.isCongestionMarked()) {
            words.put("CE", "");
        }
        if (packet.isExtended()) {
            addJeth(packet.jeth(), words);
        }
        return new PacketLine(
                operation == Operation.ACK ? nameOf(packet.aeth().syndrome()) : nameOf(opcode), relativePsn, words);
    }

    /** Only a caller that knows the connection can tell an offer from an ACK whose MSN has grown that high. */
    public static PacketLine ofOffer(Packet offer) {
        int flags = ExtensionOffer.flagsOf(offer);
        Map<String, String> words = new LinkedHashMap<>();
        addFlag(words, "answer", (flags & ExtensionOffer.ANSWER) != 0);
        addFlag(words, "feedback", (flags & ExtensionOffer.FEEDBACK) != 0);
        addFlag(words, "selective", (flags & ExtensionOffer.SELECTIVE) != 0);
        return new PacketLine(OFFER, 0, words);
    }

    private static PacketLine ofFeedback(Packet feedback) {
        Map<String, String> words = new LinkedHashMap<>();
        addJeth(feedback.jeth(), words);
        words.put("expects", Integer.toUnsignedString(feedback.sackEth().expectedSequence()));
        List<SackRange> ranges = SackRange.of(feedback);
        if (!ranges.isEmpty()) {
            words.put("has", SackRange.briefly(ranges));
        }
        return new PacketLine(nameOf(Opcode.FEEDBACK), 0, words);
    }

    private static void addJeth(Jeth jeth, Map<String, String> words) {
        words.put("sequence", Integer.toUnsignedString(jeth.sequence()));
        if (jeth.attempt() > 0) {
            words.put("attempt", String.valueOf(jeth.attempt()));
        }
        addFlag(words, "trimmed", jeth.has(Jeth.TRIMMED));
        addFlag(words, "marked", jeth.has(Jeth.MARKED));
    }

    private static void addFlag(Map<String, String> words, String word, boolean isSet) {
        if (isSet) {
            words.put(word, "");
        }
    }

    public static String describe(Packet packet, long relativePsn) {
        return of(packet, relativePsn).toString();
    }

    private static List<String> names() {
        Stream<String> opcodes = Stream.of(Opcode.values())
                .filter(opcode ->
                        opcode == Opcode.CNP || (opcode.service() == Service.RC && opcode != Opcode.RC_ACKNOWLEDGE))
                .map(PacketLine::nameOf);
        return Stream.concat(opcodes, SYNDROMES.keySet().stream().sorted()).toList();
    }

    private static String nameOf(Opcode opcode) {
        return requireNonNull(NAMES.get(opcode));
    }

    private static String nameOf(int syndrome) {
        int plain =
                Syndrome.isAck(syndrome) ? Syndrome.ACK : Syndrome.isRnrNak(syndrome) ? Syndrome.rnrNak(0) : syndrome;
        return SYNDROMES.entrySet().stream()
                .filter(each -> each.getValue() == plain)
                .map(Map.Entry::getKey)
                .findAny()
                .orElse("NAK_RESERVED");
    }

    public Opcode opcode() {
        return OPCODES.getOrDefault(name, Opcode.RC_ACKNOWLEDGE);
    }

    public int syndrome() {
        return SYNDROMES.getOrDefault(name, Syndrome.ACK);
    }

    public boolean has(String word) {
        return words.containsKey(word);
    }

    public long number(String word, long otherwise) {
        String value = words.get(word);
        return value == null ? otherwise : value.startsWith("0x") ? Long.decode(value) : Long.parseLong(value);
    }

    public PacketLine with(String word, Object value) {
        Map<String, String> more = new LinkedHashMap<>(words);
        more.put(word, String.valueOf(value));
        return new PacketLine(name, psn, more);
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(" ").add(WITHOUT_PSN.contains(name) ? name : name + " " + psn);
        words.forEach((word, value) ->
                text.add(word.equals(BYTES) ? value + BYTES : value.isEmpty() ? word : word + "=" + value));
        return text.toString();
    }
}
