package org.jroce.core.wire;

import org.agrona.concurrent.UnsafeBuffer;

/**
 * The base transport header, which starts every RoCE packet.
 *
 * <pre>
 * byte 0    opcode
 *      1    solicited event | MigReq | pad count (2 bits) | version (4 bits)
 *      2-3  P_Key
 *      4    FECN | BECN | reserved
 *      5-7  destination QP
 *      8    AckReq | reserved
 *      9-11 PSN
 * </pre>
 */
public final class Bth extends Header {
    public static final int LENGTH = 12;
    public static final int DEFAULT_PKEY = 0xFFFF;
    public static final int MAX_QPN = 0xFF_FFFF;

    /** The destination of every datagram for a multicast group. */
    public static final int MULTICAST_QPN = 0xFF_FFFF;

    static final int CONGESTION = 4;
    private static final int OPCODE = 0;
    private static final int FLAGS = 1;
    private static final int PKEY = 2;
    private static final int DESTINATION_QP = 5;
    private static final int ACK_REQUEST = 8;
    private static final int PSN = 9;

    private static final int SOLICITED_BIT = 0x80;
    private static final int MIG_REQ_BIT = 0x40;
    private static final int PAD_SHIFT = 4;
    private static final int BECN_BIT = 0x40;
    private static final int ACK_REQUEST_BIT = 0x80;
    private static final int PARTITION_BITS = 0x7FFF;

    public int opcode() {
        return get8(OPCODE);
    }

    public Bth opcode(int code) {
        put8(OPCODE, code);
        return this;
    }

    public boolean solicited() {
        return getFlag(FLAGS, SOLICITED_BIT);
    }

    public Bth solicited(boolean solicited) {
        putFlag(FLAGS, SOLICITED_BIT, solicited);
        return this;
    }

    public boolean migReq() {
        return getFlag(FLAGS, MIG_REQ_BIT);
    }

    public Bth migReq(boolean migrated) {
        putFlag(FLAGS, MIG_REQ_BIT, migrated);
        return this;
    }

    public int padCount() {
        return get8(FLAGS) >>> PAD_SHIFT & 0b11;
    }

    public Bth padCount(int bytes) {
        put8(FLAGS, (get8(FLAGS) & ~(0b11 << PAD_SHIFT)) | bytes << PAD_SHIFT);
        return this;
    }

    public int version() {
        return get8(FLAGS) & 0x0F;
    }

    public int pkey() {
        return get16(PKEY);
    }

    public Bth pkey(int pkey) {
        put16(PKEY, pkey);
        return this;
    }

    /** We are a full member of the default partition, so the sender's membership bit does not matter. */
    public boolean isInDefaultPartition() {
        return (pkey() & PARTITION_BITS) == PARTITION_BITS;
    }

    public boolean becn() {
        return getFlag(CONGESTION, BECN_BIT);
    }

    public Bth at(UnsafeBuffer bytes, int offset) {
        wrap(bytes, offset);
        return this;
    }

    public int destinationQp() {
        return get24(DESTINATION_QP);
    }

    public boolean ackRequest() {
        return getFlag(ACK_REQUEST, ACK_REQUEST_BIT);
    }

    public Bth ackRequest(boolean requested) {
        put8(ACK_REQUEST, requested ? ACK_REQUEST_BIT : 0);
        return this;
    }

    public int psn() {
        return get24(PSN);
    }

    void write(Opcode opcode, int padCount, int destinationQp, int psn) {
        // Hardware sets MigReq on connected QPs, and some of it slows down for a peer that does not.
        boolean migReq = opcode.service().isConnected();
        int flags = (migReq ? MIG_REQ_BIT : 0) | padCount << PAD_SHIFT;
        put32(OPCODE, opcode.code() << 24 | flags << 16 | DEFAULT_PKEY);
        put32(CONGESTION, (opcode == Opcode.CNP ? BECN_BIT << 24 : 0) | destinationQp);
        put32(ACK_REQUEST, psn);
    }

    @Override
    public String toString() {
        return describe(
                LENGTH,
                () -> String.format(
                        "BTH %s to QP 0x%06x PSN %d%s",
                        opcode() == Jeth.BTH_OPCODE ? "opcode 0xea" : Opcode.of(opcode()),
                        destinationQp(),
                        psn(),
                        ackRequest() ? " AckReq" : ""));
    }
}
