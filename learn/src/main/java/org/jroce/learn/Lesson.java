package org.jroce.learn;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jroce.fabric.document.Entry;
import org.jroce.learn.room.Classroom;
import org.jroce.learn.room.RoomSetup;
import org.jroce.verbs.ConnectionException;

/** A few paragraphs, and a program for two hosts that shows what they say. */
public abstract class Lesson {
    private final String name;
    private final List<String> paragraphs;
    private final List<String> taughtFields;
    private final List<LessonParameter> parameters;

    /**
     * @param text the title, then paragraphs, and last the thing to try, with empty lines between them
     * @param taughtFields the names of the fields to show first; none to show the whole frame
     */
    protected Lesson(String name, String text, List<String> taughtFields, LessonParameter... parameters) {
        this.name = name;
        this.paragraphs = Stream.of(text.split("\n\n", -1))
                .map(StringUtils::normalizeSpace)
                .toList();
        this.taughtFields = taughtFields;
        this.parameters = Stream.concat(Stream.of(parameters), Stream.of(LessonParameter.DELAY))
                .toList();
    }

    /** Changes what the room is built from. */
    protected void setUp(RoomSetup setup, StudentChoices choices) {}

    protected abstract void play(Classroom room, StudentChoices choices) throws InterruptedException;

    /** @throws IllegalArgumentException for a parameter or a value that the lesson lacks, with those that it has */
    public final StudentChoices choose(Map<String, String> values) {
        Map<String, String> changed = new TreeMap<>();
        values.forEach((key, text) -> {
            LessonParameter parameter = parameters.stream()
                    .filter(each -> each.name().equalsIgnoreCase(key.strip()))
                    .findFirst()
                    .orElseThrow(() -> new IllegalArgumentException("the lesson " + name + " has no parameter "
                            + Entry.quote(key) + "; it has "
                            + parameters.stream().map(LessonParameter::name).collect(Collectors.joining(", "))));
            String value = parameter.values().stream()
                    .filter(StringUtils.deleteWhitespace(text)::equalsIgnoreCase)
                    .findFirst()
                    .orElseThrow(() -> new IllegalArgumentException(parameter.name() + " is one of "
                            + String.join(", ", parameter.values()) + ", not " + Entry.quote(text)));
            if (!value.equals(parameter.usual())) {
                changed.put(parameter.name(), value);
            }
        });
        return new StudentChoices(Map.of(), changed);
    }

    public final LessonRun run(StudentChoices choices) throws InterruptedException {
        RoomSetup setup = setupFor(choices);
        try (Classroom room = new Classroom(setup, choices.actions())) {
            playToEnd(room, choices);
            return new LessonRun(this, choices, room.steps(), room.frames(), setup.switches, room.history());
        }
    }

    public final void capture(Path file, StudentChoices choices) throws InterruptedException {
        try (Classroom room = new Classroom(setupFor(choices), choices.actions())) {
            playToEnd(room, choices);
            room.writeCapture(file);
        }
    }

    private RoomSetup setupFor(StudentChoices choices) {
        RoomSetup setup = new RoomSetup();
        setup.delayNs = choices.timeNs(LessonParameter.DELAY);
        setup.pathMtuBytes = choices.bytes(LessonParameter.MTU);
        setup.ackTimeoutCode = choices.count(LessonParameter.TIMEOUT);
        setUp(setup, choices);
        return setup;
    }

    private void playToEnd(Classroom room, StudentChoices choices) throws InterruptedException {
        try {
            play(room, choices);
        } catch (IllegalStateException | ConnectionException e) {
            room.say("The lesson cannot go on: " + e.getMessage() + ".");
        }
    }

    /** For a {@code main}. The run is over before anything is printed, so set breakpoints in it. */
    protected final void print() throws InterruptedException {
        System.out.println(Transcript.of(run(StudentChoices.NONE)));
    }

    public final String name() {
        return name;
    }

    public final String title() {
        return paragraphs.get(0);
    }

    public final List<String> explanation() {
        return paragraphs.subList(1, paragraphs.size() - 1);
    }

    public final String thingToTry() {
        return paragraphs.get(paragraphs.size() - 1);
    }

    public final List<LessonParameter> parameters() {
        return parameters;
    }

    public final List<String> taughtFields() {
        return taughtFields;
    }

    /** Whether Ethernet, IP and UDP are shown in full without being asked for. */
    public final boolean showsWholeFrames() {
        return taughtFields.isEmpty();
    }
}
