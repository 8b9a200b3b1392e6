package org.jroce.report;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** The time of day, as every row shows it. */
public final class WallClock {
    /** Unlike {@link Instant#toString}, this always has the same width. */
    private static final DateTimeFormatter FORMAT = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSS'Z'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private WallClock() {}

    /** In ISO 8601 and UTC, such as {@code 2027-01-31T09:30:00.250Z}. */
    public static String textOf(Instant time) {
        return FORMAT.format(time);
    }
}
