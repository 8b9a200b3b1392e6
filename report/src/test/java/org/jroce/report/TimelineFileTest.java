package org.jroce.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TimelineFileTest {
    @Test
    void eachRowIsInTheFileAtOnceAndTextStaysText(@TempDir Path folder) {
        Path file = folder.resolve("t.csv");
        try (TimelineFile timeline = new TimelineFile(file, List.of("name", "count", "rate"))) {
            timeline.add(Instant.EPOCH, "=1+1", -3L, 1e-7);
            timeline.add(Instant.ofEpochMilli(1250), "a,\"b\"", 0, Double.NaN);

            assertThat(file).hasContent("""
                    time,name,count,rate
                    1970-01-01T00:00:00.000Z,'=1+1,-3,0.00000010
                    1970-01-01T00:00:01.250Z,"a,""b""\",0,
                    """);
        }
    }
}
