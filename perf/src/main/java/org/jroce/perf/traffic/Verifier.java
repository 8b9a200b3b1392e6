package org.jroce.perf.traffic;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jroce.perf.measure.Tally;
import org.jroce.perf.plan.TestOperation;
import org.jroce.verbs.Completion;
import org.jroce.verbs.Transport;
import org.jspecify.annotations.Nullable;

/**
 * Gives each message bytes of its own, and compares them wherever they land: at the receiver for a SEND or WRITE, which
 * carries its number as immediate data, and at the requester for a READ or an atomic.
 */
public final class Verifier {
    /** How many turns of the row a UC sender may be ahead, for its bytes still to be known for what they are. */
    private static final int TURNS_LOOKED_AHEAD = 1024;

    /** Shared among the QPs. Each remembers at least 1024 messages, and they take 2 MiB together. */
    private static final int REMEMBERED_MESSAGES = 1 << 24;

    private final List<SeenNumbers> seen;
    private final Layout layout;
    private final TestOperation operation;
    private long checked;
    private long checkedBytes;
    private long wrong;
    private long overwritten;
    private long duplicates;
    private @Nullable String firstFault;

    Verifier(Lanes lanes) {
        this.layout = lanes.layout();
        this.operation = layout.terms().operation();
        int span = REMEMBERED_MESSAGES / lanes.all().size();
        this.seen = layout.terms().transport() == Transport.RC
                ? List.of()
                : lanes.all().stream().map(lane -> new SeenNumbers(span)).toList();
        for (Lane lane : lanes.all()) {
            boolean isRead = operation == TestOperation.READ && lane.targetBytes.capacity() == layout.rowBytes();
            for (int slot = 0; isRead && slot < layout.slots(); slot++) {
                MessagePattern.fill(lane.targetBytes, layout.targetOffset(slot), layout.slotBytes(), lane.index, slot);
            }
        }
    }

    public Tally.Checked checked() {
        return new Tally.Checked(checked, checkedBytes, wrong, overwritten, duplicates);
    }

    /** Numbers start again with each size. */
    void beginSize() {
        seen.forEach(SeenNumbers::clear);
    }

    public Optional<String> firstFault() {
        return Optional.ofNullable(firstFault);
    }

    void prepare(Lane lane, long message, int length) {
        int offset = layout.localOffset(message);
        if (operation.isReadOrAtomic()) {
            lane.localBytes.put(offset, (byte) ~firstByteFetched(lane, message)); // So that no old result can pass.
        } else {
            MessagePattern.fill(lane.localBytes, offset, length, lane.index, patternOf(message, length));
        }
    }

    void checkFetched(Lane lane, long message, int length) {
        int offset = layout.localOffset(message);
        if (operation == TestOperation.READ) {
            count(length, compare(lane, message, message % layout.slots(), lane.localBytes, offset, length));
            return;
        }
        long word = inOwnOrder(lane.localBytes.getLong(offset));
        count(length, word == message ? null : onQp(lane, "atomic " + message + " found " + word + " in the word"));
    }

    /** Returns false for a duplicate, which UC and UD pass on like any other message. */
    boolean checkArrived(Lane lane, Completion completion, ByteBuffer received, int receivedOffset, int length) {
        // Only the low half of its number travels, and on UC and UD some messages never come.
        long message = lane.arrived + (completion.immediate() - (int) lane.arrived);
        if (message < 0 || (message != lane.arrived && layout.terms().transport() == Transport.RC)) {
            count(length, onQp(lane, "message " + message + " came in place of message " + lane.arrived));
            return true;
        }
        if (!seen.isEmpty() && !seen.get(lane.index).add(message)) {
            duplicates++;
            return false;
        }
        ByteBuffer bytes = operation.isSend() ? received : lane.targetBytes;
        int offset = operation.isSend() ? receivedOffset : layout.targetOffset(message);
        String fault = compare(lane, message, patternOf(message, length), bytes, offset, length);
        if (fault != null && isOverwritten(lane, message, offset, length)) {
            overwritten++;
        } else {
            count(length, fault);
        }
        return true;
    }

    private boolean isOverwritten(Lane lane, long message, int offset, int length) {
        if (layout.terms().transport() != Transport.UC || !operation.isWrite()) {
            return false;
        }
        int headBytes = Math.min(length, Long.BYTES);
        return LongStream.rangeClosed(1, TURNS_LOOKED_AHEAD)
                .map(turn -> patternOf(message + turn * layout.slots(), length))
                .anyMatch(pattern ->
                        MessagePattern.firstWrongByte(lane.targetBytes, offset, headBytes, lane.index, pattern)
                                == MessagePattern.INTACT);
    }

    private byte firstByteFetched(Lane lane, long message) {
        return operation == TestOperation.READ
                ? MessagePattern.expectedByte(0, lane.index, message % layout.slots())
                : (byte) (inOwnOrder(message) >>> 56);
    }

    private static @Nullable String compare(
            Lane lane, long message, long pattern, ByteBuffer bytes, int offset, int length) {
        int index = MessagePattern.firstWrongByte(bytes, offset, length, lane.index, pattern);
        if (index == MessagePattern.INTACT) {
            return null;
        }
        return onQp(
                lane,
                String.format(
                        Locale.ROOT,
                        "byte %d of message %d is 0x%02x and should be 0x%02x",
                        index,
                        message,
                        bytes.get(offset + index),
                        MessagePattern.expectedByte(index, lane.index, pattern)));
    }

    private void count(int length, @Nullable String fault) {
        checked++;
        checkedBytes += length;
        if (fault != null && wrong++ == 0) {
            firstFault = fault;
        }
    }

    /** Numbers start again with each size, and the bytes must not. */
    private static long patternOf(long message, int length) {
        return message ^ (long) length << Integer.SIZE;
    }

    /** An atomic's word is in the machine's byte order, and a view reads big-endian. */
    private static long inOwnOrder(long word) {
        return ByteOrder.nativeOrder().equals(ByteOrder.BIG_ENDIAN) ? word : Long.reverseBytes(word);
    }

    private static String onQp(Lane lane, String fault) {
        return "on QP number " + lane.index + ", " + fault;
    }
}
