package org.jroce.cli.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.jroce.cli.wire.End.Done;
import org.jroce.cli.wire.End.Operation;
import org.jroce.cli.wire.End.Range;
import org.jroce.cli.wire.End.Remote;
import org.jroce.verbs.CompletionKind;
import org.jroce.verbs.CompletionStatus;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** jroce's verbs against libibverbs on Soft-RoCE, each in both roles, with every byte and completion compared. */
@ExtendWith(SoftRoce.Shared.class)
class VerbsInteropIT {
    private static final int PATH_MTU_BYTES = 1024;
    private static final int FIRST_PSN = 0x12_3456;
    private static final int BACKGROUND_SEED = -1;

    /** Left between messages, where a stray pad byte would show. Odd, so that messages start unaligned. */
    private static final int GAP_BYTES = 13;

    private SoftRoce guest;
    private JroceEnd jroce;
    private GuestEnd rxe;
    private End requester;
    private End responder;

    enum Direction {
        JROCE_TO_RXE,
        RXE_TO_JROCE
    }

    private record Message(int id, Operation operation, Range range) {
        /** Four different bytes, so that their order counts. */
        int immediate() {
            return 0xF1E2_D300 + id;
        }
    }

    @BeforeEach
    void open(SoftRoce guest) {
        this.guest = guest;
        guest.setMtu(9000);
        rxe = new GuestEnd(guest);
        jroce = new JroceEnd(guest.host);
    }

    @AfterEach
    void close() {
        CloseHelper.closeAll(jroce, rxe);
    }

    static Stream<Arguments> directionsAndPathMtus() {
        return Stream.of(Direction.values())
                .flatMap(direction -> Stream.of(256, 1024, 4096).map(mtuBytes -> arguments(direction, mtuBytes)));
    }

    @ParameterizedTest
    @MethodSource("directionsAndPathMtus")
    void everyOperationAndPadCountArrivesIntact(Direction direction, int mtu) {
        connect(direction, FIRST_PSN, mtu, End.RNR_FOR_EVER);

        transfer(everyOperation(0, 1, 2, 3, 4, mtu - 1, mtu, mtu + 1, 2 * mtu, 3 * mtu + 2, 3 * mtu + 3, 20_001));
    }

    @ParameterizedTest
    @EnumSource
    void psnsWrapInTheMiddleOfAMessage(Direction direction) {
        connect(direction, 0xFF_FFFD, PATH_MTU_BYTES, End.RNR_FOR_EVER);

        transfer(everyOperation(10_001, 1));
    }

    @ParameterizedTest
    @EnumSource
    void bytesSurviveLossEachWayAndAWrap(Direction direction) {
        connect(direction, 0xFF_FF00, PATH_MTU_BYTES, End.RNR_FOR_EVER);
        guest.bridge.loseOnePercent();

        transfer(everyOperation(0, 1, 2502, 65_536, 3, 100_001, 1024, 30_000));

        guest.bridge.assertDroppedBothWays();
        assertThat(jroce.counter(requester == jroce ? "retransmitted_packets" : "out_of_sequence"))
                .isPositive();
    }

    static Stream<Arguments> directionsAndOperationsThatNeedAReceive() {
        return Stream.of(Direction.values())
                .flatMap(direction -> Stream.of(Operation.SEND, Operation.WRITE_IMMEDIATE)
                        .map(operation -> arguments(direction, operation)));
    }

    @ParameterizedTest
    @MethodSource("directionsAndOperationsThatNeedAReceive")
    void aMessageWaitsForALateReceive(Direction direction, Operation operation) {
        connect(direction, FIRST_PSN, PATH_MTU_BYTES, End.RNR_FOR_EVER);
        List<Message> messages = List.of(new Message(0, operation, new Range(GAP_BYTES, 2501)));
        byte[] expected = prepare(messages);
        String rnrNaks = requester == jroce ? "rnr_nak_retry_err" : "out_of_buffer";

        post(messages);
        Wait.until(() -> "more RNR NAKs than any finite retry count", () -> jroce.counter(rnrNaks) > 8);
        postReceives(messages);

        assertDelivered(messages, expected);
    }

    @ParameterizedTest
    @EnumSource
    void rnrRetriesRunOut(Direction direction) {
        connect(direction, FIRST_PSN, PATH_MTU_BYTES, 2);

        requester.post(Operation.SEND, 1, new Range(0, 100), responder.memory(), 0);

        assertThat(requester.awaitCompletion().status()).isEqualTo(CompletionStatus.RNR_RETRY_EXCEEDED);
    }

