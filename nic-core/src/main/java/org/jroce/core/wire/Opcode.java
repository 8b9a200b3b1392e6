package org.jroce.core.wire;

import static java.util.Objects.requireNonNull;
import static org.jroce.core.wire.Extension.AETH;
import static org.jroce.core.wire.Extension.ATOMIC_ACK_ETH;
import static org.jroce.core.wire.Extension.ATOMIC_ETH;
import static org.jroce.core.wire.Extension.CNP_RESERVED;
import static org.jroce.core.wire.Extension.DETH;
import static org.jroce.core.wire.Extension.FETH;
import static org.jroce.core.wire.Extension.IETH;
import static org.jroce.core.wire.Extension.IMMEDIATE;
import static org.jroce.core.wire.Extension.RETH;
import static org.jroce.core.wire.Extension.XRCETH;
import static org.jroce.core.wire.Operation.READ_RESPONSE;
import static org.jroce.core.wire.Operation.SEND;
import static org.jroce.core.wire.Operation.WRITE;
import static org.jroce.core.wire.Position.FIRST;
import static org.jroce.core.wire.Position.LAST;
import static org.jroce.core.wire.Position.MIDDLE;
import static org.jroce.core.wire.Position.ONLY;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The BTH opcodes, as data: each one's operation, its place in a message, and the headers that follow the BTH. */
@SuppressWarnings("ImmutableEnumChecker") // The offsets are never written after construction.
public enum Opcode {
    RC_SEND_FIRST(0x00, SEND, FIRST),
    RC_SEND_MIDDLE(0x01, SEND, MIDDLE),
    RC_SEND_LAST(0x02, SEND, LAST),
    RC_SEND_LAST_IMMEDIATE(0x03, SEND, LAST, IMMEDIATE),
    RC_SEND_ONLY(0x04, SEND, ONLY),
    RC_SEND_ONLY_IMMEDIATE(0x05, SEND, ONLY, IMMEDIATE),
    RC_WRITE_FIRST(0x06, WRITE, FIRST, RETH),
    RC_WRITE_MIDDLE(0x07, WRITE, MIDDLE),
    RC_WRITE_LAST(0x08, WRITE, LAST),
    RC_WRITE_LAST_IMMEDIATE(0x09, WRITE, LAST, IMMEDIATE),
    RC_WRITE_ONLY(0x0A, WRITE, ONLY, RETH),
    RC_WRITE_ONLY_IMMEDIATE(0x0B, WRITE, ONLY, RETH, IMMEDIATE),
    RC_READ_REQUEST(0x0C, Operation.READ, ONLY, RETH),
    RC_READ_RESPONSE_FIRST(0x0D, READ_RESPONSE, FIRST, AETH),
    RC_READ_RESPONSE_MIDDLE(0x0E, READ_RESPONSE, MIDDLE),
    RC_READ_RESPONSE_LAST(0x0F, READ_RESPONSE, LAST, AETH),
    RC_READ_RESPONSE_ONLY(0x10, READ_RESPONSE, ONLY, AETH),
    RC_ACKNOWLEDGE(0x11, Operation.ACK, ONLY, AETH),
    RC_ATOMIC_ACKNOWLEDGE(0x12, Operation.ATOMIC_ACK, ONLY, AETH, ATOMIC_ACK_ETH),
    RC_COMPARE_SWAP(0x13, Operation.COMPARE_SWAP, ONLY, ATOMIC_ETH),
    RC_FETCH_ADD(0x14, Operation.FETCH_ADD, ONLY, ATOMIC_ETH),
    RC_SEND_LAST_INVALIDATE(0x16, SEND, LAST, IETH),
    RC_SEND_ONLY_INVALIDATE(0x17, SEND, ONLY, IETH),
    RC_FLUSH(0x1C, Operation.FLUSH, ONLY, FETH, RETH),
    RC_ATOMIC_WRITE(0x1D, Operation.ATOMIC_WRITE, ONLY, RETH),
    /** Stands for the reserved RC opcodes. A responder answers one with a NAK. */
    RC_UNSUPPORTED(0x15, Operation.UNSUPPORTED, ONLY),

