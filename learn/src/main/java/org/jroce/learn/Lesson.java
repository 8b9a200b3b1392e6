package org.jroce.learn;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jroce.core.fault.Action;
import org.jroce.core.link.PcapWriter;
import org.jroce.verbs.ConnectionException;
import org.jroce.verbs.Dcqcn;
import org.jroce.verbs.DeviceOptions;

/** A few paragraphs, and a program for two hosts that shows what they say. */
public abstract class Lesson {
    private final String name;
    private final List<String> paragraphs;

    /** @param text the title, then paragraphs, and last the thing to try, with empty lines between them */
    protected Lesson(String name, String text) {
        this.name = name;
        this.paragraphs = Stream.of(text.split("\n\n", -1))
                .map(StringUtils::normalizeSpace)
                .toList();
    }

    protected abstract void play(Classroom room) throws InterruptedException;

    protected DeviceOptions.Builder deviceOptions() {
        return DeviceOptions.builder().congestionControl(Dcqcn.preset("paper"));
    }

    /** Whether Ethernet, IP and UDP are shown in full without being asked for. */
    public boolean showsWholeFrames() {
        return false;
    }

    /** Runs the lesson with the student's actions, by frame number. The same choices always give the same steps. */
    public final List<Step> run(Map<Integer, Action> choices) throws InterruptedException {
        try (Classroom room = new Classroom(deviceOptions(), choices)) {
            try {
                play(room);
            } catch (IllegalStateException | ConnectionException e) {
                room.say("The lesson cannot go on: " + e.getMessage() + ".");
            }
            return room.steps();
        }
    }

    /** Every frame as it leaves, lost ones too, with any mark that it gets on the way. */
    public final void capture(Path file) throws InterruptedException {
        try (Classroom room = new Classroom(deviceOptions(), Map.of());
                PcapWriter writer = new PcapWriter(file, room::nowNs)) {
            room.tap = writer::record;
            play(room);
        }
    }

    /** For a {@code main}. The run is over before anything is printed, so set breakpoints in it. */
    protected final void print() throws InterruptedException {
        System.out.println(Transcript.of(this, run(Map.of())));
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
}
