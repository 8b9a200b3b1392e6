package org.jroce.transport.queue;

/**
 * A work request in the ring that carries posts to the engine. Fields are in the machine's byte order.
 *
 * <pre>
 *  0  u32  number of the QP or SRQ
 *  4  u16  verb
 *  6  u16  flags
 *  8  u64  the poster's id
 * 16  u64  remote address, or where a window begins
 * 24  u32  R_Key, or Q_Key (UD)
 * 28  u32  immediate data, or the R_Key to invalidate
 * 32  u64  value to swap in, add or write; or the length of a window or a FLUSH
 * 40  u64  value to compare with; or a window's rights, or a FLUSH's FETH
 * 48  u32  address handle (UD), or the L_Key of a window's region
 * 52  u32  remote QP number (UD), or remote SRQ number (XRC)
 * 56       the rest
 * </pre>
 *
 * <p>The rest is scatter entries (u64 address, u32 length, u32 L_Key), or with {@link #FLAG_INLINE} the message itself.
 */
public final class PostRecord {
    public static final int TYPE_QP = 1;
    public static final int TYPE_SRQ = 2;
    public static final int HEADER_LENGTH = 56;
    public static final int ENTRY_LENGTH = 16;
    public static final int MAX_ENTRIES = 16;
    public static final int MAX_INLINE_BYTES = 1024;

    public static final int QPN = 0;
    public static final int VERB = 4;
    public static final int FLAGS = 6;
    public static final int ID = 8;
    public static final int REMOTE_ADDRESS = 16;
    public static final int REMOTE_KEY = 24;
    public static final int IMMEDIATE = 28;
    public static final int SWAP_OR_ADD = 32;
    public static final int COMPARE = 40;
    public static final int ADDRESS_HANDLE = 48;
    public static final int REMOTE_QPN = 52;

    // No request needs both meanings of a field.
    public static final int KEY_TO_INVALIDATE = IMMEDIATE;
    public static final int RANGE_BYTES = SWAP_OR_ADD;
    public static final int WINDOW_RIGHTS = COMPARE;
    public static final int FLUSH_TYPE = COMPARE;
    public static final int REGION_KEY = ADDRESS_HANDLE;
    public static final int REMOTE_SRQ = REMOTE_QPN;

    public static final int ENTRY_ADDRESS = 0;
    public static final int ENTRY_BYTES = 8;
    public static final int ENTRY_LKEY = 12;

    public static final int FLAG_SIGNALLED = 1;
    public static final int FLAG_IMMEDIATE = 2;
    public static final int FLAG_SOLICITED = 4;
    public static final int FLAG_FENCE = 8;
    public static final int FLAG_INLINE = 16;
    public static final int FLAG_INVALIDATE = 32;

    // Only in the completion of a datagram: the kind of header that its buffer begins with.
    public static final int FLAG_IPV4 = 64;
    public static final int FLAG_IPV6 = 128;

    private PostRecord() {}
}
