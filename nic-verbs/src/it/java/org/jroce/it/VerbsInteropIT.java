package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jroce.it.End.Operation;
import org.jroce.it.End.Range;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** SEND and WRITE on RC against Soft-RoCE, in both roles, with every byte and completion compared. */
class VerbsInteropIT extends AgainstSoftRoce {
    static Stream<Arguments> directionsAndPathMtus() {
        return eachDirectionWith(256, 1024, 4096);
    }

    @ParameterizedTest
    @MethodSource("directionsAndPathMtus")
    void everyOperationAndPadCountArrivesIntact(Direction direction, int mtu) {
        connect(direction, new QpSettings().pathMtu(mtu));

        writeAndSend(0, 1, 2, 3, 4, mtu - 1, mtu, mtu + 1, 2 * mtu, 3 * mtu + 2, 3 * mtu + 3, 20_001);
    }

    @ParameterizedTest
    @MethodSource("directionsAndFamilies")
    void psnsWrapInTheMiddleOfAMessage(Direction direction, Subnet subnet) {
        connect(direction, new QpSettings().subnet(subnet).firstPsn(0xFF_FFFD));

        writeAndSend(10_001, 1, 0);
    }

    @ParameterizedTest
    @MethodSource("directionsAndFamilies")
    void bytesSurviveLossEachWayAndAWrap(Direction direction, Subnet subnet) {
        connect(direction, new QpSettings().subnet(subnet).firstPsn(0xFF_FF00));
        guest.bridge.loseOnePercent();

        writeAndSend(0, 1, 2502, 65_536, 3, 100_001, 1024, 30_000);

        guest.bridge.assertDroppedBothWays();
        assertThat(jroce.counter(requester == jroce ? "retransmitted_packets" : "out_of_sequence"))
                .isPositive();
    }

    static Stream<Arguments> directionsAndOperationsThatNeedAReceive() {
        return eachDirectionWith(Operation.SEND, Operation.WRITE_IMMEDIATE);
    }

    @ParameterizedTest
    @MethodSource("directionsAndOperationsThatNeedAReceive")
    void aMessageWaitsForALateReceive(Direction direction, Operation operation) {
        connect(direction, new QpSettings());
        Transfer transfer = transfer(List.of(operation), 2501);
        String rnrNaks = requester == jroce ? "rnr_nak_retry_err" : "out_of_buffer";

        transfer.post();
        Wait.until(() -> "more RNR NAKs than any finite retry count", () -> jroce.counter(rnrNaks) > 8);
        transfer.postReceives();

        transfer.assertDelivered();
    }

    @ParameterizedTest
    @EnumSource
    void onlyASolicitedSendWakesTheReceiver(Direction direction) {
        connect(direction, new QpSettings());
        Range range = new Range(0, 2501);
        Work send = new Work(Operation.SEND, 1, range, responder.memory());
        responder.postReceive(1, range);
        responder.postReceive(2, range);

        requester.perform(List.of(send));
        // The responder executes requests in order. When it answers this WRITE, it has finished with the SEND.
        requester.perform(List.of(new Work(Operation.WRITE, 2, range, responder.memory())));
        assertThat(responder.awaitSolicited(Duration.ZERO)).isFalse();

        requester.perform(List.of(send.soliciting()));
        assertThat(responder.awaitSolicited(Wait.TIMEOUT.dividedBy(2))).isTrue();
    }

    private void writeAndSend(int... sizesBytes) {
        transfer(Transfer.WRITES_AND_SENDS, sizesBytes).run();
    }
}
