package org.jroce.core.wire;

/** The datagram extended transport header. With no connection to say who sent a packet, the packet says it. */
public final class Deth extends Header {
    public static final int LENGTH = 8;

    private static final int QKEY = 0;
    private static final int SOURCE_QP = 5;

    public int qkey() {
        return get32(QKEY);
    }

    public int sourceQp() {
        return get24(SOURCE_QP);
    }

    public void write(int qkey, int sourceQp) {
        put32(QKEY, qkey);
        put32(SOURCE_QP - 1, sourceQp);
    }

    @Override
    public String toString() {
        return describe(LENGTH, () -> String.format("DETH Q_Key 0x%08x from QP 0x%06x", qkey(), sourceQp()));
    }
}
