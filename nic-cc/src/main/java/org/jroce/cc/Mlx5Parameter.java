package org.jroce.cc;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** DCQCN's parameters as the mlx5 driver of ConnectX cards names them in sysfs. Each value is a whole number. */
public enum Mlx5Parameter {
    RPG_TIME_RESET("rp_time_reset", DcqcnParameter.RATE_TIMER, Scale.PERIOD_US),
    RPG_BYTE_RESET("rp_byte_reset", DcqcnParameter.BYTE_COUNTER, Scale.UNITS_OF_64_BYTES),
    RPG_THRESHOLD("rp_threshold", DcqcnParameter.FAST_RECOVERY_STEPS, Scale.COUNT),
    RPG_AI_RATE("rp_ai_rate", DcqcnParameter.AI_RATE, Scale.MBPS),
    RPG_HAI_RATE("rp_hai_rate", DcqcnParameter.HAI_RATE, Scale.MBPS),
    RPG_GD("rp_gd", DcqcnParameter.CUT_GAIN, Scale.LOG2_OF_DIVISOR),
    RPG_MIN_DEC_FAC("rp_min_dec_fac", DcqcnParameter.MIN_KEPT, Scale.PERCENT),
    RPG_MIN_RATE("rp_min_rate", DcqcnParameter.MIN_RATE, Scale.MBPS),
    RPG_MAX_RATE("rp_max_rate", DcqcnParameter.MAX_RATE, Scale.MBPS),
    RATE_TO_SET_ON_FIRST_CNP("rp_rate_to_set_on_first_cnp", DcqcnParameter.FIRST_CNP_RATE, Scale.MBPS),
    DCE_TCP_G("rp_dce_tcp_g", DcqcnParameter.G, Scale.KEPT_OF_1024),
    DCE_TCP_RTT("rp_dce_tcp_rtt", DcqcnParameter.ALPHA_PERIOD, Scale.PERIOD_US),
    RATE_REDUCE_MONITOR_PERIOD("rp_rate_reduce_monitor_period", DcqcnParameter.CUT_PERIOD, Scale.TIME_US),
    INITIAL_ALPHA_VALUE("rp_initial_alpha_value", DcqcnParameter.INITIAL_ALPHA, Scale.OF_1024),
    CLAMP_TGT_RATE("rp_clamp_tgt_rate", DcqcnParameter.CLAMP_TARGET, Scale.SWITCH),
    CLAMP_TGT_RATE_AFTER_TIME_INC("rp_clamp_tgt_rate_ati", DcqcnParameter.CLAMP_AFTER_TIMER, Scale.SWITCH),
    MIN_TIME_BETWEEN_CNPS("np_min_time_between_cnps", DcqcnParameter.CNP_INTERVAL, Scale.TIME_US),
    CNP_DSCP("np_cnp_dscp", DcqcnParameter.CNP_DSCP, Scale.DSCP);

    /** mlxconfig prints a switch as {@code True(1)}. */
    private static final Pattern NUMBER = Pattern.compile("(?:\\w+\\()?(?:0x(\\p{XDigit}{1,8})|(\\d{1,10}))\\)?");

    private static final long MAX_FIELD = 0xffff_ffffL;

    private final String debugfsName;
    private final DcqcnParameter parameter;
    private final Scale scale;

    Mlx5Parameter(String debugfsName, DcqcnParameter parameter, Scale scale) {
        this.debugfsName = debugfsName;
        this.parameter = parameter;
        this.scale = scale;
    }

    /** By its name in sysfs or debugfs, or in mlxconfig, which adds the port as in {@code RPG_GD_P1}. */
    public static Optional<Mlx5Parameter> find(String name) {
        String wanted = name.strip().toLowerCase(Locale.ROOT).replace('-', '_').replaceFirst("_p[12]$", "");
        return Stream.of(values())
                .filter(each -> each.label().equals(wanted) || each.debugfsName.equals(wanted))
                .findFirst();
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    public DcqcnParameter parameter() {
        return parameter;
    }

    /** Its folder under {@code /sys/class/net/IF/ecn}: that of the reaction point or of the notification point. */
    public String sysfsFolder() {
        return "roce_" + debugfsName.substring(0, 2);
    }

    /** The value that comes closest to these settings. */
    public long nearestTo(DcqcnSettings settings) {
        double value = settings.value(parameter);
        double exact = switch (scale) {
            case TIME_US, PERIOD_US -> value / 1e3;
            case MBPS -> value / 1e6;
            case UNITS_OF_64_BYTES -> value / 64;
            case PERCENT -> value * 100;
            case OF_1024 -> value * 1024;
            case KEPT_OF_1024 -> (1 - value) * 1024;
            case LOG2_OF_DIVISOR -> Math.log(1024 / value) / Math.log(2);
            case COUNT, SWITCH, DSCP -> value;
        };
        // Zero often means "off" or "the line rate", so a small value must not be rounded to it.
        return Math.min(scale.max, Math.max(Math.round(exact), exact > 0 ? Math.max(1, scale.min) : scale.min));
    }

    /** Returns the value as jroce's own parameter takes it. A time or a rate may also bring its own unit. */
    String translate(String text) {
        Matcher number = NUMBER.matcher(text);
        if (!number.matches() && scale.takesUnit()) {
            return text;
        }
        long value = !number.matches()
                ? -1
                : number.group(1) == null ? Long.parseLong(number.group(2)) : Long.parseLong(number.group(1), 16);
        if (value < scale.min || value > scale.max) {
            throw new IllegalArgumentException("DCQCN's " + label() + ": '" + text + "' is not a whole number from "
                    + scale.min + " to " + scale.max);
        }
        return switch (scale) {
            case TIME_US, PERIOD_US -> value + "us";
            case MBPS -> value + "Mbps";
            case UNITS_OF_64_BYTES -> String.valueOf(64 * value);
            case PERCENT -> value + "%";
            case OF_1024 -> value + "/1024";
            case KEPT_OF_1024 -> (1024 - value) + "/1024";
            case LOG2_OF_DIVISOR -> "1/" + (1L << (value - 10));
            case COUNT, DSCP -> String.valueOf(value);
            case SWITCH -> value == 0 ? "off" : "on";
        };
    }

    private enum Scale {
        TIME_US(0, MAX_FIELD),
        PERIOD_US(1, MAX_FIELD),
        MBPS(0, MAX_FIELD),
        UNITS_OF_64_BYTES(0, MAX_FIELD),
        PERCENT(0, 100),
        OF_1024(0, 1023),
        /** The share of alpha that an update keeps, which is 1 - g. */
        KEPT_OF_1024(0, 1023),
        /** It divides alpha in 1024ths, so 10 takes all of alpha from the rate and 11 takes half. */
        LOG2_OF_DIVISOR(10, 15),
        COUNT(0, 1000),
        SWITCH(0, 1),
        DSCP(0, 63);

        final long min;
        final long max;

        Scale(long min, long max) {
            this.min = min;
            this.max = max;
        }

        boolean takesUnit() {
            return this == TIME_US || this == PERIOD_US || this == MBPS || this == SWITCH;
        }
    }
}
