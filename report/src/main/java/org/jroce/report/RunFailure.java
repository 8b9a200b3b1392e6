package org.jroce.report;

/** The run cannot go on, or a check has failed. The message is written for the user. */
public final class RunFailure extends RuntimeException {
    public RunFailure(String message) {
        super(message);
    }

    public RunFailure(String message, Throwable cause) {
        super(message, cause);
    }
}
