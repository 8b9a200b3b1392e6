package org.jroce.run;

import java.util.HashMap;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.jroce.linux.process.ProcessMemory;
import org.jroce.linux.sys.Struct;
import org.jroce.transport.memory.Memory;
import org.jspecify.annotations.Nullable;

/**
 * Carries bytes between packets and the programs' memory, a message at a time where it can: a system call costs as much
 * as copying some 16 KiB. It holds one run of bytes, either read ahead or not yet stored.
 */
final class RemoteMemoryBuffer {
    private static final int CAPACITY_BYTES = 1 << 16;

    /** As many packets as one pass of the engine sends. */
    private static final int READ_AHEAD_PACKETS = 16;

    private final Struct held = new Struct(CAPACITY_BYTES);
    private @Nullable RemoteMemory heldFor;
    private long heldOffset;
    private int heldBytes;

    /** Null unless the bytes are yet to be stored. */
    private @Nullable Object unstoredMessage;

    /** A region of another process. */
    final class RemoteMemory implements Memory {
        private final ProcessMemory process;
        private final long address;
        private final long lengthBytes;

        /** The messages of which a store has failed, each with the offset of the packet that is to hear of it. */
        private final Map<Object, Long> damaged = new HashMap<>();

        RemoteMemory(ProcessMemory process, long address, long lengthBytes) {
            this.process = process;
            this.address = address;
            this.lengthBytes = lengthBytes;
        }

        @Override
        public long lengthBytes() {
            return lengthBytes;
        }

        @Override
        public boolean read(long offset, MutableDirectBuffer destination, int index, int length, long followingBytes) {
            if (!equals(heldFor)
                    || unstoredMessage != null
                    || offset < heldOffset
                    || offset + length > heldOffset + heldBytes) {
                long wanted = Math.min(length + followingBytes, (long) length * READ_AHEAD_PACKETS);
                fetch(offset, (int) Math.min(wanted, CAPACITY_BYTES));
            }
            if (heldBytes < length) {
                return false;
            }
            destination.putBytes(index, held, (int) (offset - heldOffset), length);
            return true;
        }

        @Override
        public boolean write(
                long offset, DirectBuffer source, int index, int length, long followingBytes, Object message) {
            if (!equals(heldFor)
                    || !message.equals(unstoredMessage)
                    || offset != heldOffset + heldBytes
                    || length > CAPACITY_BYTES - heldBytes) {
                begin(offset);
                if (isDamagedBefore(message, offset)) {
                    return false;
                }
                unstoredMessage = message;
            }
            held.putBytes(heldBytes, source, index, length);
            heldBytes += length;
            if (followingBytes > 0) {
                return true;
            }
            finish();
            return !isDamagedBefore(message, offset + length);
        }

        /** Atomic against all else that this NIC does, but not against the program's own stores. */
        @Override
        public boolean update(long offset, LongUnaryOperator function) {
            fetch(offset, Long.BYTES);
            boolean wasRead = heldBytes == Long.BYTES;
            finish();
            if (!wasRead) {
                return false;
            }
            long before = held.getLong(0);
            long after = function.applyAsLong(before);
            held.putLong(0, after);
            return after == before || process.writeWord(address + offset, held);
        }

        /** It says so once. At another offset, a new message has taken the place of one that was given up. */
        private boolean isDamagedBefore(Object message, long offset) {
            Long end = damaged.isEmpty() ? null : damaged.remove(message);
            return end != null && end == offset;
        }

        private void fetch(long offset, int length) {
            begin(offset);
            heldBytes = process.read(address + offset, held, length);
        }

        private void begin(long offset) {
            finish();
            heldFor = this;
            heldOffset = offset;
        }
    }

    /** Stores what was put off, and forgets what was read ahead, which the program may change from now on. */
    void finish() {
        RemoteMemory memory = heldFor;
        if (memory != null
                && unstoredMessage != null
                && !memory.process.write(memory.address + heldOffset, held, heldBytes)) {
            memory.damaged.put(unstoredMessage, heldOffset + heldBytes);
        }
        heldFor = null;
        heldBytes = 0;
        unstoredMessage = null;
    }

    /** The same, but what was read ahead stays. */
    void finishStores() {
        if (unstoredMessage != null) {
            finish();
        }
    }
}
