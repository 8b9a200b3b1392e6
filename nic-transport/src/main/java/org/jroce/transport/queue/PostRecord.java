package org.jroce.transport.queue;

/**
 * A work request in the ring that carries posts to the engine. Fields are in the machine's byte order.
 *
 * <pre>
 *  0  u32  QP number          16  u64  remote address
 *  4  u16  verb               24  u32  R_Key
 *  6  u16  flags              28  u32  immediate data
 *  8  u64  the poster's id    32  scatter entries to the record's end, each u64 address, u32 length, u32 L_Key
 * </pre>
 */
public final class PostRecord {
    public static final int TYPE = 1;
    public static final int HEADER_LENGTH = 32;
    public static final int ENTRY_LENGTH = 16;
    public static final int MAX_ENTRIES = 16;
    public static final int MAX_LENGTH = HEADER_LENGTH + MAX_ENTRIES * ENTRY_LENGTH;

    public static final int QPN = 0;
    public static final int VERB = 4;
    public static final int FLAGS = 6;
    public static final int ID = 8;
    public static final int REMOTE_ADDRESS = 16;
    public static final int RKEY = 24;
    public static final int IMMEDIATE = 28;

    public static final int ENTRY_ADDRESS = 0;
    public static final int ENTRY_BYTES = 8;
    public static final int ENTRY_LKEY = 12;

    public static final int FLAG_SIGNALLED = 1;
    public static final int FLAG_IMMEDIATE = 2;

    private PostRecord() {}
}
