package org.jroce.perf.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A result file that can be read after each write, even if the process is then killed. It has a body, which grows, and
 * an ending, which each write replaces. A pipe or a device cannot be rewritten, so it gets its ending when it is
 * closed. The file is not touched before the first write.
 */
final class GrowingFile implements AutoCloseable {
    private final Path path;

    // Neither is a FileChannel, which would close itself if Ctrl-C has interrupted this thread.
    private @Nullable RandomAccessFile file;
    private @Nullable OutputStream stream;

    private long bodyBytes;
    private byte[] ending = {};

    /** A server's second test gets {@code NAME.2.json}, and so on. */
    GrowingFile(Path first, int testNumber) {
        this.path = testNumber == 1 || isStream(first)
                ? first
                : first.resolveSibling(
                        String.valueOf(first.getFileName()).replaceFirst("(\\.[^.]*)?$", "." + testNumber + "$1"));
    }

    private static boolean isStream(Path path) {
        return Files.exists(path) && !Files.isRegularFile(path);
    }

    void write(String moreBody, String newEnding) {
        byte[] more = moreBody.getBytes(UTF_8);
        int oldEndingBytes = ending.length;
        ending = newEnding.getBytes(UTF_8);
        try {
            if (file == null && stream == null) {
                open();
            }
            if (file == null) {
                requireNonNull(stream).write(more);
                return;
            }
            // Spaces cover the rest of a longer old ending, so that one system call leaves the file whole.
            String spaces = " ".repeat(Math.max(0, oldEndingBytes - more.length - ending.length));
            file.seek(bodyBytes);
            file.write((moreBody + newEnding + spaces).getBytes(UTF_8));
            bodyBytes += more.length;
            file.setLength(bodyBytes + ending.length);
        } catch (IOException e) {
            throw ResultFile.failure(path, e);
        }
    }

    private void open() throws IOException {
        if (isStream(path)) {
            stream = new FileOutputStream(path.toFile());
        } else {
            file = new RandomAccessFile(path.toFile(), "rw");
            file.setLength(0);
        }
    }

    @Override
    public void close() {
        try (RandomAccessFile closedFile = file;
                OutputStream closedStream = stream) {
            if (closedStream != null) {
                closedStream.write(ending);
            }
        } catch (IOException e) {
            throw ResultFile.failure(path, e);
        }
    }
}
