package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.jroce.it.End.Operation;
import org.jroce.verbs.DeviceOptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Soft-RoCE against a device that sends and receives through AF_XDP. */
class XdpInteropIT extends AgainstSoftRoce {
    @BeforeEach
    void useXdp() {
        jroce.close();
        jroce = new JroceEnd(guest.host, DeviceOptions.builder().xdp().build());
    }

    @ParameterizedTest
    @MethodSource("directionsAndFamilies")
    void messagesArriveIntact(Direction direction, Subnet subnet) {
        connect(direction, new QpSettings().subnet(subnet).pathMtu(4096));

        transfer(List.of(Operation.WRITE, Operation.SEND_IMMEDIATE), 65_536, 20_001, 8, 3072)
                .run();
        transfer(Transfer.READS, 65_536, 8).run();

        assertThat(jroce.counter("xdp_rx_frames"))
                .isEqualTo(jroce.counter("rx_packets"))
                .isPositive();
        assertThat(jroce.counter("xdp_tx_frames")).isEqualTo(jroce.counter("tx_packets"));
    }
}
