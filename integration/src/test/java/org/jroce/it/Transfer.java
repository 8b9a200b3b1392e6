package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import org.jroce.it.End.Done;
import org.jroce.it.End.Operation;
import org.jroce.it.End.Range;
import org.jroce.it.End.Remote;
import org.jroce.verbs.CompletionKind;
import org.jroce.verbs.CompletionStatus;

/** Messages between two connected ends, with every completion and every byte of both regions compared. */
final class Transfer {
    /** The last operation consumes a receive, whose completion shows even on UC that all messages have arrived. */
    static final List<Operation> WRITES_AND_SENDS =
            List.of(Operation.WRITE, Operation.WRITE_IMMEDIATE, Operation.SEND, Operation.SEND_IMMEDIATE);

    static final List<Operation> READS = List.of(Operation.READ);

    /** The gap between messages shows a wrongly written pad byte. Its size is odd, so that messages start unaligned. */
    private static final int GAP_BYTES = 13;

    /** Four different bytes, so that a wrong byte order shows. */
    private static final int FIRST_IMMEDIATE = 0xF1E2_D300;

    private static final int REQUESTER_SEED = 1;
    private static final int RESPONDER_SEED = -1;

    final List<Work> messages = new ArrayList<>();

    private final End requester;
    private final End responder;
    private final Range all;

    /** Plans each operation at each size, and fills both regions. A message has the same range at both ends. */
    Transfer(End requester, End responder, List<Operation> operations, int... sizesBytes) {
        this.requester = requester;
        this.responder = responder;
        Remote memory = responder.memory();
        int offset = GAP_BYTES;
        for (int bytes : sizesBytes) {
            for (Operation operation : operations) {
                int id = messages.size();
                messages.add(new Work(operation, id, new Range(offset, bytes), memory.plus(offset))
                        .with(FIRST_IMMEDIATE + id));
                offset += bytes + GAP_BYTES;
            }
        }
        all = new Range(0, offset);
        requester.fill(all, REQUESTER_SEED);
        responder.fill(all, RESPONDER_SEED);
    }

    void run() {
        postReceives();
        post();
        assertDelivered();
    }

    void postReceives() {
        for (Work message : messages) {
            if (message.operation().needsReceive()) {
                // A SEND gets more room than it needs, and a WRITE none.
                Range range = message.range();
                int roomBytes = message.operation().kind == CompletionKind.SEND ? range.bytes() + GAP_BYTES : 0;
                responder.postReceive(message.id(), new Range(range.offset(), roomBytes));
            }
        }
    }

    void post() {
        requester.post(messages);
    }

    void assertDelivered() {
        requester.assertCompletes(messages);
        byte[] here = End.pattern(all.bytes(), REQUESTER_SEED);
        byte[] there = End.pattern(all.bytes(), RESPONDER_SEED);
        for (Work message : messages) {
            if (message.operation().needsReceive()) {
                assertThat(responder.awaitCompletion()).as("%s", message).isEqualTo(receiptOf(message));
            }
            boolean read = message.operation() == Operation.READ;
            Range range = message.range();
            System.arraycopy(read ? there : here, range.offset(), read ? here : there, range.offset(), range.bytes());
        }
        assertHolds("requester", requester, here);
        assertHolds("responder", responder, there);
    }

    private void assertHolds(String role, End end, byte[] expected) {
        assertThat(Arrays.mismatch(end.read(all), expected))
                .as("the offset of the %s's first wrong byte, among %s", role, messages)
                .isEqualTo(-1);
    }

    private static Done receiptOf(Work message) {
        Operation operation = message.operation();
        return new Done(
                message.id(),
                CompletionStatus.SUCCESS,
                operation.kind == CompletionKind.SEND ? CompletionKind.RECEIVE : CompletionKind.RECEIVE_WRITE,
                message.range().bytes(),
                operation.hasImmediate ? OptionalInt.of((int) message.operand()) : OptionalInt.empty(),
                OptionalInt.empty());
    }
}
