package org.jroce.core.wire;

import org.agrona.concurrent.UnsafeBuffer;

/**
 * jroce's own extended transport header (JETH). It is in no standard, and is sent only to a peer that has agreed. It
 * follows a BTH with a manufacturer-specific opcode, and the headers of the standard opcode follow it.
 *
 * <pre>
 * byte 0    the standard opcode
 *      1    version (4 bits) | flags
 *      2    attempt: how often this packet was sent before, modulo 256
 *      3    the number of hop records
 *      4-7  sequence number
 *      8-   the {@link HopRecord}s
 * </pre>
 */
public final class Jeth extends Header {
    /** The opcode in the BTH. IBA leaves those from 0xC0 up to manufacturers. */
    public static final int BTH_OPCODE = 0xEA;

    public static final int FIXED_LENGTH = 8;
    public static final int MAX_HOPS = 8;
    public static final int MAX_LENGTH = FIXED_LENGTH + MAX_HOPS * HopRecord.LENGTH;

    /** The sender repeats what is lost, so the receiver keeps what comes early, and a switch may trim. */
    public static final int SELECTIVE = 1;

    /** A switch has cut the payload off. Feedback repeats the flag of the packet that it names. */
    public static final int TRIMMED = 2;

    /** In feedback: the packet that it names arrived marked CE. */
    public static final int MARKED = 4;

    /** The sender has no use for CNPs. */
    public static final int NO_CNP = 8;

    private static final int OPCODE = 0;
    private static final int FLAGS = 1;
    private static final int ATTEMPT = 2;
    private static final int HOP_RECORDS = 3;
    private static final int SEQUENCE = 4;
    private static final int VERSION_1 = 0x10;

    /** Reserved bits of the BTH that the ICRC does not cover, so that switches can count in them. */
    private static final int HOPS_PASSED = Bth.CONGESTION - Bth.LENGTH;

    private static final int HOPS_PASSED_BITS = 0x3F;

    private final HopRecord hop = new HopRecord();

    public static int lengthWith(int hopRecords) {
        return FIXED_LENGTH + hopRecords * HopRecord.LENGTH;
    }

    /** For a switch, which has found the offset with {@link TransitHeaders#jethOffset}. */
    public Jeth at(UnsafeBuffer frame, int offset) {
        wrap(frame, offset);
        return this;
    }

    /** Whether the BTH before it announces a JETH, and this is one. Another manufacturer may use the opcode too. */
    boolean isPresent() {
        return get8(-Bth.LENGTH) == BTH_OPCODE && (get8(FLAGS) & 0xF0) == VERSION_1 && hopRecords() <= MAX_HOPS;
    }

    void write(Opcode opcode, int hopRecords) {
        put32(OPCODE, opcode.code() << 24 | VERSION_1 << 16 | hopRecords);
        for (int word = SEQUENCE; word < lengthWith(hopRecords); word += Integer.BYTES) {
            put32(word, 0);
        }
    }

    public void number(int sequence, int attempt, int flags) {
        put8(FLAGS, VERSION_1 | flags);
        put8(ATTEMPT, attempt);
        put32(SEQUENCE, sequence);
    }

    public Opcode opcode() {
        return Opcode.ofJeth(get8(OPCODE));
    }

    public boolean has(int flag) {
        return getFlag(FLAGS, flag);
    }

    void setTrimmed() {
        putFlag(FLAGS, TRIMMED, true);
    }

    public int attempt() {
        return get8(ATTEMPT);
    }

    /** It counts the packets of one direction of a connection, requests and responses alike, from 0. */
    public int sequence() {
        return get32(SEQUENCE);
    }

    public int length() {
        return lengthWith(hopRecords());
    }

    public int hopRecords() {
        return get8(HOP_RECORDS);
    }

    /** How many switches had a record to add. The later ones may have found no room. */
    public int hopsPassed() {
        return get8(HOPS_PASSED) & HOPS_PASSED_BITS;
    }

    public void hopsPassed(int hops) {
        put8(HOPS_PASSED, (get8(HOPS_PASSED) & ~HOPS_PASSED_BITS) | Math.min(hops, HOPS_PASSED_BITS));
    }

    public int filledHops() {
        return Math.min(hopsPassed(), hopRecords());
    }

    /** The view is good until the next call. */
    public HopRecord hop(int index) {
        wrapWithin(hop, lengthWith(index));
        return hop;
    }

    public void getHops(byte[] records, int hops) {
        getBytes(FIXED_LENGTH, records, hops * HopRecord.LENGTH);
    }

    public void putHops(byte[] records, int hops) {
        putBytes(FIXED_LENGTH, records, hops * HopRecord.LENGTH);
    }

    /** What a switch does as the packet leaves one of its queues. Feedback carries its records back unchanged. */
    public void addHop(long timeNs, long sentBytes, long queueBytes, double rateBps) {
        int index = hopsPassed();
        if (hopRecords() > 0 && opcode() != Opcode.FEEDBACK) {
            hopsPassed(index + 1);
            if (index < hopRecords()) {
                hop(index).write(timeNs, sentBytes, queueBytes, rateBps);
            }
        }
    }

    @Override
    public String toString() {
        return describe(
                FIXED_LENGTH,
                () -> "JETH " + opcode() + " sequence " + Integer.toUnsignedString(sequence())
                        + (attempt() > 0 ? " attempt " + attempt() : "")
                        + (has(TRIMMED) ? " trimmed" : "")
                        + (has(MARKED) ? " marked" : "")
                        + (hopRecords() > 0 ? " hops " + hopsPassed() : ""));
    }
}
