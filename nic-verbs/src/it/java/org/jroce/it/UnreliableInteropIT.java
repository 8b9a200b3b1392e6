package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jroce.it.End.Done;
import org.jroce.it.End.Operation;
import org.jroce.it.End.Range;
import org.jroce.verbs.CompletionKind;
import org.jroce.verbs.CompletionStatus;
import org.jroce.verbs.GlobalRouteHeader;
import org.jroce.verbs.Transport;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** UC and UD against Soft-RoCE, in both roles. */
class UnreliableInteropIT extends AgainstSoftRoce {
    private static final int GRH_BYTES = GlobalRouteHeader.LENGTH;
    private static final int IMMEDIATE = 0xF1E2_D3C4;
    private static final int BACKGROUND_SEED = -1;
    private static final int UDP = 17;

    /** UDP, BTH, DETH and ICRC. */
    private static final int DATAGRAM_OVERHEAD_BYTES = 8 + 12 + 8 + 4;

    @ParameterizedTest
    @MethodSource("directionsAndFamilies")
    void ucMessagesArriveIntact(Direction direction, Subnet subnet) {
        connect(
                direction,
                new QpSettings().transport(Transport.UC).subnet(subnet).firstPsn(0xFF_FFFD));

        transfer(Transfer.WRITES_AND_SENDS, 10_001, 0, 1, 1024, 1026, 3075).run();

        assertThat(guest.bridge.passed(responderPort())).as("answers").isZero();
    }

    @ParameterizedTest
    @MethodSource("directionsAndFamilies")
    void datagramsArriveBehindTheirIpHeader(Direction direction, Subnet subnet) {
        connect(
                direction,
                new QpSettings().transport(Transport.UD).subnet(subnet).firstPsn(0xFF_FFFD));

        for (int bytes : new int[] {0, 1, 102, 1023, 4096}) {
            for (Operation operation : List.of(Operation.SEND, Operation.SEND_IMMEDIATE)) {
                Work datagram = Work.datagram(operation, bytes, new Range(0, bytes), QpSettings.QKEY)
                        .with(IMMEDIATE);
                Range buffer = postReceiveFor(datagram);
                requester.perform(List.of(datagram));

                byte[] header = assertReceived(datagram, buffer);
                int udpBytes = DATAGRAM_OVERHEAD_BYTES + (operation.hasImmediate ? 4 : 0) + (bytes + 3) / 4 * 4;
                if (subnet == Subnet.IPV4) {
                    assertIpv4(header, udpBytes);
                } else {
                    assertIpv6(header, udpBytes);
                }
            }
        }
    }

    @ParameterizedTest
    @MethodSource("directionsAndFamilies")
    void aDatagramWithAnotherQkeyIsDropped(Direction direction, Subnet subnet) {
        connect(direction, new QpSettings().transport(Transport.UD).subnet(subnet));
        Work wrong = Work.datagram(Operation.SEND, 1, new Range(1, 50), QpSettings.QKEY ^ 1);
        Work right = Work.datagram(Operation.SEND, 2, new Range(0, 100), QpSettings.QKEY);
        Range buffer = postReceiveFor(right);

        requester.perform(List.of(wrong, right));

        assertReceived(right, buffer);
        assertThat(guest.bridge.passed(requester == jroce ? JROCE_PORT : RXE_PORT))
                .isEqualTo(2);
        assertThat(jroce.counter("rx_bad_qkey")).isEqualTo(responder == jroce ? 1 : 0);
    }

    private Range postReceiveFor(Work datagram) {
        Range buffer = new Range(0, GRH_BYTES + datagram.range().bytes());
        requester.fill(datagram.range(), 1);
        responder.fill(buffer, BACKGROUND_SEED);
        responder.postReceive(datagram.id(), buffer);
        return buffer;
    }

    /** Returns the GRH area. */
    private byte[] assertReceived(Work datagram, Range buffer) {
        OptionalInt immediate = datagram.operation().hasImmediate ? OptionalInt.of(IMMEDIATE) : OptionalInt.empty();
        OptionalInt source = OptionalInt.of(requester.endpoint().queuePairNumber());
        assertThat(responder.awaitCompletion())
                .isEqualTo(new Done(
                        datagram.id(),
                        CompletionStatus.SUCCESS,
                        CompletionKind.RECEIVE,
                        buffer.bytes(),
                        immediate,
                        source));
        byte[] received = responder.read(buffer);
        assertThat(Arrays.copyOfRange(received, GRH_BYTES, received.length))
                .isEqualTo(End.pattern(datagram.range().bytes(), 1));
        return Arrays.copyOf(received, GRH_BYTES);
    }

    private void assertIpv4(byte[] area, int udpBytes) {
        ByteBuffer header = ByteBuffer.wrap(area, 20, 20).slice();
        int sum = IntStream.range(0, 10).map(i -> header.getChar(2 * i)).sum();

        assertThat(Arrays.copyOf(area, 20)).containsOnly(0);
        assertThat(header.get(0)).isEqualTo((byte) 0x45);
        assertThat((int) header.getChar(2)).isEqualTo(20 + udpBytes);
        assertThat((int) header.get(9)).isEqualTo(UDP);
        assertThat(sum % 0xFFFF).as("the checksum's remainder").isZero();
        assertEndsWithAddresses(area);
    }

    private void assertIpv6(byte[] area, int udpBytes) {
        ByteBuffer header = ByteBuffer.wrap(area);

        assertThat(header.get(0) >> 4).isEqualTo(6);
        assertThat((int) header.getChar(4)).isEqualTo(udpBytes);
        assertThat((int) header.get(6)).isEqualTo(UDP);
        assertEndsWithAddresses(area);
    }

    private void assertEndsWithAddresses(byte[] area) {
        byte[] source = requester.endpoint().address().getAddress();
        byte[] destination = responder.endpoint().address().getAddress();
        assertThat(area)
                .endsWith(ByteBuffer.allocate(2 * source.length)
                        .put(source)
                        .put(destination)
                        .array());
    }
}
