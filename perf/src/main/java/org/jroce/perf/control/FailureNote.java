package org.jroce.perf.control;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.util.stream.IntStream;

/**
 * The last record between two jroce ends after a failed test, in which each reports what it dropped. It may come in
 * place of any other record, so it starts with a mark that no other record contains.
 */
final class FailureNote {
    static final int LENGTH = 480;

    private static final byte[] MARK = "\0\0jroce has failed\0\0".getBytes(US_ASCII);

    /** A note that starts with these words is a server's refusal, and the rest is its reason. */
    static final String REFUSAL = "refused the test: ";

    private FailureNote() {}

    static byte[] of(String text) {
        byte[] words = text.getBytes(US_ASCII);
        return ByteBuffer.allocate(LENGTH)
                .put(MARK)
                .put(words, 0, Math.min(words.length, LENGTH - MARK.length))
                .array();
    }

    /** The offset of a note among the bytes before the buffer's position, or -1. */
    static int find(ByteBuffer received) {
        return IntStream.rangeClosed(0, received.position() - MARK.length)
                .filter(start -> received.get(start + 2) == MARK[2]
                        && received.slice(start, MARK.length).equals(ByteBuffer.wrap(MARK)))
                .findFirst()
                .orElse(-1);
    }

    /** The bytes are untrusted, so control characters are removed before they reach the terminal. */
    static String textAt(ByteBuffer received, int start) {
        return US_ASCII.decode(received.slice(start + MARK.length, LENGTH - MARK.length))
                .toString()
                .replaceAll("[^ -~]", "");
    }
}
