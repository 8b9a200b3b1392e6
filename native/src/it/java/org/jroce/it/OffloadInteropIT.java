package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.jroce.it.End.Operation;
import org.jroce.verbs.DeviceOptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Soft-RoCE checks the ICRC and the UDP checksum of every packet that the kernel cuts from our GSO batches. */
class OffloadInteropIT extends AgainstSoftRoce {
    @BeforeEach
    void offload() {
        jroce.close();
        jroce = new JroceEnd(guest.host, DeviceOptions.builder().offload().build());
    }

    @ParameterizedTest
    @MethodSource("directionsAndFamilies")
    void ourRequestsAndReadResponsesArriveIntact(Direction direction, Subnet subnet) {
        connect(direction, new QpSettings().subnet(subnet).firstPsn(0xFF_FFF0));
        List<Operation> operations = direction == Direction.JROCE_TO_RXE
                ? List.of(Operation.WRITE, Operation.SEND_IMMEDIATE)
                : Transfer.READS;

        transfer(operations, 65_536, 20_001, 8, 8, 8, 8, 3072, 100_003).run();

        assertThat(jroce.counter("offload_tx_trains")).isPositive();
    }
}
