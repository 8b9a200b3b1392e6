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
 * Copies bytes between packets and the programs' memory. A system call costs as much as copying about 16 KiB, so this
 * buffer combines the copies for several packets of one message. It holds one contiguous range of bytes: either data
 * that was read ahead, or data that has not been written to the program yet.
 */
final class RemoteMemoryBuffer {
    private static final int CAPACITY_BYTES = 1 << 16;

    /** One pass of the engine sends at most this many packets. */
    private static final int READ_AHEAD_PACKETS = 16;

    private final Struct buffer = new Struct(CAPACITY_BYTES);
    private @Nullable RemoteMemory bufferedRegion;
    private long bufferedOffset;
    private int bufferedBytes;

    /** The message whose bytes are in the buffer and have not been written yet, or null if there is none. */
    private @Nullable Object unwrittenMessage;

    /** A region of another process. */
    final class RemoteMemory implements Memory {
        private final ProcessMemory process;
        private final long address;
        private final long lengthBytes;

        /**
         * The messages for which a delayed write has failed. Each maps to the offset of its next packet, whose write
         * must report the failure.
         */
        private final Map<Object, Long> failedWrites = new HashMap<>();

        RemoteMemory(ProcessMemory process, long address, long lengthBytes) {
            this.process = process;
            this.address = address;
            this.lengthBytes = lengthBytes;
        }

        long addressOf(long offset) {
            return address + offset;
        }

        @Override
        public long lengthBytes() {
            return lengthBytes;
        }

        @Override
        public boolean read(long offset, MutableDirectBuffer destination, int index, int length, long followingBytes) {
            if (!equals(bufferedRegion)
                    || unwrittenMessage != null
                    || offset < bufferedOffset
                    || offset + length > bufferedOffset + bufferedBytes) {
                long wanted = Math.min(length + followingBytes, (long) length * READ_AHEAD_PACKETS);
                fetch(offset, (int) Math.min(wanted, CAPACITY_BYTES));
            }
            if (bufferedBytes < length) {
                return false;
            }
            destination.putBytes(index, buffer, (int) (offset - bufferedOffset), length);
            return true;
        }

        @Override
        public boolean write(
                long offset, DirectBuffer source, int index, int length, long followingBytes, Object message) {
            if (!equals(bufferedRegion)
                    || !message.equals(unwrittenMessage)
                    || offset != bufferedOffset + bufferedBytes
                    || length > CAPACITY_BYTES - bufferedBytes) {
                begin(offset);
                if (hasFailedBefore(message, offset)) {
                    return false;
                }
                unwrittenMessage = message;
            }
            buffer.putBytes(bufferedBytes, source, index, length);
            bufferedBytes += length;
            if (followingBytes > 0) {
                return true;
            }
            finish();
            return !hasFailedBefore(message, offset + length);
        }

        /** The update is atomic with respect to this NIC's other operations, but not to the program's own writes. */
        @Override
        public boolean update(long offset, LongUnaryOperator function) {
            fetch(offset, Long.BYTES);
            boolean wasRead = bufferedBytes == Long.BYTES;
            finish();
            if (!wasRead) {
                return false;
            }
            long before = buffer.getLong(0);
            long after = function.applyAsLong(before);
            buffer.putLong(0, after);
            return after == before || process.writeWord(address + offset, buffer);
        }

        /**
         * Reports a failed write only once. If the offset differs, the failed message was abandoned and a new message
         * is using the same object, so the failure does not apply.
         */
        private boolean hasFailedBefore(Object message, long offset) {
            Long end = failedWrites.isEmpty() ? null : failedWrites.remove(message);
            return end != null && end == offset;
        }

        private void fetch(long offset, int length) {
            begin(offset);
            bufferedBytes = process.read(address + offset, buffer, length);
        }

        private void begin(long offset) {
            finish();
            bufferedRegion = this;
            bufferedOffset = offset;
        }
    }

    /**
     * Writes the delayed bytes to the program. Also discards the bytes that were read ahead, because the program may
     * change them from now on.
     */
    void finish() {
        RemoteMemory memory = bufferedRegion;
        if (memory != null
                && unwrittenMessage != null
                && !memory.process.write(memory.address + bufferedOffset, buffer, bufferedBytes)) {
            memory.failedWrites.put(unwrittenMessage, bufferedOffset + bufferedBytes);
        }
        bufferedRegion = null;
        bufferedBytes = 0;
        unwrittenMessage = null;
    }

    /** Writes the delayed bytes to the program, but keeps the bytes that were read ahead. */
    void finishStores() {
        if (unwrittenMessage != null) {
            finish();
        }
    }
}
