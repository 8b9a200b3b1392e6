package org.jroce.learn;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jroce.core.fault.Action;
import org.jroce.learn.room.History;
import org.jroce.learn.room.SentFrame;
import org.jroce.learn.room.Step;
import org.jroce.learn.room.SwitchSetup;
import org.jspecify.annotations.Nullable;

/**
 * All that happened in a lesson.
 *
 * @param steps those that are shown
 * @param frames all that were sent, in the order of their numbers
 * @param switches null for a plain cable
 */
public record LessonRun(
        Lesson lesson,
        StudentChoices choices,
        List<Step> steps,
        List<SentFrame> frames,
        @Nullable SwitchSetup switches,
        History history) {
    public LessonRun with(int frameNumber, Action action) throws InterruptedException {
        Map<Integer, Action> actions = new TreeMap<>(choices.actions());
        actions.put(frameNumber, action);
        return changedTo(choices.withActions(actions), frameNumber);
    }

    /** The run with the parameters of these choices. */
    public LessonRun withValuesOf(StudentChoices others) throws InterruptedException {
        return changedTo(others.withActions(choices.actions()), 0);
    }

    /** Actions on frames after the change are kept for as long as their numbers still belong to the same packets. */
    private LessonRun changedTo(StudentChoices wanted, int changedFrame) throws InterruptedException {
        NavigableMap<Integer, Action> actions = new TreeMap<>(wanted.actions());
        LessonRun next = lesson.run(wanted);
        for (int later : actions.tailMap(changedFrame, false).keySet()) {
            if (!lineOf(later).equals(next.lineOf(later))) {
                return lesson.run(wanted.withActions(actions.headMap(later)));
            }
        }
        return next;
    }

    private String lineOf(int frameNumber) {
        return frameNumber > frames.size() ? "" : frames.get(frameNumber - 1).departure();
    }
}
