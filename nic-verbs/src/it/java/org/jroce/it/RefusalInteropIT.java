package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.util.List;
import java.util.stream.Stream;
import org.jroce.it.End.Done;
import org.jroce.it.End.Operation;
import org.jroce.it.End.Range;
import org.jroce.it.End.Remote;
import org.jroce.verbs.CompletionStatus;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Requests that the responder must refuse: the statuses at both ends, and that its memory stays as it was. */
class RefusalInteropIT extends AgainstSoftRoce {
    private static final int BACKGROUND_SEED = -1;
    private static final Range TAIL = new Range(End.MEMORY_BYTES - 104, 104);
    private static final Range LARGER_THAN_TAIL = new Range(0, TAIL.bytes() + 1);

    @ParameterizedTest
    @EnumSource
    void rnrRetriesRunOut(Direction direction) {
        connect(direction, new QpSettings().rnrRetries(2));

        requester.post(Operation.SEND, 1, new Range(0, 100), responder.memory(), 0);

        assertThat(requester.awaitCompletion().status()).isEqualTo(CompletionStatus.RNR_RETRY_EXCEEDED);
    }

    @ParameterizedTest
    @EnumSource
    void aBadKeyIsRefusedAndWhatFollowsIsFlushed(Direction direction) {
        connect(direction, new QpSettings());
        Range range = new Range(0, 2501);
        responder.fill(range, BACKGROUND_SEED);
        Remote good = responder.memory();

        requester.post(Operation.WRITE, 1, range, new Remote(good.address(), good.key() ^ 1), 0);
        requester.post(Operation.WRITE, 2, range, good, 0);

        assertThat(List.of(requester.awaitCompletion(), requester.awaitCompletion()))
                .extracting(Done::id, Done::status)
                .containsExactly(tuple(1L, CompletionStatus.REMOTE_ACCESS_ERROR), tuple(2L, CompletionStatus.FLUSHED));
        assertThat(responder.read(range)).isEqualTo(End.pattern(range.bytes(), BACKGROUND_SEED));
    }

    static Stream<Arguments> directionsAndAccesses() {
        return eachDirectionWith(Operation.WRITE, Operation.READ);
    }

    @ParameterizedTest
    @MethodSource("directionsAndAccesses")
    void oneBytePastTheRegionIsRefused(Direction direction, Operation operation) {
        connect(direction, new QpSettings());

        assertRefused(
                new Work(operation, 1, LARGER_THAN_TAIL, tail()),
                CompletionStatus.REMOTE_ACCESS_ERROR,
                CompletionStatus.FLUSHED);
    }

    /** libibverbs refuses to post such a request, so the roles cannot be swapped. */
    @Test
    void softRoceRefusesAMisalignedAtomic() {
        connect(Direction.JROCE_TO_RXE, new QpSettings());

        assertRefused(
                Work.fetchAndAdd(1, 0, tail().plus(4), 1),
                CompletionStatus.REMOTE_INVALID_REQUEST,
                CompletionStatus.FLUSHED);
    }

    @Test
    void jroceRefusesASendLargerThanItsBuffer() {
        connect(Direction.RXE_TO_JROCE, new QpSettings());

        assertRefused(
                new Work(Operation.SEND, 1, LARGER_THAN_TAIL, tail()),
                CompletionStatus.REMOTE_INVALID_REQUEST,
                CompletionStatus.LOCAL_LENGTH_ERROR);
    }

    /** Soft-RoCE reports an error in its own receive request, while jroce reports an invalid SEND. */
    @Test
    void softRoceRefusesASendLargerThanItsBuffer() {
        connect(Direction.JROCE_TO_RXE, new QpSettings());

        assertRefused(
                new Work(Operation.SEND, 1, LARGER_THAN_TAIL, tail()),
                CompletionStatus.REMOTE_OPERATION_ERROR,
                CompletionStatus.LOCAL_OPERATION_ERROR);
    }

    @Test
    void jroceRefusesToInvalidateARegion() {
        connect(Direction.RXE_TO_JROCE, new QpSettings());

        assertRefused(
                new Work(Operation.SEND_INVALIDATE, 1, new Range(0, 8), tail()),
                CompletionStatus.REMOTE_INVALID_REQUEST,
                CompletionStatus.REMOTE_INVALID_REQUEST);
        assertThat(jroce.counter("resp_invalid_request")).isOne();
    }

    private Remote tail() {
        return responder.memory().plus(TAIL.offset());
    }

    /** A receive that the request did not take is flushed, which shows that the responder's QP has failed too. */
    private void assertRefused(Work request, CompletionStatus ofRequest, CompletionStatus ofReceive) {
        responder.fill(TAIL, BACKGROUND_SEED);
        responder.postReceive(2, TAIL);

        requester.post(List.of(request));

        assertThat(List.of(requester.awaitCompletion(), responder.awaitCompletion()))
                .extracting(Done::id, Done::status)
                .containsExactly(tuple(request.id(), ofRequest), tuple(2L, ofReceive));
        assertThat(responder.read(TAIL)).isEqualTo(End.pattern(TAIL.bytes(), BACKGROUND_SEED));
        assertThat(requester.read(request.range())).containsOnly(0);
    }
}
