package org.jroce.learn;

import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jroce.core.fault.Action;

/** What a student can do to a frame, in the terminal and on the page alike. */
public enum Harm {
    DROP(Action.DROP, "d", "Drop"),
    DELAY(Action.DELAY, "w", "Delay"),
    MARK(Action.MARK, "m", "Mark CE"),
    DUPLICATE(Action.DUPLICATE, "u", "Duplicate"),
    CORRUPT(Action.CORRUPT, "x", "Flip a bit"),
    PASS(Action.NONE, "p", "Let pass");

    public final Action action;
    public final String key;
    public final String label;

    Harm(Action action, String key, String label) {
        this.action = action;
        this.key = key;
        this.label = label;
    }

    public static Optional<Harm> find(Predicate<Harm> test) {
        return Stream.of(values()).filter(test).findFirst();
    }

    /** Its name in a link. */
    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
