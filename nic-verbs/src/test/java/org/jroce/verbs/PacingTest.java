package org.jroce.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.List;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Packet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PacingTest {
    @ParameterizedTest
    @ValueSource(doubles = {10e6, 100e6, 2e9})
    void aPacedQpSendsItsPayloadAtThatRateFromItsChosenPort(double bitsPerSecond) {
        VirtualPair pair = new VirtualPair(1, false, options -> options, options -> options);
        ConnectionEnd near = new ConnectionEnd(pair.devices.get(0), qp -> qp);
        ConnectionEnd far = new ConnectionEnd(pair.devices.get(1), qp -> qp);
        near.qp.connect(
                far.qp.endpoint(),
                ConnectOptions.builder()
                        .path(PathOptions.builder().udpSourcePort(4242).build())
                        .build());
        far.qp.connect(near.qp.endpoint());
        List<Long> sentNs = new ArrayList<>();
        Packet packet = new Packet();
        pair.links.get(0).filter = frame -> {
            packet.parse(frame);
            assertThat(packet.udp().sourcePort()).isEqualTo(4242);
            sentNs.add(pair.nowNs);
            return true;
        };

        near.qp.pace(bitsPerSecond);
        for (int i = 0; i < 10; i++) {
            near.qp.post(near.writeTo(far).buffer(near.region));
        }
        pair.runUntil(() -> sentNs.size() == 160, Time.SECOND_NS);
        for (int i = 1; i < 160; i++) {
            assertThat((double) (sentNs.get(i) - sentNs.get(0)))
                    .isCloseTo(i * 4096 * 8e9 / bitsPerSecond, within(2000.0));
        }
    }

    @Test
    void aFlowLabelGoesIntoTheHeaderAndChoosesTheSourcePortAsOnLinux() {
        VirtualPair pair = new VirtualPair(1, true, options -> options, options -> options);
        ConnectionEnd near = new ConnectionEnd(pair.devices.get(0), qp -> qp);
        ConnectionEnd far = new ConnectionEnd(pair.devices.get(1), qp -> qp);
        near.qp.connect(
                far.qp.endpoint(),
                ConnectOptions.builder()
                        .path(PathOptions.builder().flowLabel(0x12345).build())
                        .build());
        Packet packet = new Packet();
        pair.links.get(0).filter = frame -> {
            packet.parse(frame);
            return false;
        };
        near.qp.post(near.writeTo(far));
        pair.runUntil(() -> false, Time.MILLISECOND_NS);
        assertThat(List.of(packet.ipv6().flowLabel(), packet.udp().sourcePort()))
                .containsExactly(0x12345, 0xE341);
    }
}
