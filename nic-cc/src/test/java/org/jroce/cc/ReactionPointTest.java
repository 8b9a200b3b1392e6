package org.jroce.cc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.jroce.core.observe.Probe;
import org.jroce.core.observe.RateStep;
import org.jroce.core.observe.TraceEvent.RateChanged;
import org.jroce.core.units.Time;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReactionPointTest {
    private static final long US = Time.MICROSECOND_NS;
    private static final DcqcnSettings PAPER = DcqcnSettings.preset("paper");
    private static final DcqcnSettings CONNECTX = DcqcnSettings.preset("connectx");

    private final List<RateChanged> changes = new ArrayList<>();

    @Test
    void oneCnpHalvesTheRateAndFastRecoveryWinsItBack() {
        ReactionPoint flow = at40G(PAPER);
        flow.onCnp(0);
        assertThat(LongStream.rangeClosed(0, 5).mapToObj(step -> rateBps(flow, step * 55 * US) / 1e9))
                .containsExactly(20.0, 30.0, 35.0, 37.5, 38.75, 39.375);
    }

    @Test
    void aCnpEveryFiftyMicrosecondsHalvesItEachTime() {
        ReactionPoint flow = at40G(PAPER);
        for (int i = 0; i < 4; i++) {
            flow.onCnp(i * 50 * US);
        }
        assertThat(changes).map(change -> change.rateBps() / 1e9).containsExactly(20.0, 10.0, 5.0, 2.5);
        assertThat(changes).allMatch(change -> change.alpha() == 1);
    }

    @ParameterizedTest
    @CsvSource({"paper,9740", "connectx,142"})
    void alphaHalvesInThePublishedTime(String preset, long halfLifeUs) {
        Alpha alpha = new Alpha(DcqcnSettings.preset(preset));
        assertThat(alpha.valueAt(halfLifeUs * US)).isCloseTo(0.5, within(0.002));
    }

    @Test
    void theCutUsesAlphaAsItWasBeforeTheCnp() {
        ReactionPoint flow = at40G(PAPER.with("initial_alpha", "1/2").with("g", "1/4"));
        flow.onCnp(0);
        assertThat(rateBps(flow, 0)).isEqualTo(30e9);
        assertThat(flow.variables(0).get("alpha")).isEqualTo(0.625);
    }

    @Test
    void theTimerAloneReachesAdditiveIncreaseButNeverHyperIncrease() {
        ReactionPoint flow = cutTwice(PAPER);
        rateBps(flow, 8 * 55 * US);
        assertThat(changes)
                .map(change -> change.targetBps() / 1e9)
                .containsExactly(20.0, 20.0, 20.0, 20.0, 20.0, 20.04, 20.08, 20.12);
        assertThat(changes.get(4).step()).isEqualTo(RateStep.FAST_RECOVERY);
        assertThat(changes.get(7).step()).isEqualTo(RateStep.ADDITIVE_INCREASE);
    }

    @Test
    void hyperIncreaseNeedsBothCountersAndGrowsWithTheSmaller() {
        ReactionPoint flow = cutTwice(PAPER);
        long nowNs = 7 * 55 * US;
        double targetBps = 20e9 + 2 * 40e6;
        rateBps(flow, nowNs);
        changes.clear();
        for (int i = 0; i < 8; i++) {
            flow.onSent(10_000_000, nowNs);
        }
        assertThat(changes)
                .map(change -> Math.round((change.targetBps() - targetBps) / 1e6))
                .containsExactly(40L, 80L, 120L, 160L, 200L, 600L, 1400L, 2200L);
        assertThat(changes.get(5).step()).isEqualTo(RateStep.HYPER_INCREASE);
    }

    @Test
    void staysAboveTheFloorAndIsUnlimitedAgainAtTheLineRate() {
        ReactionPoint flow = at40G(PAPER);
        for (int i = 0; i < 100; i++) {
            flow.onCnp(0);
        }
        assertThat(rateBps(flow, 0)).isEqualTo(1e6);
        assertThat(rateBps(flow, Time.SECOND_NS)).isInfinite();
    }

    @Test
    void connectxCutsOncePerMonitorPeriodAndKeepsItsTarget() {
        ReactionPoint flow = at40G(CONNECTX);
        for (int us = 0; us < 4; us++) {
            flow.onCnp(us * US);
        }
        assertThat(rateBps(flow, 3 * US)).isCloseTo(20e9, withinPercentage(0.2));
        assertThat(rateBps(flow, 4 * US)).isCloseTo(10e9, withinPercentage(0.3));
        assertThat(changes).map(RateChanged::targetBps).containsExactly(40e9, 40e9);
    }

    @Test
    void connectxFedOneCnpInFiftyMicrosecondsSettlesOnOnePercentCuts() {
        ReactionPoint flow = at40G(CONNECTX);
        for (int i = 0; i < 100; i++) {
            flow.onCnp(i * 50 * US);
        }
        assertThat(changes.get(99).alpha()).isCloseTo(0.02, within(0.003));
    }

    @ParameterizedTest
    @CsvSource({"on,2.5e9", "off,50e9"})
    void theDefaultPresetCutsFromTheMeasuredRate(String measured, double afterCutBps) {
        ReactionPoint flow = flow(DcqcnSettings.DEFAULT.with("cut_from_measured", measured), 100e9);
        long nowNs = 0;
        for (; nowNs < 10_000 * US; nowNs += 8 * US) {
            flow.onSent(5000, nowNs);
        }
        flow.onCnp(nowNs);
        assertThat(rateBps(flow, nowNs)).isCloseTo(afterCutBps, withinPercentage(1));
    }

    @Test
    void anIdleSpellIsNoPartOfTheMeasuredRate() {
        ReactionPoint flow = flow(DcqcnSettings.DEFAULT, 100e9);
        flow.onSent(100, 0);
        long nowNs = Time.SECOND_NS;
        for (; nowNs < Time.SECOND_NS + 1000 * US; nowNs += 8 * US) {
            flow.onSent(4000, nowNs);
        }
        flow.onCnp(nowNs);
        assertThat(rateBps(flow, nowNs)).isCloseTo(2e9, withinPercentage(1));
    }

    @Test
    void theFirstCnpRateAndTheCeilingCanBeSet() {
        ReactionPoint flow = at40G(PAPER.with("first_cnp_rate", "10G").with("max_rate", "12G"));
        flow.onCnp(0);
        assertThat(rateBps(flow, 0)).isEqualTo(5e9);
        assertThat(rateBps(flow, 100 * 55 * US)).isInfinite();
    }

    @Property(seed = "1", tries = 300)
    void oneLongSleepEndsWhereManyShortOnesDo(
            @ForAll @IntRange(max = 200) int byteStages,
            @ForAll @IntRange(min = 1, max = 3000) int expiries,
            @ForAll boolean byteCounter) {
        DcqcnSettings settings =
                PAPER.with("ai_rate", "10kbps").with("hai_rate", "1kbps").with("byte_counter", byteCounter ? "1" : "0");
        ReactionPoint sleeper = cutTwice(settings);
        ReactionPoint stepper = cutTwice(settings);
        for (int i = 0; i < byteStages; i++) {
            sleeper.onSent(1, 0);
            stepper.onSent(1, 0);
        }
        for (long i = 1; i <= expiries; i++) {
            rateBps(stepper, i * 55 * US);
        }
        long endNs = expiries * 55 * US;
        changes.clear();
        assertThat(rateBps(sleeper, endNs)).isCloseTo(rateBps(stepper, endNs), within(1.0));
        assertThat(changes).hasSizeLessThanOrEqualTo(64);
    }

    private static double rateBps(ReactionPoint flow, long nowNs) {
        flow.onTime(nowNs);
        return flow.rateBps();
    }

    private ReactionPoint cutTwice(DcqcnSettings settings) {
        ReactionPoint flow = at40G(settings);
        flow.onCnp(0);
        flow.onCnp(0);
        changes.clear();
        return flow;
    }

    private ReactionPoint at40G(DcqcnSettings settings) {
        return flow(settings, 40e9);
    }

    private ReactionPoint flow(DcqcnSettings settings, double lineRateBps) {
        return new ReactionPoint(
                settings, lineRateBps, new Probe(() -> 0, (timeNs, qpn, event) -> changes.add((RateChanged) event)));
    }
}
