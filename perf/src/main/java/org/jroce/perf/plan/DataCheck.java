package org.jroce.perf.plan;

/**
 * How the payload is checked.
 *
 * @param verify whether each message has a unique payload that is compared. Both ends must be jroce
 * @param validationDepth under perftest's {@code --data_validation}, the {@code -t} that shapes its buffer; otherwise 0
 */
public record DataCheck(boolean verify, int validationDepth) {
    public static final DataCheck NONE = new DataCheck(false, 0);
    public static final DataCheck VERIFY = new DataCheck(true, 0);

    public DataCheck {
        TestParameters.require(
                validationDepth >= 0 && validationDepth <= Tuning.MAX_SEND_DEPTH,
                "-t must be from 1 to " + Tuning.MAX_SEND_DEPTH);
        TestParameters.require(!verify || validationDepth == 0, "--verify and --data_validation cannot be combined");
    }
}
