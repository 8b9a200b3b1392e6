package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;

/** What every failure owes its user: an early end, the right status, and one message without a stack trace. */
final class Failure {
    /** Several times the longest wait that jroce has by default. */
    private static final Duration SOON = Duration.ofSeconds(30);

    private Failure() {}

    /** Waits for the end, and returns the message. */
    static String of(Program jroce, int status) {
        long startNs = System.nanoTime();
        ProgramResult result = jroce.await();
        assertThat(Duration.ofNanos(System.nanoTime() - startNs))
                .as("%s", result)
                .isLessThan(SOON);
        assertThat(result.status()).as("the status of %s", result).isEqualTo(status);
        assertThat(result.out() + result.err()).doesNotContain("Exception", "\tat ", "null");

        String message = result.err().replaceFirst("\\Ajroce: listening .*\n", "");
        assertThat(message).startsWith("jroce: ").doesNotContain("\njroce: ");
        return message;
    }
}
