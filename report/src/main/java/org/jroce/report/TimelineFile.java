package org.jroce.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;

/**
 * The CSV file of {@code --timeline}. Each row goes to the operating system in one piece and at once, so a process that
 * is killed leaves only whole rows. Any thread may add one.
 */
public final class TimelineFile implements AutoCloseable {
    private static final Pattern FORMULA = Pattern.compile("(?s)\\s*[=+\\-@＝＋－＠].*");

    private final Path file;
    private final int columns;
    private final OutputStream out;

    /** Empties the file, and writes the names of the columns, with {@code time} before them. */
    public TimelineFile(Path file, List<String> columns) {
        this.file = file;
        this.columns = columns.size();
        try {
            // Not a FileChannel, which would close itself if Ctrl-C has interrupted this thread.
            this.out = new FileOutputStream(file.toFile());
        } catch (IOException e) {
            throw failure(e);
        }
        write("time", columns.stream());
    }

    /** Each cell is a number or text. A number that is not finite leaves its cell empty. */
    public void add(Instant time, Object... cells) {
        if (cells.length != columns) {
            throw new IllegalStateException(cells.length + " cells for " + columns + " columns");
        }
        write(WallClock.textOf(time), Stream.of(cells).map(TimelineFile::cellOf));
    }

    private static String cellOf(Object value) {
        if (value instanceof Double || value instanceof Float) {
            return Double.isFinite(((Number) value).doubleValue())
                    ? new BigDecimal(value.toString()).toPlainString()
                    : "";
        }
        return value instanceof Number ? value.toString() : asText(value.toString());
    }

    /** A spreadsheet would evaluate a name that starts like a formula, so such a name gets a leading quote. */
    public static String asText(String text) {
        return FORMULA.matcher(text).matches() ? "'" + text : text;
    }

    private synchronized void write(String first, Stream<String> rest) {
        String line =
                CSVFormat.RFC4180.format(Stream.concat(Stream.of(first), rest).toArray()) + "\r\n";
        try {
            out.write(line.getBytes(UTF_8));
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private UncheckedIOException failure(IOException cause) {
        return new UncheckedIOException("cannot write the timeline to " + file + ": " + cause.getMessage(), cause);
    }

    @Override
    public synchronized void close() {
        try {
            out.close();
        } catch (IOException e) {
            throw failure(e);
        }
    }
}
