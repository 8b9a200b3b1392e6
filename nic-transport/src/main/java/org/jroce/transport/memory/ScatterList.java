package org.jroce.transport.memory;

import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.agrona.MutableDirectBuffer;

/** The local buffers of one work request, which together hold one message. */
public final class ScatterList {
    /** Two words an entry, its address and then its key beside its length, since queues hold thousands of lists. */
    private final long[] entries;

    private int count;
    private long lengthBytes;

    public ScatterList(int maxEntries) {
        this.entries = new long[2 * maxEntries];
    }

    public int maxEntries() {
        return entries.length / 2;
    }

    public long lengthBytes() {
        return lengthBytes;
    }

    public void clear() {
        count = 0;
        lengthBytes = 0;
    }

    public void add(long address, int length, int lkey) {
        if (length != 0) {
            entries[2 * count] = address;
            entries[2 * count + 1] = (long) lkey << 32 | Integer.toUnsignedLong(length);
            lengthBytes += length(count++);
        }
    }

    public void copyFrom(ScatterList other) {
        System.arraycopy(other.entries, 0, entries, 0, 2 * other.count);
        count = other.count;
        lengthBytes = other.lengthBytes;
    }

    /** Whether every entry lies in a region that grants these rights. */
    public boolean isAccessible(Domain domain, int rights) {
        for (int i = 0; i < count; i++) {
            Region region = domain.find(lkey(i));
            if (region == null || !region.allows(rights) || !region.contains(address(i), length(i))) {
                return false;
            }
        }
        return true;
    }

    /** Copies part of the message out. False if a key or range is bad. */
    public boolean gather(Domain domain, long messageOffset, MutableDirectBuffer to, int index, int length) {
        return copy(domain, messageOffset, to, index, length, Rights.LOCAL_READ, false);
    }

    /** Copies part of the message in. False if a key, range or right is bad. */
    public boolean scatter(
            Domain domain, long messageOffset, MutableDirectBuffer from, int index, int length, boolean endsMessage) {
        return copy(domain, messageOffset, from, index, length, Rights.LOCAL_WRITE, endsMessage);
    }

    private boolean copy(
            Domain domain,
            long messageOffset,
            MutableDirectBuffer frame,
            int start,
            int length,
            int rights,
            boolean endsMessage) {
        int index = start;
        int left = length;
        long skip = messageOffset;
        for (int i = 0; i < count && left > 0; i++) {
            if (skip >= length(i)) {
                skip -= length(i);
                continue;
            }
            int part = (int) Math.min(left, length(i) - skip);
            Region region = domain.find(lkey(i));
            if (region == null || !region.allows(rights)) {
                return false;
            }
            long followingBytes = endsMessage ? 0 : length(i) - skip - part;
            boolean copied = rights == Rights.LOCAL_WRITE
                    ? region.write(address(i) + skip, frame, index, part, followingBytes, this)
                    : region.read(address(i) + skip, frame, index, part, followingBytes);
            if (!copied) {
                return false;
            }
            index += part;
            left -= part;
            skip = 0;
        }
        return left == 0;
    }

    private long address(int entry) {
        return entries[2 * entry];
    }

    private long length(int entry) {
        return entries[2 * entry + 1] & 0xFFFF_FFFFL;
    }

    private int lkey(int entry) {
        return (int) (entries[2 * entry + 1] >>> 32);
    }

    @Override
    public String toString() {
        return IntStream.range(0, count)
                .mapToObj(i -> String.format("%d bytes at 0x%x, L_Key 0x%08x", length(i), address(i), lkey(i)))
                .collect(Collectors.joining("; ", "[", "]"));
    }
}
