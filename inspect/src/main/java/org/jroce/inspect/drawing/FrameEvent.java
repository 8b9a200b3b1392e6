package org.jroce.inspect.drawing;

/** Something about a frame that a picture must never hide. Causes come before their effects. */
public enum FrameEvent {
    GAP("gap"),
    LATE("late"),
    DUPLICATE("duplicate"),
    BAD_ICRC("bad ICRC"),
    TRIMMED("trimmed"),
    NAK("NAK"),
    RNR_NAK("RNR NAK"),
    TIMEOUT("timeout"),
    /** The first packet of a resend. */
    RESEND("resend"),
    MARK("CE mark"),
    CNP("CNP"),
    PAUSE("pause"),
    RESUME("resume");

    private final String label;

    FrameEvent(String label) {
        this.label = label;
    }

    public String label() {
        return label;
    }

    /** The others belong to congestion, and come by the thousand in a healthy network. */
    public boolean isFault() {
        return compareTo(MARK) < 0;
    }

    boolean mayFollowFrom(FrameEvent earlier) {
        return isFault() == earlier.isFault() && compareTo(earlier) > 0;
    }
}
