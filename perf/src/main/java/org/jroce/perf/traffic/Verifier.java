package org.jroce.perf.traffic;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jroce.perf.measure.TestTotals;
import org.jroce.perf.plan.TestOperation;
import org.jroce.verbs.Completion;
import org.jroce.verbs.Transport;
import org.jspecify.annotations.Nullable;

/**
 * Gives each message a unique payload, and compares it where it lands: at the receiver for a SEND or WRITE, which
 * carries its number as immediate data, and at the requester for a READ or an atomic.
 */
public final class Verifier {
    /** How many laps of the slots a UC sender may be ahead, for an overwritten slot still to be recognised. */
    private static final int LAPS_LOOKED_AHEAD = 1024;

    /** The message numbers remembered to find duplicates, over all QPs. That is 2 MiB, and at least 1024 per QP. */
    private static final int REMEMBERED_MESSAGES = 1 << 24;

    private final List<DuplicateFilter> seen;
    private final TestQps qps;
    private final Layout layout;
    private final TestOperation operation;
    private long checked;
    private long checkedBytes;
    private long wrong;
    private long overwritten;
    private long duplicates;
    private @Nullable String firstFault;

    Verifier(TestQps qps) {
        this.qps = qps;
        this.layout = qps.layout();
        this.operation = layout.test().operation();
        int span = REMEMBERED_MESSAGES / qps.all().size();
        this.seen = layout.test().transport() == Transport.RC
                ? List.of()
                : qps.all().stream().map(testQp -> new DuplicateFilter(span)).toList();
        for (TestQp testQp : qps.all()) {
            boolean isRead = operation == TestOperation.READ && testQp.targetBytes.capacity() == layout.rowBytes();
            for (int slot = 0; isRead && slot < layout.slots(); slot++) {
                MessagePattern.fill(
                        testQp.targetBytes, layout.targetOffset(slot), layout.slotBytes(), testQp.index, slot);
            }
        }
    }

    public TestTotals.Checked checked() {
        return new TestTotals.Checked(checked, checkedBytes, wrong, overwritten, duplicates);
    }

    /** Numbers start again with each size. */
    void beginSize() {
        seen.forEach(DuplicateFilter::clear);
    }

    public Optional<String> firstFault() {
        return Optional.ofNullable(firstFault);
    }

    void prepare(TestQp testQp, long message, int length) {
        int offset = layout.localOffset(message);
        if (operation.isReadOrAtomic()) {
            testQp.localBytes.put(
                    offset, (byte) ~firstResponseByte(testQp, message)); // So that no old result can pass.
        } else {
            MessagePattern.fill(testQp.localBytes, offset, length, testQp.index, patternOf(message, length));
        }
    }

    void checkResponse(TestQp testQp, long message, int length) {
        int offset = layout.localOffset(message);
        if (operation == TestOperation.READ) {
            count(length, compare(testQp, message, message % layout.slots(), testQp.localBytes, offset, length));
            return;
        }
        long word = inOwnOrder(testQp.localBytes.getLong(offset));
        count(length, word == message ? null : onQp(testQp, "atomic " + message + " found " + word + " in the word"));
    }

    /** Returns false for a duplicate, which UC and UD pass on like any other message. */
    boolean checkArrived(TestQp testQp, Completion completion, ByteBuffer received, int receivedOffset, int length) {
        // Immediate data holds only the low 32 bits of the number, and UC and UD may lose messages.
        long message = testQp.arrived + (completion.immediate() - (int) testQp.arrived);
        if (message < 0 || (message != testQp.arrived && layout.test().transport() == Transport.RC)) {
            count(length, onQp(testQp, "message " + message + " came in place of message " + testQp.arrived));
            return true;
        }
        if (!seen.isEmpty() && !seen.get(qps.positionOf(testQp)).add(message)) {
            duplicates++;
            return false;
        }
        ByteBuffer bytes = operation.isSend() ? received : testQp.targetBytes;
        int offset = operation.isSend() ? receivedOffset : layout.targetOffset(message);
        String fault = compare(testQp, message, patternOf(message, length), bytes, offset, length);
        if (fault != null && isOverwritten(testQp, message, offset, length)) {
            overwritten++;
        } else {
            count(length, fault);
        }
        return true;
    }

    private boolean isOverwritten(TestQp testQp, long message, int offset, int length) {
        if (layout.test().transport() != Transport.UC || !operation.isWrite()) {
            return false;
        }
        int headBytes = Math.min(length, Long.BYTES);
        return LongStream.rangeClosed(1, LAPS_LOOKED_AHEAD)
                .map(lap -> patternOf(message + lap * layout.slots(), length))
                .anyMatch(pattern ->
                        MessagePattern.firstWrongByte(testQp.targetBytes, offset, headBytes, testQp.index, pattern)
                                == MessagePattern.INTACT);
    }

    private byte firstResponseByte(TestQp testQp, long message) {
        return operation == TestOperation.READ
                ? MessagePattern.expectedByte(0, testQp.index, message % layout.slots())
                : (byte) (inOwnOrder(message) >>> 56);
    }

    private static @Nullable String compare(
            TestQp testQp, long message, long pattern, ByteBuffer bytes, int offset, int length) {
        int index = MessagePattern.firstWrongByte(bytes, offset, length, testQp.index, pattern);
        if (index == MessagePattern.INTACT) {
            return null;
        }
        return onQp(
                testQp,
                String.format(
                        Locale.ROOT,
                        "byte %d of message %d is 0x%02x and should be 0x%02x",
                        index,
                        message,
                        bytes.get(offset + index),
                        MessagePattern.expectedByte(index, testQp.index, pattern)));
    }

    private void count(int length, @Nullable String fault) {
        checked++;
        checkedBytes += length;
        if (fault != null && wrong++ == 0) {
            firstFault = fault;
        }
    }

    /** Message numbers restart with each size, so the size is mixed in to keep each payload unique. */
    private static long patternOf(long message, int length) {
        return message ^ (long) length << Integer.SIZE;
    }

    /** An atomic's word is in the machine's byte order, and a view reads big-endian. */
    private static long inOwnOrder(long word) {
        return ByteOrder.nativeOrder().equals(ByteOrder.BIG_ENDIAN) ? word : Long.reverseBytes(word);
    }

    private static String onQp(TestQp testQp, String fault) {
        return "on QP number " + testQp.index + ", " + fault;
    }
}
