package org.jroce.fabric.document;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * A text file that a scenario names, read line by line as words with white space between them. Empty lines, and what
 * follows a {@code #}, are skipped. Every mistake is a {@link ScenarioError} that names the file and the line.
 */
public final class ColumnFile implements AutoCloseable {
    /** This keeps a file that is no text from filling the memory. */
    private static final int MAX_LINE_CHARS = 100_000;

    private static final int MAX_NUMBER_CHARS = 40;
    private static final int MAX_DIGITS = 18;

    private final Path path;
    private final Reader text;
    private final char[] buffer = new char[8192];
    private final List<String> words = new ArrayList<>();
    private final StringBuilder word = new StringBuilder();
    private int position;
    private int limit;
    private long line;
    private long nextLine = 1;

    /** @param name the entry that names the file */
    public ColumnFile(Entry name) {
        this.path = Values.path(name);
        // A pipe would not do, since each case of a scenario reads the file again.
        if (!Files.isRegularFile(path)) {
            throw name.refuse(Entry.printable(path.toString(), 600)
                    + (Files.exists(path) ? " is not a regular file" : " does not exist"));
        }
        try {
            this.text = new UnicodeReader(new FileInputStream(path.toFile()));
        } catch (IOException e) {
            throw name.refuse("cannot read " + e.getMessage());
        }
    }

    /** Moves to the next line that has a word, and returns false if there is none. */
    public boolean next() {
        words.clear();
        while (words.isEmpty() && hasChar()) {
            line = nextLine++;
            readLine();
        }
        return !words.isEmpty();
    }

    private void readLine() {
        boolean isComment = false;
        char last = 0;
        for (int length = 0; last != '\n' && last != '\r' && hasChar(); length++) {
            if (length > MAX_LINE_CHARS) {
                throw refuse("a line may have at most " + MAX_LINE_CHARS + " characters");
            }
            last = buffer[position++];
            isComment |= last == '#';
            if (isComment || Character.isWhitespace(last) || Character.isSpaceChar(last)) {
                endWord();
            } else {
                word.append(last);
            }
        }
        endWord();
        if (last == '\r' && hasChar() && buffer[position] == '\n') {
            position++;
        }
    }

    private void endWord() {
        if (!word.isEmpty()) {
            words.add(word.toString());
            word.setLength(0);
        }
    }

    private boolean hasChar() {
        try {
            if (position == limit) {
                limit = text.read(buffer);
                position = 0;
            }
            return position < limit;
        } catch (CharacterCodingException e) {
            throw new ScenarioError(path + ": it is not UTF-8 or UTF-16 text. Save it as UTF-8");
        } catch (IOException e) {
            throw new ScenarioError("cannot read " + path + ": " + e.getMessage());
        }
    }

    public Path path() {
        return path;
    }

    /** How many words this line has. */
    public int columns() {
        return words.size();
    }

    /** @param form what the line should look like, for the message */
    public void requireColumns(int min, int max, String form) {
        if (words.size() < min || words.size() > max) {
            throw refuse("expected " + form + ", and found "
                    + (words.isEmpty() ? "the end of the file" : Entry.quote(String.join(" ", words))));
        }
    }

    /** One word, for {@link Values} to read. */
    public Entry entry(int column, String name) {
        return new Entry(origin(), name, words.get(column), null, Map.of());
    }

    public boolean isWholeNumber(int column) {
        String digits = words.get(column);
        return digits.length() <= MAX_DIGITS && StringUtils.isNumeric(digits);
    }

    /** As {@link Values#number}, but with no entry made for a good word, since a file may have millions. */
    public long wholeNumber(int column, String name, long min, long max) {
        long value = isWholeNumber(column) ? Long.parseLong(words.get(column)) : -1;
        return value >= min && value <= max ? value : Values.number(entry(column, name), min, max);
    }

    /** Such as {@code 2}, {@code 0.25} or {@code 1e-5}, from 0 up. */
    public double decimal(int column, String name, long max) {
        String digits = words.get(column);
        double value;
        try {
            value = digits.length() > MAX_NUMBER_CHARS ? -1 : new BigDecimal(digits).doubleValue();
        } catch (NumberFormatException e) {
            value = -1;
        }
        if (value < 0 || value > max) {
            throw entry(column, name).refuse("must be a number from 0 to " + max + ", not " + Entry.quote(digits));
        }
        return value;
    }

    public ScenarioError refuse(String problem) {
        return new ScenarioError(origin() + ": " + problem);
    }

    /** Such as {@code flows.txt:7}. */
    public String origin() {
        return path + ":" + Math.max(1, line);
    }

    @Override
    public void close() {
        try {
            text.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
