package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

/** How a program ended. */
record ProgramResult(String command, int status, String out, String err) {
    ProgramResult succeeded() {
        assertThat(status).as("the status of %s", this).isZero();
        return this;
    }

    @Override
    public String toString() {
        return command + "\n--- standard output\n" + out + "--- standard error\n" + err;
    }
}
