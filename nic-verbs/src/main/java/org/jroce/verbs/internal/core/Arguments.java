package org.jroce.verbs.internal.core;

/** Checks on arguments. */
public final class Arguments {
    private Arguments() {}

    public static int range(String what, long value, long min, long max) {
        if (value < min || value > max) {
            throw new IllegalArgumentException(what + " must be from " + min + " to " + max + ", not " + value);
        }
        return (int) value;
    }
}
