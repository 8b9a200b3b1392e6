package org.jroce.fabric.document;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jroce.core.units.Time;
import org.jroce.core.units.Units;

/** Reads an entry as a quantity, a choice or a name, and refuses it with what is allowed. */
public final class Values {
    /** This keeps times far from overflow: a long holds about a hundred days in picoseconds. */
    public static final long MAX_TIME_NS = 3600 * Time.SECOND_NS;

    private static final int LONGEST_NAME = 80;

    private Values() {}

    /** Bits per second, from a rate in bits such as {@code 400GbE}, or in bytes such as {@code 450GB/s}. */
    public static double rateBps(Entry entry) {
        double rateBps = read(entry, Units::parseBitOrByteRateBps);
        require(entry, rateBps >= 1e5 && rateBps <= 1e13, "from 100 kb/s to 10 Tb/s");
        return rateBps;
    }

    public static long bytes(Entry entry, long min, long max) {
        if (entry.text().matches("[\\d.]*[1-9][\\d.]*")) {
            throw entry.refuse(
                    Entry.quote(entry.text()) + " needs a unit: B, KB (1000 B), KiB (1024 B), MB, MiB or GB");
        }
        if (!entry.text().matches("0|[\\d.]+\\h*(?i:[kmgt]i?|[kmgt]?i?(b|bytes?))")
                || entry.text().matches(".*[KMGT]i?b")) {
            throw entry.refuse(Entry.quote(entry.text()) + " is not a size in bytes, such as 80KB, 64KiB or 12MB");
        }
        long bytes = read(entry, Units::parseBytes);
        String range = "from " + Units.formatBytes(min) + " to " + Units.formatBytes(max);
        require(entry, bytes >= min && bytes <= max, range);
        return bytes;
    }

    public static long timeNs(Entry entry, long minNs) {
        long ns = read(entry, Units::parseTimeNs);
        require(entry, ns >= minNs && ns <= MAX_TIME_NS, "from " + Units.formatTime(minNs) + " to an hour");
        return ns;
    }

    /** Reads a fraction from 0 to 1. A bare 1 is refused, because in a switch's own settings it would mean 1%. */
    public static double share(Entry entry) {
        String text = entry.text();
        if (text.matches("[1-9]\\d*")) {
            throw entry.refuse(Entry.quote(text) + " needs a unit: write 1% or 0.01, and 100% or 1.0");
        }
        boolean scientific = text.matches("\\d(\\.\\d{1,9})?[eE]-\\d{1,2}");
        return read(entry, given -> Units.parseFraction(scientific ? new BigDecimal(given).toPlainString() : given));
    }

    /** Such as 8, 0.5 or 1/8. */
    public static double factor(Entry entry) {
        String text = entry.text();
        double factor = text.matches("\\d{1,9}(\\.\\d{1,9})?") ? Double.parseDouble(text) : share(entry);
        require(entry, factor > 0 && factor <= 1024, "above 0 and at most 1024");
        return factor;
    }

    public static int integer(Entry entry, int min, int max) {
        return (int) number(entry, min, max);
    }

    public static long number(Entry entry, long min, long max) {
        String text = entry.text();
        boolean isInRange = text.matches("\\d{1,18}") && Long.parseLong(text) >= min && Long.parseLong(text) <= max;
        require(entry, isInRange, "a whole number from " + min + " to " + max);
        return Long.parseLong(text);
    }

    public static boolean isOff(Entry entry) {
        return entry.is("false", "off", "no", "none", "never");
    }

    public static boolean isOn(Entry entry) {
        return entry.is("true", "on", "yes");
    }

    public static boolean onOrOff(Entry entry) {
        require(entry, isOff(entry) || isOn(entry), "true or false");
        return !isOff(entry);
    }

    /** Returns the choice as it is listed. Case does not count, and a hyphen may be a space or an underscore. */
    public static String oneOf(Entry entry, List<String> choices) {
        UnaryOperator<String> plain = word -> word.toLowerCase(Locale.ROOT).replaceAll("[-_ ]", "");
        return choices.stream()
                .filter(choice -> plain.apply(choice).equals(plain.apply(entry.text())))
                .findFirst()
                .orElseThrow(() -> entry.refuse(
                        Entry.quote(entry.text()) + " is not known" + Entry.choices(entry.text(), choices)));
    }

    public static String name(Entry entry) {
        return name(entry, entry.text());
    }

    public static String name(Entry place, String name) {
        if (name.isBlank() || name.length() > LONGEST_NAME || name.chars().anyMatch(Character::isISOControl)) {
            throw place.refuse("a name has from 1 to " + LONGEST_NAME + " characters, and no control characters");
        }
        return name;
    }

    /** A relative path starts at the scenario's folder, or at the working folder if the command line gave it. */
    public static Path path(Entry entry) {
        return read(entry, entry.folder()::resolve);
    }

    public static <T> T read(Entry entry, Function<String, T> parser) {
        String text = entry.text();
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException e) {
            throw entry.refuse(Entry.printable(String.valueOf(e.getMessage()), 600));
        }
    }

    private static void require(Entry entry, boolean holds, String allowed) {
        if (!holds) {
            throw entry.refuse("must be " + allowed + ", not " + Entry.quote(entry.toString()));
        }
    }
}
