package org.jroce.linux.sys;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.OptionalInt;

/** The kernel's settings. Those under {@code net} are of the calling thread's network namespace. */
public final class Sysctl {
    private Sysctl() {}

    /** Reads a number under {@code /proc/sys}, which some containers hide. */
    public static OptionalInt read(String name) {
        try {
            // Files.readString would read one byte first, and such a file gives all of itself at once or nothing.
            return OptionalInt.of(Integer.parseInt(
                    Files.readAllLines(Path.of("/proc/sys", name)).get(0)));
        } catch (IOException e) {
            return OptionalInt.empty();
        }
    }

    /** Changes a setting of a namespace that the caller has made. One that the kernel lacks or hides is left alone. */
    public static void trySet(String name, int value) {
        try {
            Files.writeString(Path.of("/proc/sys", name), String.valueOf(value), StandardOpenOption.WRITE);
        } catch (IOException e) {
            // The callers only make a namespace quieter, and it works without that.
        }
    }
}
