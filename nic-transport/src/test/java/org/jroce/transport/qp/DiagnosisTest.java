package org.jroce.transport.qp;

import static org.assertj.core.api.Assertions.assertThat;

import org.jroce.core.address.Gid;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Framing;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Service;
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
                        "Dropped for this QP while it waited: 1 rx_icrc_encapsulated",
                        "Likely cause: the peer's packets arrive with a bad ICRC");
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

    @Test
    void aBadPacketFromBeforeTheWaitIsNotBlamed() {
        nic.inject(damaged("WRITE_ONLY 0 8B"));
        nic.inject(nic.build("WRITE_ONLY 0 8B", Bench.ROUTE.reversed().onVlan(new Vlan(7, 0)), packet -> {}));
        nic.after(Time.SECOND_NS);
        nic.post(Verb.WRITE, 8);
        assertThat(failure())
                .contains("The cause is not known", "while it waited: nothing")
                .doesNotContain("NAT", "ICRC", "VLAN");
    }

    @Test
    void aStrayPacketIsForgottenOnceAGoodOneHasCome() {
        nic = new Bench(setup -> setup.service = Service.UC);
        nic.inject(nic.build("UC_WRITE_ONLY 0 8B", Bench.ROUTE.reversed().onVlan(new Vlan(7, 0)), packet -> {}));
        assertThat(nic.qp.mismatch()).contains("VLAN 7");
        nic.inject("UC_WRITE_FIRST 0 512B length=4000");
        assertThat(nic.qp.mismatch()).contains("path MTU of 512");
        nic.inject("UC_WRITE_ONLY 1 8B");
        assertThat(nic.qp.mismatch()).isNull();
    }

    @Test
    void aBadPacketForAnotherQpIsNotBlamed() {
        nic.post(Verb.WRITE, 8);
        nic.after(Bench.TIMEOUT_NS);
        nic.inject(damaged("ACK 0 qpn=5"));
        assertThat(failure())
                .contains("The cause is not known", "since the first resend: 1 rx_icrc_encapsulated")
                .doesNotContain("NAT");
    }

    @Test
    void oneBadPacketFromAPeerThatHadAnsweredIsNotBlamed() {
        nic.post(Verb.WRITE, 2048);
        nic.inject("ACK 0");
        nic.inject(damaged("ACK 1"));
        assertThat(failure()).contains("The cause is not known", "fell silent").doesNotContain("NAT");
    }

    @Test
    void aResponseThatIsDamagedInEveryAttemptIsBlamedAlthoughOthersAreGood() {
        nic.post(Verb.WRITE, 2048);
        for (int attempt = 0; attempt < 8; attempt++) {
            nic.inject("ACK 0");
            nic.inject(damaged("ACK 1"));
            nic.after(Bench.TIMEOUT_NS);
        }
        assertThat(failure()).contains("Likely cause: some of the peer's packets keep arriving with a bad ICRC");
    }

    @ParameterizedTest
    @CsvSource({"NAK_SEQUENCE 0,a NAK showed", "RNR 0,sent an RNR NAK", "WRITE_ONLY 0 8B,other packets of the peer did"
    })
    void noFirewallIsSuspectedOnceThePeerHasBeenHeard(String packet, String fact) {
        nic.post(Verb.WRITE, 2048);
        nic.inject(packet);
        assertThat(failure()).contains("The cause is not known", fact).doesNotContain("firewall");
    }

    @Test
    void anotherPartitionIsNamed() {
        nic.post(Verb.WRITE, 8);
        nic.inject(nic.build("ACK 0", packet -> packet.frame().bytes().putShort(44, (short) 0x0180)));
        assertThat(failure()).contains("1 rx_bad_pkey", "Likely cause: the peer's packets have another P_Key");
    }

    @Test
    void aPortIsBlamedOnlyWhileItIsDown() {
        nic.engine.onPortState(false);
        nic.post(Verb.WRITE, 8);
        assertThat(failure()).contains("Likely cause: the interface went down");

        nic.engine.onPortState(true);
        nic.qp.toReset();
        nic.connect();
        nic.post(Verb.WRITE, 8);
        assertThat(failure()).contains("The cause is not known");
    }

    private byte[] damaged(String line) {
        byte[] frame = nic.build(line, packet -> {});
        frame[frame.length - 1] ^= 1;
        return frame;
    }

    private String failure() {
        nic.after(10 * Bench.TIMEOUT_NS);
        return nic.qp.failure();
    }
}
