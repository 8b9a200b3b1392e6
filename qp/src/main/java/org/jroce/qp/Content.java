package org.jroce.qp;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.io.DirectBufferInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Bytes to send, or to hold others against: a file's, or the pattern. In the pattern each 32-bit word holds its own
 * offset, least significant byte first, which a core can make with one counter.
 *
 * @param file null for the pattern
 */
public record Content(@Nullable Path file, int lengthBytes) {
    public static final int MAX_BYTES = 1 << 30;

    private static final int SHOWN_BYTES = 8;

    /** @throws IllegalArgumentException if it cannot be read, or is too large */
    public static Content of(Path file) {
        if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
            throw new IllegalArgumentException(
                    Files.exists(file) ? file + " is not a plain file that can be read" : "there is no file " + file);
        }
        long bytes = file.toFile().length();
        if (bytes > MAX_BYTES) {
            throw new IllegalArgumentException(file + " is larger than 1 GiB");
        }
        return new Content(file, (int) bytes);
    }

    /** Reads the file now, so that it does not matter what happens to it during the run. */
    ByteBuffer load() {
        ByteBuffer bytes = ByteBuffer.allocateDirect(lengthBytes);
        if (file == null) {
            for (int at = 0; at < lengthBytes; at++) {
                bytes.put((byte) ((at & -Integer.BYTES) >>> (Byte.SIZE * (at % Integer.BYTES))));
            }
            return bytes.flip();
        }
        try (FileChannel channel = FileChannel.open(file)) {
            return bytes.put(channel.map(FileChannel.MapMode.READ_ONLY, 0, lengthBytes))
                    .flip();
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read " + file + ": " + e.getMessage(), e);
        }
    }

    /** Says where the bytes that came first differ from the right ones. */
    static Optional<String> difference(ByteBuffer came, ByteBuffer right) {
        int first = came.slice(0, right.limit()).mismatch(right);
        if (first < 0) {
            return Optional.empty();
        }
        long wrong = IntStream.range(first, right.limit())
                .filter(at -> came.get(at) != right.get(at))
                .count();
        int shown = Math.min(SHOWN_BYTES, right.limit() - first);
        return Optional.of(String.format(
                Locale.ROOT,
                "%d of %d bytes differ. From offset %d on they are %s, not %s",
                wrong,
                right.limit(),
                first,
                hex(came, first, shown),
                hex(right, first, shown)));
    }

    private static String hex(ByteBuffer bytes, int offset, int length) {
        byte[] part = new byte[length];
        bytes.get(offset, part);
        return HexFormat.ofDelimiter(" ").formatHex(part);
    }

    static void save(ByteBuffer bytes, Path file) {
        // Not a FileChannel, which would close itself if Ctrl-C has interrupted this thread.
        try (OutputStream out = new FileOutputStream(file.toFile())) {
            new DirectBufferInputStream(new UnsafeBuffer(bytes)).transferTo(out);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write " + file + ": " + e.getMessage(), e);
        }
    }

    @Override
    public String toString() {
        return file == null ? "the pattern" : file.toString();
    }
}
