package org.jroce.cc;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jroce.core.units.Time;
import org.jroce.core.units.Units;

/** The settings of DCQCN, each with the values it takes in the three presets. */
public enum DcqcnParameter {
    // name(kind, software, paper, connectx)
    G(Quantity.FRACTION, "1/16", "1/256", "5/1024", "the weight of each new sample in alpha"),
    INITIAL_ALPHA(Quantity.FRACTION, "1", "1", "1023/1024", "alpha at the first CNP"),
    ALPHA_PERIOD(Quantity.PERIOD, "2ms", "55us", "1us", "the time between updates of alpha"),
    CLOCKED_ALPHA(Quantity.SWITCH, "off", "off", "on", "update alpha only once a period, not also on each CNP"),
    CUT_GAIN(Quantity.FRACTION, "1/2", "1/2", "1/2", "a cut takes alpha times this from the rate"),
    MIN_KEPT(Quantity.FRACTION, "0", "0", "50%", "the least share of the rate that survives one cut"),
    CUT_PERIOD(Quantity.TIME, "500us", "0", "4us", "the least time between cuts"),
    CUT_FROM_MEASURED(Quantity.SWITCH, "on", "off", "off", "cut from the rate really sent, when that is lower"),
    FIRST_CNP_RATE(Quantity.RATE, "0", "0", "0", "the rate to cut from at the first CNP; 0 is the line rate"),
    CLAMP_TARGET(Quantity.SWITCH, "on", "on", "off", "every cut sets the target, not only the first after an increase"),
    CLAMP_AFTER_TIMER(Quantity.SWITCH, "on", "on", "on", "for that rule, a timer increase counts as an increase"),
    MIN_RATE(Quantity.RATE, "10Mbps", "1Mbps", "1Mbps", "the floor of the rate"),
    MAX_RATE(Quantity.RATE, "0", "0", "0", "the rate at which a QP is limited no longer; 0 is the line rate"),
    RATE_TIMER(Quantity.PERIOD, "2ms", "55us", "300us", "T, the time between increases"),
    BYTE_COUNTER(Quantity.BYTES, "1MB", "10MB", "2097088", "B, the bytes between increases; 0 turns it off"),
    FAST_RECOVERY_STEPS(Quantity.COUNT, "5", "5", "1", "F, the increases that leave the target alone"),
    AI_RATE(Quantity.RATE, "5Mbps", "40Mbps", "5Mbps", "Rai, the step of additive increase"),
    HAI_RATE(Quantity.RATE, "50Mbps", "400Mbps", "50Mbps", "Rhai, the step of hyper increase"),
    CNP_INTERVAL(Quantity.TIME, "50us", "50us", "4us", "the least time between the CNPs that one QP sends"),
    CNP_DSCP(Quantity.DSCP, "48", "48", "48", "the DSCP of CNPs"),
    BACKLOG_CNP(Quantity.SWITCH, "on", "on", "on", "send CNPs when the receive ring fills, as if packets were marked");

    /** The first is the default. */
    public static final List<String> PRESETS = List.of("software", "paper", "connectx");

    private final Quantity kind;
    private final String software;
    private final String paper;
    private final String connectx;
    private final String meaning;

    DcqcnParameter(Quantity kind, String software, String paper, String connectx, String meaning) {
        this.kind = kind;
        this.software = software;
        this.paper = paper;
        this.connectx = connectx;
        this.meaning = meaning;
    }

    public static DcqcnParameter named(String name) {
        String wanted = name.strip().toLowerCase(Locale.ROOT).replace('-', '_');
        for (DcqcnParameter parameter : values()) {
            if (parameter.label().equals(wanted)) {
                return parameter;
            }
        }
        throw new IllegalArgumentException("DCQCN has no parameter '" + name + "'; it has "
                + Stream.of(values()).map(DcqcnParameter::label).collect(Collectors.joining(", "))
                + ", and takes mlx5's names such as rpg_time_reset");
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    public String meaning() {
        return meaning;
    }

    public String valueIn(String preset) {
        return switch (preset.strip().toLowerCase(Locale.ROOT)) {
            case "software" -> software;
            case "paper" -> paper;
            case "connectx" -> connectx;
            default ->
                throw new IllegalArgumentException(
                        "DCQCN has no preset '" + preset + "'; it has " + String.join(", ", PRESETS));
        };
    }

    double parse(String text) {
        try {
            return switch (kind) {
                case FRACTION -> Units.parseFraction(text);
                case RATE -> Units.parseRateBps(text);
                case BYTES -> (double) Units.parseBytes(text);
                case TIME -> time(text, 0);
                case PERIOD -> time(text, 1);
                case COUNT -> count(text, 1000);
                case DSCP -> count(text, 63);
                case SWITCH -> onOrOff(text);
            };
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("DCQCN's " + label() + ": " + e.getMessage(), e);
        }
    }

    private static double time(String text, long minNs) {
        long ns = Units.parseTimeNs(text);
        if (ns < minNs || ns > 3600 * Time.SECOND_NS) {
            throw new IllegalArgumentException("'" + text + "' is not from " + minNs + " ns to an hour");
        }
        return (double) ns;
    }

    private static double count(String text, int max) {
        if (!text.strip().matches("\\d{1,4}") || Integer.parseInt(text.strip()) > max) {
            throw new IllegalArgumentException("'" + text + "' is not a whole number from 0 to " + max);
        }
        return Integer.parseInt(text.strip());
    }

    private static double onOrOff(String text) {
        return switch (text.strip().toLowerCase(Locale.ROOT)) {
            case "on", "true", "yes", "1" -> 1;
            case "off", "false", "no", "0" -> 0;
            default -> throw new IllegalArgumentException("'" + text + "' is neither on nor off");
        };
    }

    private enum Quantity {
        FRACTION,
        RATE,
        BYTES,
        TIME,
        /** A time above zero. */
        PERIOD,
        COUNT,
        DSCP,
        SWITCH
    }
}
