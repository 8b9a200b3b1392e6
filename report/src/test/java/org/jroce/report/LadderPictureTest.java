package org.jroce.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import org.jsoup.nodes.Element;
import org.junit.jupiter.api.Test;

class LadderPictureTest {
    private static List<String> timesShown(long... timesNs) {
        List<LadderArrow> arrows = LongStream.of(timesNs)
                .mapToObj(timeNs -> new LadderArrow(1, timeNs, true, "ACK"))
                .toList();
        return LadderPicture.addTo(new Element("div"), "A", "B", arrows)
                .select(".when > :last-child")
                .eachText();
    }

    @Test
    void timesHaveTheDigitsThatTellThemApart() {
        assertThat(timesShown(0, 898, 1783, 1783)).containsExactly("0 ns", "898 ns", "1.783 us", "1.783 us");
        assertThat(timesShown(4_350_000, 4_350_221)).containsExactly("4.350000 ms", "4.350221 ms");
        assertThat(timesShown(898, 1783, 1_050_000, 1_050_200))
                .containsExactly("898 ns", "1.783 us", "1.0500 ms", "1.0502 ms");
        assertThat(timesShown(75_000_010_000L, 75_000_012_000L)).containsExactly("75.000010 s", "75.000012 s");
    }
}