    UC_SEND_FIRST(0x20, SEND, FIRST),
    UC_SEND_MIDDLE(0x21, SEND, MIDDLE),
    UC_SEND_LAST(0x22, SEND, LAST),
    UC_SEND_LAST_IMMEDIATE(0x23, SEND, LAST, IMMEDIATE),
    UC_SEND_ONLY(0x24, SEND, ONLY),
    UC_SEND_ONLY_IMMEDIATE(0x25, SEND, ONLY, IMMEDIATE),
    UC_WRITE_FIRST(0x26, WRITE, FIRST, RETH),
    UC_WRITE_MIDDLE(0x27, WRITE, MIDDLE),
    UC_WRITE_LAST(0x28, WRITE, LAST),
    UC_WRITE_LAST_IMMEDIATE(0x29, WRITE, LAST, IMMEDIATE),
    UC_WRITE_ONLY(0x2A, WRITE, ONLY, RETH),
    UC_WRITE_ONLY_IMMEDIATE(0x2B, WRITE, ONLY, RETH, IMMEDIATE),

    UD_SEND_ONLY(0x64, SEND, ONLY, DETH),
    UD_SEND_ONLY_IMMEDIATE(0x65, SEND, ONLY, DETH, IMMEDIATE),

    CNP(0x81, Operation.CNP, ONLY, CNP_RESERVED),
    XRC_SEND_FIRST(0xA0, SEND, FIRST, XRCETH),
    XRC_SEND_MIDDLE(0xA1, SEND, MIDDLE, XRCETH),
    XRC_SEND_LAST(0xA2, SEND, LAST, XRCETH),
    XRC_SEND_LAST_IMMEDIATE(0xA3, SEND, LAST, XRCETH, IMMEDIATE),
    XRC_SEND_ONLY(0xA4, SEND, ONLY, XRCETH),
    XRC_SEND_ONLY_IMMEDIATE(0xA5, SEND, ONLY, XRCETH, IMMEDIATE),
    XRC_WRITE_FIRST(0xA6, WRITE, FIRST, XRCETH, RETH),
    XRC_WRITE_MIDDLE(0xA7, WRITE, MIDDLE, XRCETH),
    XRC_WRITE_LAST(0xA8, WRITE, LAST, XRCETH),
    XRC_WRITE_LAST_IMMEDIATE(0xA9, WRITE, LAST, XRCETH, IMMEDIATE),
    XRC_WRITE_ONLY(0xAA, WRITE, ONLY, XRCETH, RETH),
    XRC_WRITE_ONLY_IMMEDIATE(0xAB, WRITE, ONLY, XRCETH, RETH, IMMEDIATE),
    XRC_READ_REQUEST(0xAC, Operation.READ, ONLY, XRCETH, RETH),
    XRC_READ_RESPONSE_FIRST(0xAD, READ_RESPONSE, FIRST, AETH),
    XRC_READ_RESPONSE_MIDDLE(0xAE, READ_RESPONSE, MIDDLE),
    XRC_READ_RESPONSE_LAST(0xAF, READ_RESPONSE, LAST, AETH),
    XRC_READ_RESPONSE_ONLY(0xB0, READ_RESPONSE, ONLY, AETH),
    XRC_ACKNOWLEDGE(0xB1, Operation.ACK, ONLY, AETH),
    XRC_ATOMIC_ACKNOWLEDGE(0xB2, Operation.ATOMIC_ACK, ONLY, AETH, ATOMIC_ACK_ETH),
    XRC_COMPARE_SWAP(0xB3, Operation.COMPARE_SWAP, ONLY, XRCETH, ATOMIC_ETH),
    XRC_FETCH_ADD(0xB4, Operation.FETCH_ADD, ONLY, XRCETH, ATOMIC_ETH),
    XRC_SEND_LAST_INVALIDATE(0xB6, SEND, LAST, XRCETH, IETH),
    XRC_SEND_ONLY_INVALIDATE(0xB7, SEND, ONLY, XRCETH, IETH),
    XRC_FLUSH(0xBC, Operation.FLUSH, ONLY, XRCETH, FETH, RETH),
    XRC_ATOMIC_WRITE(0xBD, Operation.ATOMIC_WRITE, ONLY, XRCETH, RETH),
    XRC_UNSUPPORTED(0xB5, Operation.UNSUPPORTED, ONLY),

