package org.jroce.transport.qp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import org.jroce.core.observe.Counter;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.TrafficClass;
import org.jroce.core.wire.Udp;
import org.jroce.transport.queue.Verb;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CongestionTest {
    private static final long US = Time.MICROSECOND_NS;

    private Bench nic = new Bench();

    @Test
    void theFirstMarkDrawsACnpAtOnceAndLaterOnesOnePerInterval() {
        nic.inject("WRITE_ONLY 0 8B CE");
        nic.expect("CNP");
        nic.after(10 * US);
        nic.inject("WRITE_ONLY 1 8B CE", "WRITE_ONLY 2 8B CE");
        nic.after(39 * US);
        nic.expectSilence();
        nic.after(US);
        nic.expect("CNP");
        nic.after(1000 * US);
        nic.expectSilence();
        assertThat(nic.count(Counter.NP_ECN_MARKED_ROCE_PACKETS)).isEqualTo(3);
    }

    @Test
    void aCnpIsShapedLikeAConnectXsAndGoesFirst() {
        nic.inject("WRITE_ONLY 0 8B CE AckReq");
        Packet cnp = nic.takeSent().get(0);
        assertThat(cnp.frame().wireLength()).isEqualTo(74);
        assertThat(cnp.trafficClass()).isEqualTo(TrafficClass.of(48, TrafficClass.ECT_0));
        assertThat(cnp.udp().sourcePort()).isZero();
        assertThat(cnp.frame().toString()).contains("8100ffff" + "40000012" + "00000000" + "00".repeat(16));
    }

    @Test
    void aMarkOnAnEarlyPacketCountsButOneOnAnAckDoesNot() {
        nic.post(Verb.SEND, 8);
        nic.takeSent();
        nic.inject("ACK 0 CE");
        nic.expectSilence();
        nic.inject("WRITE_ONLY 5 8B CE");
        nic.expect("CNP", "NAK_SEQUENCE 0");
    }

    @ParameterizedTest
    @CsvSource({"on,1", "off,0"})
    void aFillingReceiveRingDrawsCnpsUnlessSwitchedOff(String setting, int cnps) {
        nic = new Bench(setup -> setup.dcqcn = setup.dcqcn.with("backlog_cnp", setting));
        nic.link.backlogged = true;
        nic.inject("WRITE_ONLY 0 8B");
        assertThat(nic.takeSent()).hasSize(cnps);
        assertThat(nic.count(Counter.NP_BACKLOG_MARKED_PACKETS)).isEqualTo(cnps);
        assertThat(nic.count(Counter.NP_ECN_MARKED_ROCE_PACKETS)).isZero();
    }

    @ParameterizedTest
    @CsvSource({"true,0,2", "true,107,106", "false,0,0", "false,105,105"})
    void dataIsEcnCapableUnderDcqcnWhateverTheTrafficClass(boolean dcqcn, int asked, int sent) {
        nic = new Bench(setup -> {
            setup.trafficClass = asked;
            setup.dcqcn = dcqcn ? setup.dcqcn : null;
        });
        nic.post(Verb.SEND, 8);
        Packet packet = nic.takeSent().get(0);
        assertThat(packet.trafficClass()).isEqualTo(sent);
        assertThat(packet.udp().sourcePort()).isEqualTo(Udp.sourcePortFor(nic.qp.qpn(), Bench.PEER_QPN));
    }

    @Test
    void theRateOnTheWireFollowsTheCutAndEachStepOfRecovery() {
        nic = new Bench(setup -> setup.dcqcn = setup.dcqcn.with("byte_counter", "0"));
        nic.inject("CNP");
        nic.post(Verb.SEND, Bench.REGION_BYTES);
        for (double gbps : new double[] {20, 30, 35, 37.5}) {
            nic.after(55 * US);
            assertThat(lineBitsSent() / (55.0 * US)).isCloseTo(gbps, withinPercentage(1));
        }
    }

    @Test
    void theLineRateHoldsWithoutAnyCnp() {
        nic = new Bench(setup -> setup.paced = true);
        nic.post(Verb.SEND, Bench.REGION_BYTES);
        nic.after(100 * US);
        assertThat(lineBitsSent() / (100.0 * US)).isCloseTo(40, withinPercentage(1));
    }

    @Test
    void aThrottledQpStillAcknowledgesAtOnceAndDoesNotTimeOutOnItsOwnSlowness() {
        nic = new Bench(setup -> setup.dcqcn = setup.dcqcn
                .with("first_cnp_rate", "100kbps")
                .with("min_rate", "1kbps")
                .with("rate_timer", "100s"));
        nic.inject("CNP");
        nic.post(Verb.SEND, 20 * 1024);
        nic.inject("WRITE_ONLY 0 8B AckReq");
        nic.expect("SEND_FIRST 0 1024B", "ACK 0 msn=1");
        nic.after(20 * Bench.TIMEOUT_NS);
        assertThat(nic.takeSent()).hasSize(7);
        assertThat(nic.count(Counter.LOCAL_ACK_TIMEOUT_ERR)).isZero();
    }

    @Test
    void withoutCongestionControlCnpsAreNeitherSentNorObeyed() {
        nic = new Bench(setup -> setup.dcqcn = null);
        nic.inject("WRITE_ONLY 0 8B CE", "CNP");
        nic.post(Verb.SEND, 100 * 1024);
        assertThat(nic.takeSent()).hasSize(100);
        assertThat(nic.count(Counter.RP_CNP_IGNORED)).isOne();
    }

    private long lineBitsSent() {
        return nic.takeSent().stream()
                .mapToLong(packet -> 8L * packet.frame().lineBytes())
                .sum();
    }
}
