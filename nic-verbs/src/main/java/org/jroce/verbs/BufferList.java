package org.jroce.verbs;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Objects;
import org.agrona.MutableDirectBuffer;
import org.jroce.transport.queue.PostRecord;
import org.jroce.verbs.internal.core.Arguments;
import org.jspecify.annotations.Nullable;

/** The local buffers of a request that is being put together. */
final class BufferList {
    private final @Nullable MemoryRegion[] regions = new MemoryRegion[PostRecord.MAX_ENTRIES];
    private final long[] offsets = new long[PostRecord.MAX_ENTRIES];
    private final int[] lengths = new int[PostRecord.MAX_ENTRIES];
    private int count;

    int count() {
        return count;
    }

    long lengthBytes() {
        return Arrays.stream(lengths, 0, count).asLongStream().sum();
    }

    void clear() {
        count = 0;
    }

    void add(MemoryRegion region, long offset, int length) {
        Objects.checkFromIndexSize(offset, length, region.length());
        Arguments.range("the buffers per request", count + 1, 0, PostRecord.MAX_ENTRIES);
        regions[count] = region;
        offsets[count] = offset;
        lengths[count++] = length;
    }

    void addWhole(MemoryRegion region) {
        add(region, 0, Arguments.range("a buffer's length", region.length(), 0, Integer.MAX_VALUE));
    }

    void requireOpenRegionsOf(Device device) {
        for (int i = 0; i < count; i++) {
            MemoryRegion region = requireNonNull(regions[i]);
            region.requireOpen();
            if (!region.device.equals(device)) {
                throw new IllegalArgumentException("the request names a region of another device");
            }
        }
    }

    int recordLength() {
        return PostRecord.HEADER_LENGTH + count * PostRecord.ENTRY_LENGTH;
    }

    void writeTo(MutableDirectBuffer record, int index) {
        for (int i = 0; i < count; i++) {
            MemoryRegion region = requireNonNull(regions[i]);
            int entry = index + PostRecord.HEADER_LENGTH + i * PostRecord.ENTRY_LENGTH;
            record.putLong(entry + PostRecord.ENTRY_ADDRESS, region.address() + offsets[i]);
            record.putInt(entry + PostRecord.ENTRY_BYTES, lengths[i]);
            record.putInt(entry + PostRecord.ENTRY_LKEY, region.localKey());
        }
    }
}