    @ParameterizedTest
    @EnumSource
    void aBadKeyIsRefusedAndWhatFollowsIsFlushed(Direction direction) {
        connect(direction, FIRST_PSN, PATH_MTU_BYTES, End.RNR_FOR_EVER);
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

    @ParameterizedTest
    @EnumSource
    void aWriteOneBytePastTheRegionIsRefused(Direction direction) {
        connect(direction, FIRST_PSN, PATH_MTU_BYTES, End.RNR_FOR_EVER);
        Range tail = new Range(End.MEMORY_BYTES - 100, 100);
        responder.fill(tail, BACKGROUND_SEED);

        requester.post(Operation.WRITE, 1, new Range(0, 101), responder.memory().plus(tail.offset()), 0);

        assertThat(requester.awaitCompletion().status()).isEqualTo(CompletionStatus.REMOTE_ACCESS_ERROR);
        assertThat(responder.read(tail)).isEqualTo(End.pattern(tail.bytes(), BACKGROUND_SEED));
    }

    private void connect(Direction direction, int firstPsn, int pathMtuBytes, int rnrRetries) {
        requester = direction == Direction.JROCE_TO_RXE ? jroce : rxe;
        responder = direction == Direction.JROCE_TO_RXE ? rxe : jroce;
        End.join(requester, responder, firstPsn, pathMtuBytes, rnrRetries);
    }

    /** Each message has the same range at both ends. */
    private static List<Message> everyOperation(int... sizesBytes) {
        List<Message> messages = new ArrayList<>();
        int offset = GAP_BYTES;
        for (int bytes : sizesBytes) {
            for (Operation operation : Operation.values()) {
                messages.add(new Message(messages.size(), operation, new Range(offset, bytes)));
                offset += bytes + GAP_BYTES;
            }
        }
        return messages;
    }

    private void transfer(List<Message> messages) {
        byte[] expected = prepare(messages);
        postReceives(messages);
        post(messages);
        assertDelivered(messages, expected);
    }

    /** Fills both regions, and returns what the responder's should hold in the end. */
    private byte[] prepare(List<Message> messages) {
        Range last = messages.get(messages.size() - 1).range();
        Range all = new Range(0, last.offset() + last.bytes() + GAP_BYTES);
        requester.fill(all, 1);
        responder.fill(all, BACKGROUND_SEED);
        byte[] source = End.pattern(all.bytes(), 1);
        byte[] expected = End.pattern(all.bytes(), BACKGROUND_SEED);
        for (Message message : messages) {
            Range range = message.range();
            System.arraycopy(source, range.offset(), expected, range.offset(), range.bytes());
        }
        return expected;
    }

    private void postReceives(List<Message> messages) {
        for (Message message : messages) {
            if (message.operation().needsReceive()) {
                // A SEND gets more room than it needs, and a WRITE none.
                Range range = message.range();
                int roomBytes = message.operation().kind == CompletionKind.SEND ? range.bytes() + GAP_BYTES : 0;
                responder.postReceive(message.id(), new Range(range.offset(), roomBytes));
            }
        }
    }

    private void post(List<Message> messages) {
        Remote memory = responder.memory();
        for (Message message : messages) {
            Range range = message.range();
            requester.post(message.operation(), message.id(), range, memory.plus(range.offset()), message.immediate());
        }
    }

    private void assertDelivered(List<Message> messages, byte[] expected) {
        for (Message message : messages) {
            assertThat(requester.awaitCompletion())
                    .as("%s", message)
                    .extracting(Done::id, Done::status, Done::kind)
                    .containsExactly((long) message.id(), CompletionStatus.SUCCESS, message.operation().kind);
            if (message.operation().needsReceive()) {
                assertThat(responder.awaitCompletion()).as("%s", message).isEqualTo(receiptOf(message));
            }
        }
        assertThat(Arrays.mismatch(responder.read(new Range(0, expected.length)), expected))
                .as("the offset of the first wrong byte, among %s", messages)
                .isEqualTo(-1);
    }

    private static Done receiptOf(Message message) {
        Operation operation = message.operation();
        return new Done(
                message.id(),
                CompletionStatus.SUCCESS,
                operation.kind == CompletionKind.SEND ? CompletionKind.RECEIVE : CompletionKind.RECEIVE_WRITE,
                message.range().bytes(),
                operation.hasImmediate ? OptionalInt.of(message.immediate()) : OptionalInt.empty());
    }
}
