package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.List;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.jroce.it.Bridge.Port;
import org.jroce.it.End.Operation;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.provider.Arguments;

/** Gives each test a jroce device and a libibverbs program on Soft-RoCE, and either can be the requester. */
@ExtendWith(SoftRoce.Shared.class)
abstract class AgainstSoftRoce {
    static final Port JROCE_PORT = Port.PORT1;
    static final Port RXE_PORT = Port.PORT2;

    SoftRoce guest;
    JroceEnd jroce;
    GuestEnd rxe;
    End requester;
    End responder;

    enum Direction {
        JROCE_TO_RXE,
        RXE_TO_JROCE
    }

    @BeforeEach
    void open(SoftRoce shared) {
        guest = shared;
        guest.setMtu(9000);
        rxe = new GuestEnd(guest);
        jroce = new JroceEnd(guest.host);
    }

    @AfterEach
    void close() {
        CloseHelper.closeAll(jroce, rxe);
    }

    static Stream<Arguments> eachDirectionWith(Object... values) {
        return Stream.of(Direction.values())
                .flatMap(direction -> Stream.of(values).map(value -> arguments(direction, value)));
    }

    static Stream<Arguments> directionsAndFamilies() {
        return eachDirectionWith(Subnet.IPV4, Subnet.IPV6);
    }

    void connect(Direction direction, QpSettings settings) {
        requester = direction == Direction.JROCE_TO_RXE ? jroce : rxe;
        responder = direction == Direction.JROCE_TO_RXE ? rxe : jroce;
        End.join(requester, responder, settings);
    }

    Transfer transfer(List<Operation> operations, int... sizesBytes) {
        return new Transfer(requester, responder, operations, sizesBytes);
    }

    Port responderPort() {
        return responder == jroce ? JROCE_PORT : RXE_PORT;
    }

    void assertRecoveredFromLoss() {
        guest.bridge.assertDroppedBothWays();
        long signs = requester == jroce
                ? jroce.counter("retransmitted_packets")
                : jroce.counter("out_of_sequence") + jroce.counter("duplicate_request");
        assertThat(signs).as("packets that jroce saw repeated or out of turn").isPositive();
    }
}
