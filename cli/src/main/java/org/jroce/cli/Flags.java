package org.jroce.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jroce.core.units.Units;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.YamlReader;
import org.jspecify.annotations.Nullable;

/** Reads the values of flags, and names the flag when one is bad. */
final class Flags {
    private Flags() {}

    static long range(String flag, long value, long min, long max) {
        require(value >= min && value <= max, flag + " must be from " + min + " to " + max + ", not " + value);
        return value;
    }

    static int range(String flag, int value, int min, int max) {
        return (int) range(flag, (long) value, min, max);
    }

    static long bytes(String flag, String text) {
        return Numbers.isHexadecimal(text) ? Numbers.parse(text) : read(flag, () -> Units.parseBytes(text));
    }

    static void require(boolean holds, String message) {
        if (!holds) {
            throw new IllegalArgumentException(message);
        }
    }

    /** perftest spells the values of its short flags in capitals, and those of its long ones in small letters. */
    static <T extends Enum<T>> T oneOf(String flag, String text, List<T> choices) {
        UnaryOperator<String> spelling = name -> flag.startsWith("--") ? name.toLowerCase(Locale.ROOT) : name;
        return choices.stream()
                .filter(choice -> choice.name().equalsIgnoreCase(text.strip()))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(flag + " " + text + " is not supported; it takes "
                        + choices.stream().map(Enum::name).map(spelling).collect(Collectors.joining(", "))));
    }

    /** From a number of seconds, or a time with its unit. */
    static Duration seconds(String flag, String text, Duration min, Duration max) {
        String withUnit = text.matches("\\s*[\\d.]+\\s*") ? text + "s" : text;
        Duration time = Duration.ofNanos(read(flag, () -> Units.parseTimeNs(withUnit)));
        require(
                time.compareTo(min) >= 0 && time.compareTo(max) <= 0,
                flag + " must be from " + Units.formatTime(min.toNanos()) + " to " + max.toSeconds() + " s");
        return time;
    }

    static Duration peerTimeout(String text) {
        return seconds("--peer-timeout", text, Duration.ofSeconds(1), Duration.ofDays(1));
    }

    /** From words such as {@code nic.mtu=4096}. The last one for a key counts. */
    static Map<String, Entry> settings(String flag, List<String> words, UnaryOperator<String> asYaml) {
        Map<String, Entry> settings = new LinkedHashMap<>();
        for (String word : words) {
            String[] parts = word.split("=", 2);
            require(parts.length == 2, flag + " takes KEY=VALUE, not " + Entry.quote(word));
            settings.remove(parts[0].strip());
            settings.put(parts[0].strip(), YamlReader.readValue(flag, asYaml.apply(parts[1].strip())));
        }
        return settings;
    }

    /** Refuses two names for one file, so that no output overwrites an input or another output. */
    static void requireDifferentFiles(String names, Stream<@Nullable Path> given) {
        List<Path> files = given.filter(Objects::nonNull).map(Flags::resolve).toList();
        require(Set.copyOf(files).size() == files.size(), names + " must be different files");
    }

    private static Path resolve(Path file) {
        try {
            return file.toRealPath();
        } catch (IOException e) {
            return file.toAbsolutePath().normalize(); // The file does not exist yet.
        }
    }

    static void apply(String flag, Runnable action) {
        read(flag, () -> {
            action.run();
            return flag;
        });
    }

    static <T> T read(String flag, Supplier<T> reader) {
        try {
            return reader.get();
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(flag + ": " + e.getMessage(), e);
        }
    }
}
