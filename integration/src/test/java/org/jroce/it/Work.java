package org.jroce.it;

import org.jroce.it.End.Operation;
import org.jroce.it.End.Range;
import org.jroce.it.End.Remote;

/**
 * A send request for either stack. An operation ignores the parts that it has no use for.
 *
 * @param target on UD, only its key counts, as the Q_Key
 * @param operand the immediate data, the addend or the value to compare with
 */
record Work(
        Operation operation,
        long id,
        Range range,
        Remote target,
        long operand,
        long swap,
        boolean fence,
        boolean solicited) {
    Work(Operation operation, long id, Range range, Remote target) {
        this(operation, id, range, target, 0, 0, false, false);
    }

    static Work fetchAndAdd(long id, int resultOffset, Remote word, long addend) {
        return new Work(Operation.FETCH_AND_ADD, id, new Range(resultOffset, Long.BYTES), word).with(addend);
    }

    static Work compareAndSwap(long id, int resultOffset, Remote word, long expected, long swap) {
        Range result = new Range(resultOffset, Long.BYTES);
        return new Work(Operation.COMPARE_AND_SWAP, id, result, word, expected, swap, false, false);
    }

    static Work datagram(Operation operation, long id, Range range, int qkey) {
        return new Work(operation, id, range, new Remote(0, qkey));
    }

    Work with(long newOperand) {
        return new Work(operation, id, range, target, newOperand, swap, fence, solicited);
    }

    Work fenced() {
        return new Work(operation, id, range, target, operand, swap, true, solicited);
    }

    Work soliciting() {
        return new Work(operation, id, range, target, operand, swap, fence, true);
    }
}
