package org.jroce.report;

import java.util.EnumSet;
import java.util.Set;

/** One arrow of a ladder diagram. */
public record LadderArrow(long frame, long timeNs, boolean goesRight, String text, Set<Trait> traits) {
    /** What sets an arrow apart. A page has a CSS class of the same name for each. */
    public enum Trait {
        /** Something went wrong here, as at a NAK. */
        NOTABLE,
        /** It has an ECN mark, or is a CNP. */
        CONGESTION,
        /** It is a PFC frame. */
        PAUSE,
        /** It is known not to arrive. */
        LOST,
        RESENT,
        /** It starts between the two ends. */
        FROM_SWITCH,
        /** Packets before it are left out. */
        AFTER_OMISSION
    }

    public LadderArrow(long frame, long timeNs, boolean goesRight, String text) {
        this(frame, timeNs, goesRight, text, Set.of());
    }

    public boolean is(Trait trait) {
        return traits.contains(trait);
    }

    /** This arrow with one more trait, if it has that. */
    public LadderArrow with(Trait trait, boolean hasIt) {
        Set<Trait> more = EnumSet.of(trait);
        more.addAll(traits);
        return hasIt ? new LadderArrow(frame, timeNs, goesRight, text, more) : this;
    }
}
