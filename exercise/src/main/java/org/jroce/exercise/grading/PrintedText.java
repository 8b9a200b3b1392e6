package org.jroce.exercise.grading;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.util.Arrays;
import org.apache.commons.lang3.ArrayUtils;

/** Keeps the end of what a student's code prints, however much that is. */
final class PrintedText extends OutputStream {
    private static final int KEPT_BYTES = 4000;

    private final byte[] ring = new byte[KEPT_BYTES];
    private long written;

    @Override
    public synchronized void write(int b) {
        ring[(int) (written++ % KEPT_BYTES)] = (byte) b;
    }

    /** Returns what was printed since the last call. */
    synchronized String take() {
        byte[] bytes = Arrays.copyOf(ring, (int) Math.min(written, KEPT_BYTES));
        ArrayUtils.shift(bytes, (int) (written > KEPT_BYTES ? -(written % KEPT_BYTES) : 0));
        String text = (written > KEPT_BYTES ? "..." : "") + new String(bytes, UTF_8);
        written = 0;
        return harmless(text);
    }

    /** A student's text goes to a teacher's terminal and into XML, where control characters would do harm. */
    static String harmless(String text) {
        return text.replace("\r\n", "\n").replaceAll("[\\p{Cc}&&[^\\n\\t]]", "?");
    }
}
