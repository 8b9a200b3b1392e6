package org.jroce.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import org.jroce.core.units.Units;
import org.jspecify.annotations.Nullable;

/** Figures, with as many digits as a reader needs. */
public final class Cells {
    public static final String NONE = "-";

    private Cells() {}

    public static String count(long count) {
        return String.format(Locale.ROOT, "%,d", count);
    }

    /** Returns a count with its noun, such as "1 flow" or "1,024 flows". */
    public static String count(long count, String noun) {
        return count(count) + " " + noun + (count == 1 ? "" : "s");
    }

    public static String rate(double gbps) {
        return Units.formatRate(rounded(gbps * 1e9, 4));
    }

    public static String time(@Nullable Double us) {
        return us == null ? NONE : Units.formatTime(Math.round(rounded(us * 1e3, 3)));
    }

    /** Formats one time out of a set of statistics, which may be missing. */
    public static <T> String time(@Nullable T statistics, ToDoubleFunction<T> us) {
        return statistics == null ? NONE : time(us.applyAsDouble(statistics));
    }

    public static String bytes(double bytes) {
        return Units.formatBytes(Math.round(rounded(bytes, 3)));
    }

    public static String percent(double share) {
        return String.format(Locale.ROOT, "%.1f%%", 100 * share);
    }

    public static String wholePercent(double share) {
        return share > 0 && share < 0.005 ? "under 1%" : Math.round(100 * share) + "%";
    }

    public static String index(@Nullable Double value) {
        return value == null ? NONE : String.format(Locale.ROOT, "%.3f", value);
    }

    private static double rounded(double value, int digits) {
        return new BigDecimal(value, new MathContext(digits)).doubleValue();
    }
}
