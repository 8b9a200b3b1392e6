package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.jroce.it.End.Operation;
import org.jroce.verbs.CongestionAlgorithm;
import org.jroce.verbs.DeviceOptions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Soft-RoCE knows nothing of jroce's extension, so it must see standard RoCE whatever jroce has been told to use. */
class ExtensionInteropIT extends AgainstSoftRoce {
    @ParameterizedTest
    @EnumSource
    void offersDoNoHarmAndSwiftWorksFromStandardAcks(Direction direction) {
        jroce.close();
        jroce = new JroceEnd(
                guest.host,
                DeviceOptions.builder()
                        .congestionAlgorithm(CongestionAlgorithm.named("swift"))
                        .selectiveRepeat()
                        .spray(8)
                        .build());
        connect(direction, new QpSettings());
        transfer(List.of(Operation.READ, Operation.WRITE, Operation.SEND), 1, 20_001, 65_536)
                .run();

        assertThat(jroce.counter("ext_tx_offers")).isBetween(2L, 8L);
        assertThat(jroce.counter("ext_agreed")).isZero();
        if (requester == jroce) {
            // The first change is from no limit to the initial one.
            assertThat(jroce.counter("rp_rate_decreases") + jroce.counter("rp_rate_increases"))
                    .isGreaterThan(1);
        }
    }
}
