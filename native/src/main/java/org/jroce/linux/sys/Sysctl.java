package org.jroce.linux.sys;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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
}
