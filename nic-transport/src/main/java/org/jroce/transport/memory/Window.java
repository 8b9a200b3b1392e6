package org.jroce.transport.memory;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * A memory window: an R_Key that a work request points at part of a region, with rights of its own. The top 24 bits of
 * the key stay the same for life, and each bind chooses the low 8.
 *
 * <p>A window of type 1 serves every QP of its protection domain, and is bound again and again. One of type 2 serves
 * only the QP that bound it, and must be invalidated before the next bind.
 */
public final class Window implements KeyedMemory {
    private final int protectionDomain;
    private final boolean isType2;

    private int key;
    private @Nullable Region region;
    private int rights;
    private long addressInRegion;
    private long lengthBytes;
    private int qpn;

    Window(int key, int protectionDomain, boolean isType2) {
        this.key = key;
        this.protectionDomain = protectionDomain;
        this.isType2 = isType2;
    }

    public int key() {
        return key;
    }

    /** Null while it is not bound. */
    @Nullable
    Region region() {
        return region;
    }

    /**
     * Why a bind must fail, or null if it may go ahead. See IBA C10-72 to C10-75, and o10-37.2.30 and o10-37.2.40 for
     * type 2.
     *
     * @param target null if the L_Key names no region of the QP's protection domain
     */
    @Nullable
    String objectionTo(Domain by, @Nullable Region target, long start, long length, int wanted) {
        if (by.id() != protectionDomain) {
            return "the window belongs to another protection domain";
        } else if (isType2 && region != null) {
            return "a window of type 2 must be invalidated before it is bound again";
        } else if (length == 0) {
            return isType2 ? "a window of type 2 cannot be bound to no bytes" : null;
        } else if (target == null) {
            return "its L_Key names no region of the QP's protection domain";
        } else if (!target.allows(Rights.BIND_WINDOW)) {
            return "the region does not allow windows";
        } else if (Rights.letPeerWrite(wanted) && !target.allows(Rights.LOCAL_WRITE)) {
            return "a window that a peer may write to needs a region that allows local writes";
        } else if (!target.contains(start, length)) {
            return "its range is not inside the region";
        } else if (!Rights.include(wanted, Rights.ZERO_BASED)) {
            return null;
        } else if (Rights.include(wanted, Rights.REMOTE_ATOMIC) && start % Long.BYTES != 0) {
            return "a zero-based window for atomics must start at a multiple of 8";
        }
        return isType2 ? null : "a window of type 1 cannot be zero-based";
    }

    void bind(Domain by, int newKey, @Nullable Region target, long start, long length, int granted) {
        key = newKey;
        region = target;
        addressInRegion = start;
        lengthBytes = length;
        rights = granted;
        qpn = by.qpn();
    }

    void unbind() {
        region = null;
    }

    boolean isOpenTo(Domain by, int rkey) {
        return region != null && rkey == key && by.id() == protectionDomain && !isTiedToAnotherQp(by);
    }

    /** Only a window of type 2 can be invalidated (IBA o10-37.2.26). */
    boolean canBeInvalidated(Domain by, int rkey) {
        return isType2 && rkey == key && by.id() == protectionDomain;
    }

    boolean isTiedToAnotherQp(Domain by) {
        return isType2 && region != null && by.qpn() != qpn;
    }

    @Override
    public int rights() {
        return rights;
    }

    @Override
    public long address() {
        return allows(Rights.ZERO_BASED) ? 0 : addressInRegion;
    }

    @Override
    public long lengthBytes() {
        return lengthBytes;
    }

    @Override
    public Memory memory() {
        return requireNonNull(region).memory();
    }

    @Override
    public long offsetOf(long start) {
        return requireNonNull(region).offsetOf(addressInRegion + start - address());
    }
}
