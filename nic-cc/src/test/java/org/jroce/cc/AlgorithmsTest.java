package org.jroce.cc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.jroce.cc.api.Ack;
import org.jroce.cc.api.Controller;
import org.jroce.cc.api.Telemetry;
import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Probe;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Each algorithm against its equations, worked out by hand for 100 Gb/s, a base RTT of 8 us and packets of 1,000 bytes.
 */
class AlgorithmsTest {
    private static final long T = 8000;
    private static final double BDP = 100_000;

    private final Probe probe = new Probe(() -> 0, null);

    private record Heard(
            long bytes, long markedBytes, long sentNs, long rttNs, long inFlightBytes, List<Telemetry> hops)
            implements Ack {}

    private record Port(long timeNs, long sentBytes, long queueBytes, double rateBps) implements Telemetry {}

    private static Algorithm named(String name) {
        return Algorithm.BUILT_IN.stream()
                .filter(each -> each.isNamed(name))
                .findAny()
                .orElseThrow();
    }

    private Controller start(String name, Map<String, String> parameters) {
        Controller controller =
                named(name).with(parameters).newController(new PathFigures(100e9, T, 1024, 1000), probe);
        controller.onTime(0);
        return controller;
    }

    private static void ack(Controller to, long sentNs, long rttNs, long bytes, long markedBytes, Telemetry... hops) {
        to.onAck(new Heard(bytes, markedBytes, sentNs, rttNs, (long) BDP, List.of(hops)), sentNs + rttNs);
    }

    @Test
    void dctcpCutsByHalfOfAlphaOnceARoundTripAndGrowsByAPacket() {
        Controller dctcp = start("dctcp", Map.of("g", "1/2"));
        ack(dctcp, 0, T, 100_000, 0);
        assertThat(dctcp.windowBytes()).isEqualTo(101_000);
        ack(dctcp, T, T, 4000, 1000); // alpha = 0.5 / 2 + 0.25 / 2
        ack(dctcp, T + 1, T, 1000, 1000);
        assertThat(dctcp.windowBytes()).isEqualTo(101_000 * (1 - 0.375 / 2));
        dctcp.onLoss(true, 3 * T);
        assertThat(dctcp.windowBytes()).isEqualTo(1000);
    }

    @Test
    void timelyFollowsTheGradientBetweenItsThresholds() {
        Controller timely = start("timely", Map.of("alpha", "1"));
        ack(timely, 0, 3 * T, 1000, 0);
        ack(timely, 3 * T, 3 * T + T / 4, 1000, 0);
        assertThat(timely.rateBps()).isCloseTo(80e9, within(1.0));
        ack(timely, 4 * T, 20 * T, 1000, 0); // It left before the last update.
        ack(timely, 7 * T, 3 * T, 1000, 0);
        assertThat(timely.rateBps()).isCloseTo(80.1e9, within(1.0));
        ack(timely, 10 * T, 50 * T, 1000, 0);
        assertThat(timely.rateBps()).isCloseTo(80.1e9 * 0.6, within(1.0));
    }

    @Test
    void hpccScalesItsWindowByTheBusiestLinkAndDoesNotReactTwiceToOneQueue() {
        Controller hpcc = start("hpcc", Map.of("w_ai", "100"));
        ack(hpcc, 0, T, 1000, 0, new Port(0, 0, 0, 400e9), new Port(0, 0, 90_000, 100e9));
        ack(hpcc, 1, 2 * T, 1000, 0, new Port(T, 100_000, 0, 400e9), new Port(T, 100_000, 95_000, 100e9));
        assertThat(hpcc.windowBytes()).isCloseTo(BDP / (1.9 / 0.95) + 100, within(1e-6));
        ack(hpcc, 2, 3 * T, 1000, 0, new Port(2 * T, 200_000, 0, 400e9), new Port(2 * T, 200_000, 90_000, 100e9));
        assertThat(hpcc.windowBytes()).isCloseTo(50_100, within(1e-6));
        assertThat(hpcc.rateBps()).isCloseTo(50.1e9, within(1.0));
    }

    @Test
    void swiftCutsByTheExcessDelayAndPacesBelowOnePacket() {
        Controller swift = start("swift", Map.of("fs_range", "0"));
        ack(swift, 0, 2 * T, 1000, 0);
        ack(swift, 1, 2 * T, 1000, 0);
        assertThat(swift.windowBytes()).isCloseTo(BDP * (1 - 0.8 * 0.25), within(1e-6));
        ack(swift, 2 * T, T, 80_000, 0);
        assertThat(swift.windowBytes()).isCloseTo(81_000, within(1e-6));
        assertThat(swift.rateBps()).isInfinite();
        LongStream.rangeClosed(1, 7).forEach(round -> swift.onLoss(false, (3 + round) * T));
        assertThat(swift.rateBps()).isCloseTo(81.0 / 128 * 1e9, within(1.0));
        assertThat(probe.counters().get(Counter.RP_RATE_INCREASES)).isOne();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "hpcc|etta|1|hpcc has no parameter 'etta'; it has eta, max_stage, w_ai, min_rate",
                "hpcc|eta|95|hpcc: eta: '95' is not a fraction",
                "timely|T-Low|50|timely: t_low: '50' is not a time",
                "swift|fs_min_cwnd|0|must be above 0"
            })
    void aBadParameterIsNamed(String algorithm, String name, String value, String message) {
        assertThatThrownBy(() -> named(algorithm).with(Map.of(name, value)))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(message);
    }
}
