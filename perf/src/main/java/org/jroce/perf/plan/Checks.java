package org.jroce.perf.plan;

/**
 * How the payload is checked.
 *
 * @param verify whether each message has bytes of its own, which takes jroce at both ends
 * @param validationDepth under perftest's {@code --data_validation}, the {@code -t} that shapes its buffer; otherwise 0
 */
public record Checks(boolean verify, int validationDepth) {
    public static final Checks NONE = new Checks(false, 0);
    public static final Checks VERIFY = new Checks(true, 0);

    public Checks {
        Terms.require(
                validationDepth >= 0 && validationDepth <= Tuning.MAX_SEND_DEPTH,
                "-t must be from 1 to " + Tuning.MAX_SEND_DEPTH);
        Terms.require(!verify || validationDepth == 0, "--verify and --data_validation cannot be combined");
    }
}