    /** jroce's own. It exists only in a {@link Jeth}. */
    FEEDBACK(Jeth.BTH_OPCODE, Operation.FEEDBACK, ONLY, Extension.SACK_ETH),

    /** Stands for every other opcode. */
    UNKNOWN(0xFF, Operation.UNSUPPORTED, ONLY);

    private static final int ABSENT = -1;
    private static final Opcode[] BY_CODE = new Opcode[256];
    private static final Opcode[] BY_MEANING = new Opcode[1 << 11];

    static {
        Arrays.setAll(BY_CODE, code -> switch (Service.ofOpcode(code)) {
            case RC -> RC_UNSUPPORTED;
            case XRC -> XRC_UNSUPPORTED;
            default -> UNKNOWN;
        });
        for (Opcode opcode : values()) {
            BY_CODE[opcode.code] = opcode == FEEDBACK ? UNKNOWN : opcode;
            Extension last = opcode.has(IMMEDIATE) ? IMMEDIATE : opcode.has(IETH) ? IETH : null;
            BY_MEANING[meaning(opcode.service, opcode.operation, opcode.position, last)] = opcode;
        }
    }

    private final int code;
    private final Service service;
    private final Operation operation;
    private final Position position;
    private final int[] offsets = new int[Extension.values().length];
    private final int headersLength;

    Opcode(int code, Operation operation, Position position, Extension... extensions) {
        this.code = code;
        this.service = Service.ofOpcode(code);
        this.operation = operation;
        this.position = position;
        Arrays.fill(offsets, ABSENT);
        int offset = Bth.LENGTH;
        for (Extension extension : extensions) {
            offsets[indexOf(extension)] = offset;
            offset += extension.length();
        }
        this.headersLength = offset;
    }

    public static Opcode of(int code) {
        return BY_CODE[code];
    }

    static Opcode ofJeth(int code) {
        return code == FEEDBACK.code ? FEEDBACK : of(code);
    }

    public static Opcode of(Service service, Operation operation, Position position) {
        return of(service, operation, position, null);
    }

    /**
     * The opcode for one packet of a message.
     *
     * @param inLastPacket {@link Extension#IMMEDIATE} or {@link Extension#IETH}, if the message ends with one
     */
    public static Opcode of(Service service, Operation operation, Position position, @Nullable Extension inLastPacket) {
        Extension carried = position.endsMessage() ? inLastPacket : null;
        return requireNonNull(BY_MEANING[meaning(service, operation, position, carried)], "no such opcode");
    }

    public int code() {
        return code;
    }

    public Service service() {
        return service;
    }

    public Operation operation() {
        return operation;
    }

    public Position position() {
        return position;
    }

    public boolean has(Extension extension) {
        return offsetOf(extension) != ABSENT;
    }

    /** A SEND uses a receive request from its first packet on, and a WRITE only for its immediate data. */
    public boolean usesReceiveRequest() {
        return operation == SEND || has(IMMEDIATE);
    }

    /** The BTH and its extensions together. */
    public int headersLength() {
        return headersLength;
    }

    /** Counted from the start of the BTH. */
    int offsetOf(Extension extension) {
        return offsets[indexOf(extension)];
    }

    @SuppressWarnings("EnumOrdinal") // An array index that is never stored.
    private static int indexOf(Enum<?> constant) {
        return constant.ordinal();
    }

    private static int meaning(Service service, Operation operation, Position position, @Nullable Extension last) {
        int ending = last == null ? 0 : last == IMMEDIATE ? 1 : 2;
        return indexOf(service) << 8 | indexOf(operation) << 4 | indexOf(position) << 2 | ending;
    }
}
