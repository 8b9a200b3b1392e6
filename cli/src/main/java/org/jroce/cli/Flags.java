package org.jroce.cli;

import java.util.function.Supplier;

/** Reads the values of flags, and names the flag when one is bad. */
final class Flags {
    private Flags() {}

    static long range(String flag, long value, long min, long max) {
        if (value < min || value > max) {
            throw new IllegalArgumentException(flag + " must be from " + min + " to " + max + ", not " + value);
        }
        return value;
    }

    static <T> T read(String flag, Supplier<T> reader) {
        try {
            return reader.get();
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(flag + ": " + e.getMessage(), e);
        }
    }
}
