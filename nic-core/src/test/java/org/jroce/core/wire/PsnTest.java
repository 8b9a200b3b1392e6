package org.jroce.core.wire;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class PsnTest {
    @Test
    void wrapsAtTwentyFourBits() {
        assertThat(Psn.next(Psn.MAX)).isZero();
        assertThat(Psn.previous(0)).isEqualTo(Psn.MAX);
        assertThat(Psn.isBefore(Psn.MAX, 0)).isTrue();
        assertThat(Psn.isWithin(0, Psn.MAX, 1)).isTrue();
        assertThat(Psn.isWithin(1, Psn.MAX, 1)).isFalse();
        assertThat(Psn.isWithin(5, 5, 5)).isFalse();
    }

    @Property(seed = "1")
    void distanceUndoesAdditionOverHalfTheCircle(
            @ForAll @IntRange(max = Psn.MAX) int psn,
            @ForAll @IntRange(min = -(1 << 23), max = (1 << 23) - 1) int steps) {
        assertThat(Psn.distance(psn, Psn.add(psn, steps))).isEqualTo(steps);
    }
}
