package org.jroce.fabric.scenario;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.YamlReader;

/** The scenarios that come with jroce. */
public final class BuiltIn {
    public static final List<String> NAMES = List.of(
            "incast",
            "victim",
            "ecn-threshold",
            "two-tenants",
            "three-tenants",
            "ecn-hop",
            "cnp-interval",
            "pause-storm",
            "deadlock",
            "ecmp",
            "management",
            "go-back-n",
            "selective-repeat",
            "multipath",
            "trimming",
            "dctcp",
            "timely",
            "hpcc",
            "swift",
            "training-cluster",
            "rails",
            "fluid-model",
            "fat-tree",
            "ecn-sweep");

    private BuiltIn() {}

    /** @throws IllegalArgumentException if there is none of this name */
    public static byte[] text(String name) {
        if (!NAMES.contains(name)) {
            throw new IllegalArgumentException(
                    Entry.quote(name) + " is no file, and no built-in scenario" + Entry.choices(name, NAMES));
        }
        try (InputStream in = requireNonNull(BuiltIn.class.getResourceAsStream(name + ".yaml"))) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Entry read(String name) {
        return YamlReader.read(name, text(name));
    }

    /** If there is both a file and a built-in scenario of this name, the file is read. */
    public static Entry fileOrBuiltIn(String name) {
        Path file = Path.of(name);
        boolean isFile =
                NAMES.contains(name) ? Files.isRegularFile(file) : Files.exists(file) || name.matches(".*[./].*");
        return isFile ? YamlReader.read(file) : read(name);
    }
}
