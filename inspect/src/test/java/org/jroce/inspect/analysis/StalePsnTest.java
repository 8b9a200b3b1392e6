package org.jroce.inspect.analysis;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.jroce.core.wire.Opcode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Two ends that disagree about the PSN, and the losses that must not be taken for that. */
class StalePsnTest {
    private static final int RESPONDER = 0x21;
    private static final int REQUESTER = 0x11;

    private static Exchange nakAfterOnePacket(int expectedPsn) {
        return new Exchange()
                .send(RESPONDER, 5000, 5000)
                .nak(REQUESTER, expectedPsn)
                .send(RESPONDER, 5001, 5003);
    }

    private static List<String> kindsOf(Exchange exchange) {
        return exchange.analyse().findings().stream().map(Finding::kind).toList();
    }

    @Test
    void oneFindingTellsWhatEachEndHas() {
        Analysis analysis = nakAfterOnePacket(0)
                .send(RESPONDER, 5000, 5003)
                .send(RESPONDER, 5000, 5003)
                .analyse();

        assertThat(analysis.findings()).singleElement().satisfies(finding -> {
            assertThat(finding.text())
                    .startsWith(
                            "Connection 0: PSN 0 (-5000) is what the responder expects in frame 2, but the requester"
                                    + " starts at PSN 5000 in frame 1, and starts there again in frame 6.");
            assertThat(finding.frames()).containsExactly(1L, 2L, 6L);
        });
        assertThat(analysis.incidents()).isOne();
        assertThat(analysis.connections().get(0).incidents()).isEqualTo(Map.of("psn_mismatch", 1L));
        assertThat(analysis.connections().get(0).reaction()).isNull();
    }

    /** The last two are too far away for the NAK to be paired with the requests. */
    @ParameterizedTest
    @ValueSource(ints = {4999, 6000, 0x40_0000, 0xF0_0000})
    void theNakMayNameAnyPsn(int expectedPsn) {
        Analysis analysis = nakAfterOnePacket(expectedPsn)
                .send(RESPONDER, 5000, 5003)
                .send(RESPONDER, 5000, 5003)
                .analyse();
        assertThat(analysis.findings()).map(Finding::kind).containsExactly("psn_mismatch");
        assertThat(analysis.findings().get(0).psn()).isEqualTo(expectedPsn);
    }

    @ParameterizedTest
    @ValueSource(ints = {6000, 0x40_0000})
    void aResponderThatIsAheadAcknowledgesWhatWasNeverSent(int expectedPsn) {
        Exchange exchange = new Exchange();
        for (int round = 0; round < 3; round++) {
            exchange.send(RESPONDER, 5000, 5003).ack(REQUESTER, expectedPsn - 1);
        }
        assertThat(kindsOf(exchange)).containsExactly("psn_mismatch");
        assertThat(exchange.analyse().findings().get(0).psn()).isEqualTo(expectedPsn);
    }

    @Test
    void aLossBeforeTheCaptureBeganIsStillALoss() {
        assertThat(kindsOf(nakAfterOnePacket(4000).send(RESPONDER, 4000, 5003).ack(REQUESTER, 5003)))
                .containsExactly("lost");
    }

    @Test
    void aResendThatLacksThePsnIsNotSaidToHaveIt() {
        assertThat(nakAfterOnePacket(4999).send(RESPONDER, 5000, 5003).analyse().findings())
                .map(Finding::text)
                .containsExactly(
                        "Connection 0: PSN 4999 (-1) is missing before frame 1, and never comes. Frame 2 asks for it"
                                + " again.");
    }

    @Test
    void aFirstPacketThatIsLostEveryTimeIsNoMismatch() {
        Exchange exchange = new Exchange();
        for (int round = 0; round < 3; round++) {
            exchange.add(Exchange.A_TO_B, Opcode.RC_SEND_LAST, RESPONDER, 5000, packet -> {})
                    .send(RESPONDER, 5001, 5003)
                    .nak(REQUESTER, 4999);
        }
        assertThat(kindsOf(exchange)).doesNotContain("psn_mismatch");
        assertThat(exchange.analyse().findings().get(0).text()).contains("PSN 4999 (-1) is missing");
    }

    @ParameterizedTest
    @CsvSource({"4999,true", "0,false", "5010,false"})
    void aLostFirstMessageIsOfferedAsTheCauseOnlyWhereItFits(int expectedPsn, boolean fits) {
        Analysis analysis = nakAfterOnePacket(expectedPsn)
                .send(RESPONDER, 5000, 5003)
                .send(RESPONDER, 5000, 5003)
                .analyse();
        assertThat(analysis.findings().get(0).text().contains("lost every time"))
                .isEqualTo(fits);
    }

    @Test
    void acksForEarlierPacketsBeforeALinkDiesAreNoMismatch() {
        Exchange exchange = new Exchange().send(RESPONDER, 5000, 5003);
        exchange.ack(REQUESTER, 4000).ack(REQUESTER, 4000);
        assertThat(kindsOf(exchange.send(RESPONDER, 5000, 5003).send(RESPONDER, 5000, 5003)))
                .containsExactly("timeout", "timeout");
    }

    @Test
    void oneStalePacketInAHealthyStreamIsLateAndLeavesNoGap() {
        Exchange exchange = new Exchange().send(RESPONDER, 5000, 5003).send(RESPONDER, 7, 7);
        assertThat(kindsOf(exchange.send(RESPONDER, 5004, 5007).ack(REQUESTER, 5007)))
                .containsExactly("late");
    }
}
