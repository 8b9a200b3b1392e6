package org.jroce.cc;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jroce.core.units.Units;

/** A value for every {@link DcqcnParameter}, parsed once. Immutable. */
public final class DcqcnSettings {
    public static final DcqcnSettings DEFAULT = preset(DcqcnParameter.PRESETS.get(0));

    final double g;
    final double initialAlpha;
    final long alphaPeriodNs;
    final boolean clockedAlpha;
    final double cutGain;
    final double minKept;
    final long cutPeriodNs;
    final boolean cutFromMeasured;
    final double firstCnpRateBps;
    final boolean clampTarget;
    final boolean clampAfterTimer;
    final double minRateBps;
    final double maxRateBps;
    final long rateTimerNs;
    final long byteCounter;
    final int fastRecoverySteps;
    final double aiRateBps;
    final double haiRateBps;
    private final CnpSettings cnps;
    private final Map<DcqcnParameter, String> texts;

    private final String preset;

    private DcqcnSettings(String preset, Map<DcqcnParameter, String> texts) {
        this.preset = preset;
        this.texts = texts;
        g = value(DcqcnParameter.G);
        initialAlpha = value(DcqcnParameter.INITIAL_ALPHA);
        alphaPeriodNs = (long) value(DcqcnParameter.ALPHA_PERIOD);
        clockedAlpha = value(DcqcnParameter.CLOCKED_ALPHA) != 0;
        cutGain = value(DcqcnParameter.CUT_GAIN);
        minKept = value(DcqcnParameter.MIN_KEPT);
        cutPeriodNs = (long) value(DcqcnParameter.CUT_PERIOD);
        cutFromMeasured = value(DcqcnParameter.CUT_FROM_MEASURED) != 0;
        firstCnpRateBps = value(DcqcnParameter.FIRST_CNP_RATE);
        clampTarget = value(DcqcnParameter.CLAMP_TARGET) != 0;
        clampAfterTimer = value(DcqcnParameter.CLAMP_AFTER_TIMER) != 0;
        minRateBps = value(DcqcnParameter.MIN_RATE);
        maxRateBps = value(DcqcnParameter.MAX_RATE);
        rateTimerNs = (long) value(DcqcnParameter.RATE_TIMER);
        byteCounter = (long) value(DcqcnParameter.BYTE_COUNTER);
        fastRecoverySteps = (int) value(DcqcnParameter.FAST_RECOVERY_STEPS);
        aiRateBps = value(DcqcnParameter.AI_RATE);
        haiRateBps = value(DcqcnParameter.HAI_RATE);
        cnps = new CnpSettings(
                (long) value(DcqcnParameter.CNP_INTERVAL),
                (int) value(DcqcnParameter.CNP_DSCP),
                value(DcqcnParameter.BACKLOG_CNP) != 0);
        if (minRateBps < Pacer.MIN_RATE_BPS) {
            throw new IllegalArgumentException(
                    "DCQCN's min_rate must be at least " + Units.formatRate(Pacer.MIN_RATE_BPS));
        }
    }

    public static DcqcnSettings preset(String name) {
        Map<DcqcnParameter, String> texts = new EnumMap<>(DcqcnParameter.class);
        for (DcqcnParameter parameter : DcqcnParameter.values()) {
            texts.put(parameter, parameter.valueIn(name));
        }
        return new DcqcnSettings(name.strip().toLowerCase(Locale.ROOT), texts);
    }

    /** @param name jroce's, or mlx5's with a value in mlx5's unit */
    public DcqcnSettings with(String name, String value) {
        Map<DcqcnParameter, String> changed = new EnumMap<>(texts);
        Mlx5Parameter.find(name)
                .ifPresentOrElse(
                        mlx5 -> changed.put(mlx5.parameter(), mlx5.translate(value.strip())),
                        () -> changed.put(DcqcnParameter.named(name), value.strip()));
        return new DcqcnSettings(preset, changed);
    }

    /** Every value as it was written, by name. */
    public Map<String, String> asText() {
        Map<String, String> byName = new LinkedHashMap<>();
        texts.forEach((parameter, text) -> byName.put(parameter.label(), text));
        return Collections.unmodifiableMap(byName);
    }

    /** The preset that it started from. */
    public String presetName() {
        return preset;
    }

    public double aiRateBps() {
        return aiRateBps;
    }

    public double haiRateBps() {
        return haiRateBps;
    }

    public CnpSettings cnps() {
        return cnps;
    }

    /** In bits per second, nanoseconds or bytes, or as a fraction. A switch is 0 or 1. */
    public double value(DcqcnParameter parameter) {
        return parameter.parse(requireNonNull(texts.get(parameter)));
    }

    @Override
    public String toString() {
        return asText().toString();
    }
}
