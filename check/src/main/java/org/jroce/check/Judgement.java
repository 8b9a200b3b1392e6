package org.jroce.check;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import java.util.Map;
import org.jroce.report.Plot;
import org.jspecify.annotations.Nullable;

/**
 * What a check found.
 *
 * @param figures by names that end in their unit
 * @param seenPacket the packet that {@code seen} describes, if it is about one
 */
public record Judgement(
        CheckVerdict verdict,
        String expected,
        String seen,
        Map<String, Double> figures,
        @Nullable Plot curve,
        CheckResult.@Nullable TracedPacket seenPacket) {
    /** The labels are values in the JSON. */
    public enum CheckVerdict {
        PASS,
        FAIL,
        UNSUPPORTED,
        MEASURED;

        @Override
        @JsonValue
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public Judgement(
            CheckVerdict verdict, String expected, String seen, Map<String, Double> figures, @Nullable Plot curve) {
        this(verdict, expected, seen, figures, curve, null);
    }

    Judgement about(CheckResult.@Nullable TracedPacket packet) {
        return new Judgement(verdict, expected, seen, figures, curve, packet);
    }

    static Judgement of(CheckVerdict verdict, String expected, String seen) {
        return new Judgement(verdict, expected, seen, Map.of(), null);
    }
}
