package org.jroce.perf.measure;

import java.util.Arrays;

/**
 * What one end did over a whole test.
 *
 * @param sent the messages of its own that completed
 * @param unfinished those that were still on their way when the time of {@code -D} was up
 * @param served the messages that its NIC took as responder, and their payload
 */
public record TestTotals(long sent, long unfinished, long served, long servedBytes, Checked checked) {
    /** jroce's first release exchanges only this many numbers. It has no unfinished or duplicate counts. */
    private static final int FIRST_RELEASE_NUMBERS = 7;

    private static final int NUMBERS = 9;

    /**
     * What an end found in the bytes that it compared.
     *
     * @param overwritten messages that it could not compare, because a later UC WRITE had taken their place
     * @param duplicates messages that arrived a second time. The other counts leave them out
     */
    public record Checked(long messages, long bytes, long wrong, long overwritten, long duplicates) {
        public static final Checked NOTHING = new Checked(0, 0, 0, 0, 0);

        public Checked plus(Checked other) {
            return new Checked(
                    messages + other.messages,
                    bytes + other.bytes,
                    wrong + other.wrong,
                    overwritten + other.overwritten,
                    duplicates + other.duplicates);
        }
    }

    public static TestTotals of(long[] numbers) {
        long[] all = Arrays.copyOf(numbers, NUMBERS);
        return new TestTotals(all[0], all[7], all[1], all[2], new Checked(all[3], all[4], all[5], all[6], all[8]));
    }

    public long[] toNumbers(boolean forFirstRelease) {
        long[] all = {
            sent,
            served,
            servedBytes,
            checked.messages,
            checked.bytes,
            checked.wrong,
            checked.overwritten,
            unfinished,
            checked.duplicates
        };
        return Arrays.copyOf(all, forFirstRelease ? FIRST_RELEASE_NUMBERS : NUMBERS);
    }
}
