package org.jroce.transport.qp;

import static org.assertj.core.api.Assertions.assertThat;

import org.jroce.core.address.Gid;
import org.jroce.core.wire.Framing;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Vlan;
import org.jroce.transport.queue.Verb;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DiagnosisTest {
    @Test
    void aPeerOfAnotherRoceVersionAddressVlanOrMtuIsNamedAsSuch() {
        Route back = Bench.ROUTE.reversed();
        Route elsewhere = Route.roceV2(back.localMac(), back.nextHopMac(), Gid.ofIpv4(0xC612_0009), back.remoteGid());
        assertThat(failureAfter("WRITE_ONLY 0 8B", back.framedAs(Framing.ROCE_V1, 64, null)))
                .contains("the peer sends RoCEv1");
        assertThat(failureAfter("WRITE_ONLY 0 8B", elsewhere))
                .contains("sends from 198.18.0.9, not from the 198.18.0.2");
        assertThat(failureAfter("WRITE_ONLY 0 8B", back.framedAs(back.framing(), 64, new Vlan(7, 0))))
                .contains("on VLAN 7");
        assertThat(failureAfter("WRITE_FIRST 0 512B length=4000", back))
                .contains("path MTU of 512, and this QP one of 1024");
        assertThat(failureAfter("WRITE_ONLY 0 2000B", back)).contains("path MTU of at least 2000");
    }

    private static String failureAfter(String line, Route route) {
        Bench bench = new Bench();
        bench.post(Verb.WRITE, 8);
        bench.inject(bench.build(line, route, packet -> {}));
        bench.after(9 * Bench.TIMEOUT_NS);
        return bench.qp.failure();
    }

    private Bench nic = new Bench();

    @Test
    void retryExceededSaysWhatWasSentReceivedAndDropped() {
        nic.post(Verb.WRITE, 2048);
        byte[] corrupt = nic.build("ACK 1", packet -> {});
        corrupt[corrupt.length - 1] ^= 1;
        nic.inject(corrupt);
        assertThat(failure())
                .contains(
                        "QP 0x000012 at 198.18.0.2 did not acknowledge PSN 16777214 in 8 attempts",
                        "Sent: 16 request packets, 14 of them resends; 8 timeouts of 67.11 ms",
                        "Received: 0 ACKs",
                        "Dropped on this device: 1 rx_icrc_encapsulated",
                        "Likely cause: answers arrive with a bad ICRC");
    }

    @ParameterizedTest
    @CsvSource({"ACK 0,fell silent", "ACK 500,another starting PSN", "CNP,no ACK ever came"})
    void theLikelyCauseFollowsFromWhatCameBack(String packet, String cause) {
        nic.post(Verb.WRITE, 2048);
        nic.inject(packet);
        assertThat(failure()).contains(cause).doesNotContain("path MTU");
    }

    @Test
    void largePacketsThatGoUnansweredPointAtThePathMtu() {
        nic = new Bench(setup -> setup.mtu = 4096);
        nic.post(Verb.WRITE, 8192);
        assertThat(failure()).contains("cannot carry a path MTU of 4096");
    }

    private String failure() {
        nic.after(10 * Bench.TIMEOUT_NS);
        return nic.qp.failure();
    }
}
