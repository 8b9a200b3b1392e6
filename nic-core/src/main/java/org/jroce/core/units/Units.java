package org.jroce.core.units;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and writes quantities. Each parser throws {@link IllegalArgumentException} with a message for the user. */
public final class Units {
    private static final int MAX_TEXT_LENGTH = 40;
    private static final Pattern QUANTITY = Pattern.compile("(\\d+(?:\\.\\d*)?|\\.\\d+)\\h*(\\D*)");
    private static final Pattern RATE_UNIT =
            Pattern.compile("([kKmMgGtT]?)(?:bps|b/s|b/sec|b|(?i:bits?(?:/s|/sec)?))?");
    private static final Pattern ETHERNET_UNIT = Pattern.compile("(?i)([mgt])(?:b?e|(?<=g)ig(?:\\h?e|abits?)?)");
    private static final Pattern BYTE_RATE_UNIT = Pattern.compile("([kKMGT]?)(i?)(?:Bps|(?:B|[bB]ytes?)/s(?:ec)?)");
    private static final Pattern SIZE_UNIT = Pattern.compile("([kmgt]?)(i?)(b|bytes?)?");
    private static final String A_RATE = "a rate such as 10G, 2.5Gbps or 40Mb/s";
    private static final String PREFIXES = "kmgt";

    private Units() {}

    /** Bits per second from {@code 100G}, {@code 2.5 Gbps} or {@code 400GbE}. Only zero may go without a unit. */
    public static double parseRateBps(String text) {
        Matcher quantity = quantity(text, A_RATE);
        Matcher unit = RATE_UNIT.matcher(quantity.group(2));
        if (!(unit.matches() || unit.usePattern(ETHERNET_UNIT).matches()) || lacksUnit(quantity)) {
            boolean mayBeBytes = quantity.group(2).matches("[kKmMgGtT]?i?B.*");
            throw refuse(text, A_RATE + (mayBeBytes ? ". A capital B means bytes, and a small b bits" : ""));
        }
        return number(quantity).scaleByPowerOfTen(3 * power(unit.group(1))).doubleValue();
    }

    /** As {@link #parseRateBps}, but bytes per second are read too: {@code 450GB/s} is 3.6 Tb/s. */
    public static double parseBitOrByteRateBps(String text) {
        Matcher quantity = quantity(text, A_RATE);
        Matcher unit = BYTE_RATE_UNIT.matcher(quantity.group(2));
        if (!unit.matches()) {
            return parseRateBps(text);
        }
        BigDecimal scale =
                BigDecimal.valueOf(unit.group(2).isEmpty() ? 1000 : 1024).pow(power(unit.group(1)));
        return Byte.SIZE * number(quantity).multiply(scale).doubleValue();
    }

    /** Bytes from {@code 65536}, {@code 64KiB} or {@code 10MB}. KB is 1000; a bare K is 1024, as in perftest. */
    public static long parseBytes(String text) {
        String expected = "a size such as 65536, 64K, 64KiB or 10MB";
        Matcher quantity = quantity(text, expected);
        Matcher unit = SIZE_UNIT.matcher(quantity.group(2).toLowerCase(Locale.ROOT));
        if (!unit.matches()) {
            throw refuse(text, expected);
        }
        boolean decimal = unit.group(2).isEmpty() && unit.group(3) != null;
        BigDecimal scale = BigDecimal.valueOf(decimal ? 1000 : 1024).pow(power(unit.group(1)));
        return whole(number(quantity).multiply(scale), text, "a whole number of bytes");
    }

    /** Nanoseconds from {@code 55us}, {@code 1.5 ms} or {@code 2s}. Only zero may go without a unit. */
    public static long parseTimeNs(String text) {
        String expected = "a time such as 55us, 1.5ms or 2s";
        Matcher quantity = quantity(text, expected);
        if (lacksUnit(quantity)) {
            throw refuse(text, expected);
        }
        int exponent = switch (quantity.group(2).toLowerCase(Locale.ROOT)) {
            case "", "ns", "nsec" -> 0;
            case "us", "µs", "μs", "usec" -> 3;
            case "ms", "msec" -> 6;
            case "s", "sec" -> 9;
            default -> throw refuse(text, expected);
        };
        return whole(number(quantity).scaleByPowerOfTen(exponent), text, "a whole number of nanoseconds");
    }

    /** A number without a unit, such as {@code 5}, {@code -0.25} or {@code 1e-3}. */
    public static double parseNumber(String text) {
        if (text.length() > MAX_TEXT_LENGTH || !text.strip().matches("-?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d{1,2})?")) {
            throw refuse(text, "a number such as 5 or 0.25");
        }
        return Double.parseDouble(text);
    }

    /** A number from 0 to 1, from {@code 0.25}, {@code 25%} or {@code 1/4}. */
    public static double parseFraction(String text) {
        String expected = "a fraction from 0 to 1, such as 0.25, 25% or 1/4";
        int slash = text.indexOf('/');
        Matcher top = quantity(slash < 0 ? text : text.substring(0, slash), expected);
        double value = number(top).doubleValue();
        if (slash >= 0) {
            Matcher bottom = quantity(text.substring(slash + 1), expected);
            boolean plain = top.group(2).isEmpty() && bottom.group(2).isEmpty();
            value = plain ? value / number(bottom).doubleValue() : Double.NaN;
        } else if (!top.group(2).isEmpty()) {
            value = top.group(2).equals("%") ? value / 100 : Double.NaN;
        }
        if (Double.isNaN(value) || value > 1) {
            throw refuse(text, expected);
        }
        return value;
    }

    public static String formatRate(double bitsPerSecond) {
        return format(bitsPerSecond, "b/s", "kb/s", "Mb/s", "Gb/s", "Tb/s");
    }

    public static String formatTime(long nanoseconds) {
        return format((double) nanoseconds, "ns", "us", "ms", "s");
    }

    public static String formatBytes(long bytes) {
        return formatBytes((double) bytes);
    }

    public static String formatBytes(double bytes) {
        return format(bytes, "B", "KB", "MB", "GB");
    }

    private static String format(double value, String... units) {
        int unit = 0;
        double scaled = value;
        while (scaled >= 1000 && unit < units.length - 1) {
            scaled /= 1000;
            unit++;
        }
        return new BigDecimal(scaled, new MathContext(4)).stripTrailingZeros().toPlainString() + " " + units[unit];
    }

    private static Matcher quantity(String text, String expected) {
        Matcher matcher = QUANTITY.matcher(text.strip());
        if (text.length() > MAX_TEXT_LENGTH || !matcher.matches()) {
            throw refuse(text, expected);
        }
        return matcher;
    }

    private static BigDecimal number(Matcher quantity) {
        return new BigDecimal(quantity.group(1));
    }

    private static boolean lacksUnit(Matcher quantity) {
        return quantity.group(2).isEmpty() && number(quantity).signum() != 0;
    }

    private static int power(String prefix) {
        return prefix.isEmpty() ? 0 : PREFIXES.indexOf(prefix.toLowerCase(Locale.ROOT)) + 1;
    }

    private static long whole(BigDecimal value, String text, String expected) {
        try {
            return value.longValueExact();
        } catch (ArithmeticException e) {
            throw refuse(text, expected + " below 2^63");
        }
    }

    private static IllegalArgumentException refuse(String text, String expected) {
        return new IllegalArgumentException("'" + text + "' is not " + expected);
    }
}
