package org.jroce.transport.fuzz;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.jroce.transport.memory.DirectMemory;
import org.jroce.transport.memory.Memory;
import org.jroce.transport.memory.Region;
import org.jroce.transport.memory.RegionTable;
import org.jroce.transport.memory.Rights;

/** Every {@link Area} in one block, with secret guards between them, and a record of which bytes may change. */
final class GuardedMemory {
    private static final int GUARD_BYTES = 512;
    private static final int STRIDE = GUARD_BYTES + Area.BYTES;
    private static final int TOTAL_BYTES = Area.ALL.length * STRIDE + GUARD_BYTES;

    private final ByteBuffer block = ByteBuffer.allocateDirect(TOTAL_BYTES);
    private final byte[] expected = new byte[TOTAL_BYTES];
    private final BitSet mayChange = new BitSet(TOTAL_BYTES);
    private final Map<Area, Region> regions = new EnumMap<>(Area.class);
    private final RegionTable table;
    private final byte secret;
    private boolean closed;

    GuardedMemory(RegionTable table, byte secret) {
        this.table = table;
        this.secret = secret;
        Arrays.fill(expected, secret);
        Memory whole = DirectMemory.of(block);
        for (Area area : Area.ALL) {
            int start = startOf(area);
            regions.put(area, table.register(area.domain, area.rights, new Window(whole, start)));
            if (!area.secret) {
                Arrays.fill(expected, start, start + Area.BYTES, (byte) area.ordinal());
            }
        }
        block.put(0, expected);
    }

    Region region(Area area) {
        return regions.get(area);
    }

    /** A receive, READ or atomic was posted on this range. It opens only what the request is entitled to. */
    void offer(FuzzedQp lane, Area area, int offset, int length) {
        int from = Math.max(offset, 0);
        int to = Math.min(offset + length, Area.BYTES);
        boolean writable = (area.rights & Rights.LOCAL_WRITE) != 0 && isRegistered(area);
        if (writable && lane.domain == area.domain && from < to) {
            mayChange.set(startOf(area) + from, startOf(area) + to);
        }
    }

    /** A peer's WRITE or atomic names this range. It opens only if the key, domain, rights and bounds allow it all. */
    void request(FuzzedQp lane, int key, int right, long address, long length) {
        for (Area area : Area.ALL) {
            long offset = address - region(area).address();
            boolean entitled = key == region(area).key()
                    && lane.domain == area.domain
                    && (lane.rights() & area.rights & right) != 0;
            if (entitled && isRegistered(area) && offset >= 0 && offset <= Area.BYTES - length) {
                mayChange.set(startOf(area) + (int) offset, startOf(area) + (int) (offset + length));
            }
        }
    }

    private boolean isRegistered(Area area) {
        return !closed || area != Area.CLOSING;
    }

    void close() {
        if (!closed) {
            requireIntact();
            closed = true;
            table.deregister(region(Area.CLOSING));
            int start = startOf(Area.CLOSING);
            Arrays.fill(expected, start, start + Area.BYTES, secret);
            block.put(start, expected, start, Area.BYTES);
            mayChange.clear(start, start + Area.BYTES);
        }
    }

    byte get(Area area, int offset) {
        return block.get(startOf(area) + offset);
    }

    void requireIntact() {
        for (int from = mayChange.nextClearBit(0); from < TOTAL_BYTES; ) {
            int next = mayChange.nextSetBit(from);
            int to = next < 0 ? TOTAL_BYTES : next;
            int index = block.slice(from, to - from).mismatch(ByteBuffer.wrap(expected, from, to - from));
            if (index >= 0) {
                Area area = Area.ALL[Math.min((from + index) / STRIDE, Area.ALL.length - 1)];
                throw new AssertionError(
                        "protected memory changed, at offset " + (from + index - startOf(area)) + " from " + area);
            }
            from = mayChange.nextClearBit(to);
        }
    }

    private static int startOf(Area area) {
        return area.ordinal() * STRIDE + GUARD_BYTES;
    }

    /** It checks no bounds, so only the engine's own checks stand between a packet and the guards. */
    private record Window(Memory whole, int start) implements Memory {
        @Override
        public long lengthBytes() {
            return Area.BYTES;
        }

        @Override
        public boolean read(long offset, MutableDirectBuffer destination, int index, int length, long followingBytes) {
            return whole.read(start + offset, destination, index, length, followingBytes);
        }

        @Override
        public boolean write(
                long offset, DirectBuffer source, int index, int length, long followingBytes, Object message) {
            return whole.write(start + offset, source, index, length, followingBytes, message);
        }

        @Override
        public boolean update(long offset, LongUnaryOperator function) {
            return whole.update(start + offset, function);
        }
    }
}
