package org.jroce.fabric.document;

/** A mistake in a scenario. The message names the file, the line and the key. */
public final class ScenarioError extends IllegalArgumentException {
    private final boolean conflict;

    ScenarioError(String message) {
        this(message, false);
    }

    ScenarioError(String message, boolean conflict) {
        super(message);
        this.conflict = conflict;
    }

    /** Whether each value is valid and only their combination is not. A sweep skips such points. */
    public boolean isConflict() {
        return conflict;
    }
}
