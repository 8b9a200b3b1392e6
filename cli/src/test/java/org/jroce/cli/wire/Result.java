package org.jroce.cli.wire;

import static org.assertj.core.api.Assertions.assertThat;

/** How a program ended. */
record Result(String command, int status, String out, String err) {
    Result succeeded() {
        assertThat(status).as("the status of %s", this).isZero();
        return this;
    }

    @Override
    public String toString() {
        return command + "\n--- standard output\n" + out + "--- standard error\n" + err;
    }
}
