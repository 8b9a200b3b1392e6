package org.jroce.qp;

/**
 * A field for which one of the peer's frames is not accepted.
 *
 * @param problem what came, and what should have come
 * @param isRoce false for a frame that may be other traffic of the peer's
 */
public record WrongField(String field, String problem, boolean isRoce) {
    @Override
    public String toString() {
        return "wrong " + field + ": " + problem;
    }
}
