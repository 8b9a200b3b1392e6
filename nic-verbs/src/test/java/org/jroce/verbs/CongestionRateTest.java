package org.jroce.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import org.jroce.core.units.Time;
import org.junit.jupiter.api.Test;

/** The default DCQCN preset between two whole devices, in virtual time. Each message is one packet. */
class CongestionRateTest {
    private static final double LINE_RATE_BPS = 100e6;
    private static final int PAYLOAD_BYTES = 4096;
    private static final int PHASE_PACKETS = 500;
    private static final int IN_FLIGHT = 8;

    private VirtualPair pair;
    private ConnectionEnd sender;
    private SendRequest write;

    @Test
    void theRateFallsWhilePacketsAreMarkedAndThenRecovers() {
        connect(true);

        assertThat(rateOfNextPhaseBps()).isCloseTo(LINE_RATE_BPS, withinPercentage(5));
        assertThat(rateOfNextPhaseBps()).isLessThan(0.4 * LINE_RATE_BPS);
        assertThat(rateOfNextPhaseBps()).isGreaterThan(0.6 * LINE_RATE_BPS);
        assertThat(rateOfNextPhaseBps()).isCloseTo(LINE_RATE_BPS, withinPercentage(5));
    }

    @Test
    void withoutCongestionControlTheLineRateHoldsThroughCnps() {
        connect(false);

        for (int phase = 0; phase < 3; phase++) {
            assertThat(rateOfNextPhaseBps()).isCloseTo(LINE_RATE_BPS, withinPercentage(5));
        }
        assertThat(pair.count(0, "rp_cnp_ignored")).isEqualTo(PHASE_PACKETS);
    }

    /** The packets of the second phase arrive marked. */
    private void connect(boolean usesDcqcn) {
        pair = new VirtualPair(
                1,
                false,
                options -> (usesDcqcn ? options : options.noCongestionControl()).lineRate(LINE_RATE_BPS),
                options -> options.fault("mark,in,psn=" + PHASE_PACKETS + "-" + (2 * PHASE_PACKETS - 1)));
        sender = new ConnectionEnd(pair.devices.get(0), qp -> qp);
        ConnectionEnd receiver = new ConnectionEnd(pair.devices.get(1), qp -> qp);
        PathOptions ecnCapable = PathOptions.builder().trafficClass(2).build();
        sender.qp.connect(
                receiver.qp.endpoint(),
                ConnectOptions.builder().path(ecnCapable).build());
        receiver.qp.connect(sender.qp.endpoint());
        write = sender.writeTo(receiver).buffer(sender.region, 0, PAYLOAD_BYTES);
        for (int i = 0; i < IN_FLIGHT; i++) {
            sender.qp.post(write);
        }
    }

    private double rateOfNextPhaseBps() {
        long startNs = pair.nowNs;
        Completion completion = new Completion();
        for (int i = 0; i < PHASE_PACKETS; i++) {
            assertThat(pair.runUntil(() -> sender.cq.poll(completion), Time.SECOND_NS))
                    .isTrue();
            assertThat(completion.isSuccess()).isTrue();
            sender.qp.post(write);
        }
        return 8.0 * PHASE_PACKETS * PAYLOAD_BYTES * Time.SECOND_NS / (pair.nowNs - startNs);
    }
}
