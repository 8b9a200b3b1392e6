package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.jroce.it.End.Done;
import org.jroce.it.End.Operation;
import org.jroce.it.End.Range;
import org.jroce.it.End.Remote;
import org.jroce.verbs.CompletionStatus;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Compare-and-swap and fetch-and-add against Soft-RoCE, in both roles, alone and among other operations. */
class AtomicInteropIT extends AgainstSoftRoce {
    /**
     * Eight different bytes, so that a wrong byte order shows. Sums of this value carry into the upper half, and
     * overflow.
     */
    private static final long STEP = 0x8192_A3B4_C5D6_E7F8L;

    private static final long OTHER = 0x0102_0304_0506_0708L;

    /** The target, with a neighbour on each side that must stay zero. */
    private static final Range THREE_WORDS = new Range(0, 3 * Long.BYTES);

    @ParameterizedTest
    @MethodSource("directionsAndFamilies")
    void eachReturnsTheOldWordAndOnlyAHitSwaps(Direction direction, Subnet subnet) {
        connect(direction, new QpSettings().subnet(subnet).firstPsn(0xFF_FFFE));
        Remote word = word();

        assertResults(
                List.of(
                        Work.fetchAndAdd(0, 0, word, STEP),
                        Work.fetchAndAdd(1, 8, word, STEP),
                        Work.compareAndSwap(2, 16, word, 2 * STEP ^ Long.MIN_VALUE, -1),
                        Work.compareAndSwap(3, 24, word, 2 * STEP ^ 1, -1),
                        Work.compareAndSwap(4, 32, word, 2 * STEP, OTHER),
                        Work.fetchAndAdd(5, 40, word, -1)),
                0,
                STEP,
                2 * STEP,
                2 * STEP,
                2 * STEP,
                OTHER);

        assertThat(responder.words(THREE_WORDS)).containsExactly(0, OTHER - 1, 0);
    }

    @ParameterizedTest
    @EnumSource
    void aLostResultIsRepeatedAndNotWorkedOutAgain(Direction direction) {
        connect(direction, new QpSettings());
        guest.bridge.dropOnce(responderPort(), 0);

        assertResults(
                List.of(Work.compareAndSwap(0, 0, word(), 0, OTHER), Work.fetchAndAdd(1, 8, word(), STEP)), 0, OTHER);

        assertThat(guest.bridge.dropped(responderPort())).isOne();
        assertThat(responder.words(THREE_WORDS)).containsExactly(0, OTHER + STEP, 0);
    }

    @ParameterizedTest
    @MethodSource("directionsAndFamilies")
    void eachRunsOnceDespiteLoss(Direction direction, Subnet subnet) {
        connect(direction, new QpSettings().subnet(subnet).firstPsn(0xFF_FFC0));
        Remote word = word();
        List<Work> atomics = new ArrayList<>();
        long[] results = new long[150];
        long value = 0;
        for (int i = 0; i < results.length; i++) {
            int offset = i * Long.BYTES;
            boolean miss = i % 3 == 2;
            atomics.add(
                    i % 3 == 0
                            ? Work.fetchAndAdd(i, offset, word, STEP)
                            : Work.compareAndSwap(i, offset, word, miss ? ~value : value, value + STEP));
            results[i] = value;
            value += miss ? 0 : STEP;
        }
        guest.bridge.loseOnePercent();

        assertResults(atomics, results);

        assertThat(responder.words(THREE_WORDS)).containsExactly(0, value, 0);
        assertRecoveredFromLoss();
    }

    @ParameterizedTest
    @MethodSource("directionsAndFamilies")
    void aFencedSendCarriesWhatWasFetchedDespiteLoss(Direction direction, Subnet subnet) {
        connect(direction, new QpSettings().subnet(subnet).firstPsn(0xFF_FFE0));
        int rounds = 8;
        int bytes = 3000;
        int roundBytes = 8192;
        Remote memory = responder.memory();
        guest.bridge.loseOnePercent();

        // Each round's data goes out by WRITE, back by READ, and out again by SEND, behind the atomic's result.
        // Rounds must not overlap: Soft-RoCE never resends a fenced request while a later READ or atomic is open.
        for (int round = 1; round <= rounds; round++) {
            Range source = new Range(round * roundBytes, bytes);
            Range echo = new Range(source.offset() + bytes, Long.BYTES + bytes);
            Remote target = memory.plus(source.offset());
            requester.fill(source, round);
            responder.postReceive(round, echo);
            requester.perform(List.of(
                    new Work(Operation.WRITE, 0, source, target),
                    new Work(Operation.READ, 1, new Range(echo.offset() + Long.BYTES, bytes), target),
                    Work.fetchAndAdd(2, echo.offset(), memory.plus(Long.BYTES), STEP),
                    new Work(Operation.SEND, 3, echo, target).fenced()));
        }

        for (int round = 1; round <= rounds; round++) {
            int echo = round * roundBytes + bytes;
            assertThat(responder.awaitCompletion())
                    .extracting(Done::id, Done::status, Done::bytes)
                    .containsExactly((long) round, CompletionStatus.SUCCESS, Long.BYTES + bytes);
            assertThat(responder.words(new Range(echo, Long.BYTES))).containsExactly((round - 1) * STEP);
            assertThat(responder.read(new Range(echo + Long.BYTES, bytes))).isEqualTo(End.pattern(bytes, round));
        }
        assertThat(responder.words(THREE_WORDS)).containsExactly(0, rounds * STEP, 0);
        assertRecoveredFromLoss();
    }

    private Remote word() {
        return responder.memory().plus(Long.BYTES);
    }

    private void assertResults(List<Work> atomics, long... expected) {
        Range results = new Range(0, expected.length * Long.BYTES);
        // Nonzero bytes here show whether a result of zero is really stored.
        requester.fill(results, 1);
        requester.perform(atomics);
        assertThat(requester.words(results)).containsExactly(expected);
    }
}
