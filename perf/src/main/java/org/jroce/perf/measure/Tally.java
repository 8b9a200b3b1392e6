package org.jroce.perf.measure;

/**
 * What one end did over a whole test.
 *
 * @param sent the messages of its own that completed
 * @param served the messages that its NIC took as responder, and their payload
 * @param checked the messages whose bytes it compared, and their payload
 * @param overwritten those that it could not compare, because a later UC WRITE had taken their place
 */
public record Tally(
        long sent, long served, long servedBytes, long checked, long checkedBytes, long wrong, long overwritten) {
    public static Tally of(long[] numbers) {
        return new Tally(numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], numbers[5], numbers[6]);
    }

    public long[] toNumbers() {
        return new long[] {sent, served, servedBytes, checked, checkedBytes, wrong, overwritten};
    }
}
