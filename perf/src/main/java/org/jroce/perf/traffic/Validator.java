package org.jroce.perf.traffic;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jroce.verbs.MemoryRegion;
import org.jspecify.annotations.Nullable;

/** Fills the memory of a {@link ValidationLayout}, and compares each chunk once its marker says that it is whole. */
public final class Validator {
    /** A view of a region spans no more than this. */
    private static final int VIEW_BYTES = 1 << 30;

    /** Each poll scans only this many QPs, so that thousands do not slow it. A ring takes many polls to wrap. */
    private static final int QPS_PER_SCAN = 16;

    private final ValidationLayout layout;
    private final List<TestQp> qps;
    private final boolean receivesData;
    private final List<ByteBuffer> views;
    private final long[] nextChunks;
    private int nextQp;
    private long compared;
    private long skipped;
    private long wrong;
    private @Nullable String firstFault;

    /** @param skipped chunks that the next round may have reached before they could be compared */
    public record Comparison(long messages, long bytes, long skipped, long wrong) {}

    Validator(TestQps qps, ValidationLayout layout) {
        MemoryRegion region = qps.all().get(0).local;
        this.layout = layout;
        this.qps = qps.all();
        this.receivesData = qps.layout().receivesData();
        this.views = LongStream.iterate(0, offset -> offset < region.length(), offset -> offset + VIEW_BYTES)
                .mapToObj(offset -> region.buffer(offset, (int) Math.min(VIEW_BYTES, region.length() - offset))
                        .order(ByteOrder.nativeOrder()))
                .toList();
        this.nextChunks = new long[layout.queuePairs()];
        long offset = 0;
        for (byte pattern = 1; pattern <= ValidationLayout.PATTERNS; pattern++) {
            for (int i = 0; i < layout.messageBytes(); i++, offset++) {
                viewAt(offset).put(indexOf(offset), pattern);
            }
        }
        // A READ requester watches its atomics' results, so markers start at 1 to differ from the initial 0.
        for (offset = layout.markersOffset(); layout.reads() && offset < layout.resultsOffset(); offset += Long.BYTES) {
            viewAt(offset).putLong(indexOf(offset), 1);
        }
    }

    public boolean receivesData() {
        return receivesData;
    }

    public Optional<String> firstFault() {
        return Optional.ofNullable(firstFault);
    }

    void scan() {
        for (int i = 0; receivesData && i < Math.min(qps.size(), QPS_PER_SCAN); i++) {
            scan(nextQp);
            nextQp = (nextQp + 1) % qps.size();
        }
    }

    /** Call this once, after the run. It also compares the messages after the last marker, which perftest skips. */
    public Comparison finish() {
        for (TestQp testQp : receivesData ? qps : List.<TestQp>of()) {
            long messages =
                    layout.reads() ? testQp.completed : testQp.qp.counters().getOrDefault("rx_write_requests", 0L);
            scan(testQp.index);
            long unmarked = messages - nextChunks[testQp.index] * layout.messagesPerChunk();
            if (unmarked > 0) {
                compare(testQp.index, nextChunks[testQp.index], Math.min(unmarked, layout.messagesPerChunk()));
            }
        }
        return new Comparison(compared, compared * layout.messageBytes(), skipped, wrong);
    }

    private void scan(int qpIndex) {
        // The loop is bounded, because the peer can write any number into a marker.
        for (int i = 0; i < layout.chunks() && isWhole(qpIndex, nextChunks[qpIndex]); i++) {
            long chunk = nextChunks[qpIndex]++;
            if (isWhole(qpIndex, chunk + layout.chunks() - 1)) {
                skipped++;
            } else {
                compare(qpIndex, chunk, layout.messagesPerChunk());
            }
        }
    }

    private boolean isWhole(int qpIndex, long chunk) {
        long offset =
                (layout.reads() ? layout.resultsOffset() : layout.markersOffset()) + layout.wordOffset(qpIndex, chunk);
        return viewAt(offset).getLong(indexOf(offset)) > chunk / layout.chunks();
    }

    private void compare(int qpIndex, long chunk, long messages) {
        long start = layout.ringOffset(qpIndex) + layout.offsetInRing(chunk * layout.messagesPerChunk());
        long end = start + messages * layout.messageBytes();
        byte expected = layout.patternOf(chunk);
        long at = firstOtherByte(start, end, expected);
        compared += messages;
        if (at < end && wrong++ == 0) {
            firstFault = String.format(
                    Locale.ROOT,
                    "QP %d, Chunk %d, Offset %d (expected 0x%02x, got 0x%02x)",
                    qpIndex,
                    chunk % layout.chunks(),
                    at - start,
                    expected,
                    viewAt(at).get(indexOf(at)));
        }
    }

    /** The offset of the first byte that differs from the expected one, or {@code end} if none does. */
    private long firstOtherByte(long start, long end, byte expected) {
        long word = 0x0101_0101_0101_0101L * expected;
        long at = start;
        while (at < end) {
            ByteBuffer view = viewAt(at);
            int first = indexOf(at);
            int limit = (int) Math.min(VIEW_BYTES, first + end - at);
            int index = first;
            while (index <= limit - Long.BYTES && view.getLong(index) == word) {
                index += Long.BYTES;
            }
            while (index < limit && view.get(index) == expected) {
                index++;
            }
            at += index - first;
            if (index < limit) {
                break;
            }
        }
        return at;
    }

    private ByteBuffer viewAt(long offset) {
        return views.get((int) (offset / VIEW_BYTES));
    }

    private static int indexOf(long offset) {
        return (int) (offset % VIEW_BYTES);
    }
}
