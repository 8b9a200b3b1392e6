package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

/** Checks that a failed command has the right exit status, and prints one message and no stack trace. */
final class Failure {
    private Failure() {}

    /** Waits for the end, and returns the message. */
    static String of(Program jroce, int status) {
        ProgramResult result = jroce.await();
        assertThat(result.status()).as("the status of %s", result).isEqualTo(status);
        assertThat(result.out() + result.err()).doesNotContain("Exception", "\tat ", "null");

        String message = result.err().replaceFirst("\\Ajroce: listening .*\n", "");
        assertThat(message).startsWith("jroce: ").doesNotContain("\njroce: ");
        return message;
    }
}
