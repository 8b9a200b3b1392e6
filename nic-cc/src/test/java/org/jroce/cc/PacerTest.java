package org.jroce.cc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import org.jroce.core.units.Time;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PacerTest {
    @ParameterizedTest
    @ValueSource(doubles = {1e6, 3.3e9, 400e9})
    void holdsTheRateExactlyThoughTimeCountsWholeNanoseconds(double rateBps) {
        Pacer pacer = new Pacer(0);
        pacer.setRate(rateBps, 0);
        long nowNs = 0;
        for (int i = 0; i < 100_000; i++) {
            pacer.onSent(1106, nowNs);
            nowNs = pacer.releaseNs();
        }
        assertThat(100_000 * 1106 * 8e9 / nowNs).isCloseTo(rateBps, withinPercentage(0.001));
    }

    @Test
    void aPauseEarnsNoMoreThanTheSlack() {
        Pacer pacer = new Pacer(100_000);
        pacer.setRate(1e9, 0);
        int burst = 0;
        for (; pacer.releaseNs() <= Time.SECOND_NS; burst++) {
            pacer.onSent(1250, Time.SECOND_NS);
        }
        assertThat(burst).isEqualTo(11);
    }

    @Test
    void aNewRateAppliesToWhatIsStillOwed() {
        Pacer pacer = new Pacer(0);
        pacer.setRate(1e9, 0);
        pacer.onSent(1250, 0);
        pacer.setRate(5e9, 5_000);
        assertThat(pacer.releaseNs()).isEqualTo(6_000);
        pacer.setRate(Double.POSITIVE_INFINITY, 5_001);
        assertThat(pacer.releaseNs()).isZero();
    }
}
