package org.jroce.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.jroce.cli.HeapWatch.HeapSample;
import org.junit.jupiter.api.Test;

/** When collecting counts as a full heap. */
class HeapWatchTest {
    private final HeapWatch watch = new HeapWatch(new HeapSample(0, 0, 0));

    @Test
    void secondsOfLittleButCollectingAreHopelessWhateverCameBefore() {
        assertThat(watch.isHopeless(new HeapSample(60_000, 50, 5000))).isFalse();
        assertThat(watch.isHopeless(new HeapSample(62_000, 70, 6950))).isFalse();
        assertThat(watch.isHopeless(new HeapSample(65_000, 100, 9900))).isTrue();
    }

    @Test
    void oneLongCollectionIsNot() {
        assertThat(watch.isHopeless(new HeapSample(30_000, 1, 29_900))).isFalse();
    }
}
