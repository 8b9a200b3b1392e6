package org.jroce.core.wire;

/** The RDMA extended transport header: where in the responder's memory a WRITE or READ goes. */
public final class Reth extends Header {
    public static final int LENGTH = 16;

    private static final int VIRTUAL_ADDRESS = 0;
    private static final int RKEY = 8;
    private static final int DMA_LENGTH = 12;

    public long virtualAddress() {
        return get64(VIRTUAL_ADDRESS);
    }

    public int rkey() {
        return get32(RKEY);
    }

    /** The length of the whole message, not of this packet. */
    public long dmaLength() {
        return Integer.toUnsignedLong(get32(DMA_LENGTH));
    }

    public void write(long virtualAddress, int rkey, long dmaLength) {
        put64(VIRTUAL_ADDRESS, virtualAddress);
        put32(RKEY, rkey);
        put32(DMA_LENGTH, (int) dmaLength);
    }

    @Override
    public String toString() {
        return describe(
                LENGTH,
                () -> String.format("RETH address 0x%x R_Key 0x%08x length %d", virtualAddress(), rkey(), dmaLength()));
    }
}
