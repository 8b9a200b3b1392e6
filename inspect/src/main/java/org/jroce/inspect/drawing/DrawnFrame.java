package org.jroce.inspect.drawing;

import java.util.EnumSet;
import java.util.Set;
import org.jroce.report.LadderArrow;
import org.jspecify.annotations.Nullable;

/** A packet or a pause frame, as the pictures show it. Later packets may add to what is known of it. */
public final class DrawnFrame {
    public final long number;
    public final long timeNs;
    public final Set<FrameEvent> events = EnumSet.noneOf(FrameEvent.class);

    /** Null if it has no place in a plot of PSNs, as a CNP has none. */
    public @Nullable Role role;

    public long relativePsn;

    /** Whether it goes from the requester to the responder. */
    public boolean goesRight;

    /** Whether it is the first mark or pause, which a finding names, so that a ladder must show it. */
    public boolean isNamed;

    private final Object line;

    /** What a packet is in a plot of PSNs. */
    public enum Role {
        REQUEST,
        RESPONSE,
        RESENT
    }

    /** @param line is turned into text only if a ladder shows the frame */
    public DrawnFrame(long number, long timeNs, Object line) {
        this.number = number;
        this.timeNs = timeNs;
        this.line = line;
    }

    LadderArrow toArrow(boolean followsOmission) {
        StringBuilder text = new StringBuilder(line.toString());
        for (FrameEvent event : events) {
            text.append(
                    switch (event) {
                        case GAP -> " (after a gap)";
                        case LATE, DUPLICATE, BAD_ICRC, TIMEOUT -> " (" + event.label() + ")";
                        default -> "";
                    });
        }
        boolean isResent = role == Role.RESENT;
        return new LadderArrow(number, timeNs, goesRight, text + (isResent ? " (resent)" : ""))
                .with(LadderArrow.Trait.RESENT, isResent)
                .with(
                        LadderArrow.Trait.NOTABLE,
                        events.stream().anyMatch(event -> event.isFault() && event != FrameEvent.RESEND))
                .with(LadderArrow.Trait.CONGESTION, events.contains(FrameEvent.MARK) || events.contains(FrameEvent.CNP))
                .with(LadderArrow.Trait.PAUSE, events.contains(FrameEvent.PAUSE) || events.contains(FrameEvent.RESUME))
                .with(LadderArrow.Trait.AFTER_OMISSION, followsOmission);
    }
}
