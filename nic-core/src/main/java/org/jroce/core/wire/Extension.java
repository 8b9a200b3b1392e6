package org.jroce.core.wire;

/** The headers that may follow the BTH, in the order in which they do. */
public enum Extension {
    DETH(Deth.LENGTH),
    /** The number of the SRQ that an XRC request is for. */
    XRCETH(4),
    FETH(Feth.LENGTH),
    RETH(Reth.LENGTH),
    ATOMIC_ETH(AtomicEth.LENGTH),
    AETH(Aeth.LENGTH),
    ATOMIC_ACK_ETH(8),
    IMMEDIATE(4),
    /** The R_Key that a SEND invalidates. */
    IETH(4),
    /** Sixteen zero bytes. */
    CNP_RESERVED(16),
    /** Only in jroce's own feedback packet. */
    SACK_ETH(SackEth.LENGTH);

    private final int length;

    Extension(int length) {
        this.length = length;
    }

    public int length() {
        return length;
    }
}
