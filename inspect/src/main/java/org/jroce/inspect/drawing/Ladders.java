package org.jroce.inspect.drawing;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.agrona.collections.MutableInteger;
import org.jroce.report.LadderArrow;
import org.jspecify.annotations.Nullable;

/** The ladders of two ends: their first frames, those round each fault, and those round the first event of a kind. */
public final class Ladders {
    private static final int OPENING_ARROWS = 24;
    private static final int ARROWS_BEFORE_EVENT = 4;
    private static final int ARROWS_AFTER_EVENT = 5;

    /** After this many arrows, the next fault starts a new ladder. */
    private static final int LONG_LADDER_ARROWS = 40;

    private final List<LadderExcerpt> excerpts = new ArrayList<>();
    private final Deque<DrawnFrame> recent = new ArrayDeque<>();
    private final Set<FrameEvent> shownKinds = EnumSet.noneOf(FrameEvent.class);
    private final MutableInteger spareArrows;
    private int arrowsWanted = OPENING_ARROWS;
    private boolean hasOmission;
    private @Nullable DrawnFrame latestEvent;
    private long faultsLeftOut;

    /** One ladder, and the kinds of event in it. */
    public record LadderExcerpt(List<LadderArrow> arrows, Set<FrameEvent> events) {}

    /** @param spareArrows how many more the whole page has room for, round faults that are not the first of a kind */
    Ladders(MutableInteger spareArrows) {
        this.spareArrows = spareArrows;
    }

    public List<LadderExcerpt> excerpts() {
        return excerpts;
    }

    /** The frames with a fault that the page had no room for. */
    public long faultsLeftOut() {
        return faultsLeftOut;
    }

    /** Whether one ladder has all the frames. */
    public boolean isWhole() {
        return excerpts.size() == 1
                && recent.isEmpty()
                && excerpts.get(0).arrows.stream().noneMatch(arrow -> arrow.is(LadderArrow.Trait.AFTER_OMISSION));
    }

    void add(DrawnFrame frame) {
        boolean isFault =
                !frame.events.isEmpty() && frame.events.iterator().next().isFault();
        boolean isFirst = shownKinds.addAll(frame.events) || frame.isNamed;
        if (excerpts.isEmpty()) {
            startExcerpt();
        }
        if (isFirst || (isFault && spareArrows.get() > 0)) {
            chooseExcerpt(frame);
            int moreArrows = recent.size() + Math.max(0, 1 + ARROWS_AFTER_EVENT - arrowsWanted);
            spareArrows.addAndGet(isFirst ? 0 : -moreArrows);
            arrowsWanted = Math.max(arrowsWanted, 1 + ARROWS_AFTER_EVENT);
        }
        recent.addLast(frame);
        if (arrowsWanted > 0) {
            arrowsWanted--;
            showRecent();
            return;
        }
        faultsLeftOut += isFault ? 1 : 0;
        if (recent.size() > ARROWS_BEFORE_EVENT) {
            recent.removeFirst();
            hasOmission = true;
        }
    }

    /** A loss, its NAK and its resend share a ladder, however many packets lie between them. */
    private void chooseExcerpt(DrawnFrame frame) {
        boolean isLong = latestExcerpt().arrows.size() >= LONG_LADDER_ARROWS;
        if ((hasOmission || isLong) && !followsFromLatestEvent(frame)) {
            startExcerpt();
        }
        latestEvent = frame;
    }

    private boolean followsFromLatestEvent(DrawnFrame frame) {
        DrawnFrame earlier = latestEvent;
        if (earlier == null || earlier.events.isEmpty() || frame.events.isEmpty()) {
            return false;
        }
        FrameEvent cause = earlier.events.iterator().next();
        FrameEvent effect = frame.events.iterator().next();
        boolean answersRead = cause == FrameEvent.RESEND && effect == cause && earlier.goesRight && !frame.goesRight;
        return answersRead || (effect.mayFollowFrom(cause) && effect != FrameEvent.PAUSE);
    }

    private void startExcerpt() {
        excerpts.add(new LadderExcerpt(new ArrayList<>(), EnumSet.noneOf(FrameEvent.class)));
        hasOmission = false;
    }

    private void showRecent() {
        for (DrawnFrame frame : recent) {
            latestExcerpt().arrows.add(frame.toArrow(hasOmission));
            latestExcerpt().events.addAll(frame.events);
            hasOmission = false;
        }
        recent.clear();
    }

    private LadderExcerpt latestExcerpt() {
        return excerpts.get(excerpts.size() - 1);
    }
}
