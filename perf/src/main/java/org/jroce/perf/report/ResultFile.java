package org.jroce.perf.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks and writes the files that results go to. */
public final class ResultFile {
    private ResultFile() {}

    /** Finds a bad path before the test starts, without touching an earlier result. */
    public static void requireWritable(String flag, @Nullable Path file) {
        if (file == null) {
            return;
        }
        Path folder = file.toAbsolutePath().getParent();
        if (Files.isDirectory(file) || folder == null) {
            throw new IllegalArgumentException(flag + ": " + file + " is a folder");
        }
        if (!Files.isDirectory(folder)) {
            throw new IllegalArgumentException(flag + ": there is no folder " + folder);
        }
        if (!Files.isWritable(Files.exists(file) ? file : folder)) {
            throw new IllegalArgumentException(flag + ": " + file + " may not be written");
        }
    }

    /** The folder need not exist yet. */
    public static void requireWritableFolder(String flag, @Nullable Path folder) {
        if (folder != null && Files.exists(folder) && !Files.isDirectory(folder)) {
            throw new IllegalArgumentException(flag + ": " + folder + " is a file, not a folder");
        }
        requireWritable(flag, folder != null && Files.exists(folder) ? folder.resolve("any") : folder);
    }

    public static void makeFolder(Path folder) {
        try {
            Files.createDirectories(folder);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot make the folder " + e.getMessage(), e);
        }
    }

    public static void write(Path file, String text) {
        write(file, Stream.of(text));
    }

    /** For a text that is too long to hold. Each line brings its own end. */
    public static void write(Path file, Stream<String> lines) {
        // Not a FileChannel, which would close itself if Ctrl-C has interrupted this thread.
        try (OutputStream out = new BufferedOutputStream(new FileOutputStream(file.toFile()))) {
            // An iterator would gather a whole inner stream of a flatMap.
            lines.forEach(line -> {
                try {
                    out.write(line.getBytes(UTF_8));
                } catch (IOException e) {
                    throw failure(file, e);
                }
            });
        } catch (IOException e) {
            throw failure(file, e);
        }
    }

    static UncheckedIOException failure(Path file, IOException cause) {
        return new UncheckedIOException("cannot write the result to " + file + ": " + cause.getMessage(), cause);
    }
}
