package org.jroce.learn.lessons;

import java.util.List;
import org.jroce.core.units.Time;
import org.jroce.core.wire.TrafficClass;
import org.jroce.fabric.switching.QueueSettings;
import org.jroce.fabric.switching.Threshold;
import org.jroce.learn.Lesson;
import org.jroce.learn.LessonParameter;
import org.jroce.learn.StudentChoices;
import org.jroce.learn.room.Classroom;
import org.jroce.learn.room.RoomSetup;
import org.jroce.learn.room.SwitchSetup;
import org.jroce.verbs.PathOptions;

/** A pause that holds a QP which had done nothing. */
public final class PfcLesson extends Lesson {
    private static final String TEXT = """
            PFC, and head-of-line blocking

            Priority flow control stops a loss before it happens. Switch S has only 2.5 Gb/s towards B. When A's
            frames fill its buffer to XOFF, it sends A a pause frame that names a priority and a time. What is still
            on its way must fit into the headroom. The pause ends by itself, and a time of 0 ends it early.

            A pause knows no QPs. It holds A's bulk WRITE at priority 3, and just as much the small urgent one on
            another QP: head-of-line blocking. A third QP has priority 0, and is not held.

            A switch that is paused fills up and pauses its own senders, so the blocking spreads. 'jroce sim victim'
            shows that, 'pause-storm' a host that never resumes, and 'deadlock' a cycle.

            Drop the frame that resumes priority 3. Does A wait for ever? Then drop the one that pauses it, or make
            the cable longer. Is the network still lossless?""";

    private static final LessonParameter XOFF = LessonParameter.of("xoff", "XOFF", "4KB", "2.5KB 4KB 8KB");
    private static final LessonParameter HEADROOM = LessonParameter.of("headroom", "Headroom", "5KB", "1KB 5KB 30KB");
    private static final LessonParameter THRESHOLD = LessonParameter.of("threshold", "ECN threshold", "off", "off 1KB");

    PfcLesson() {
        super("pfc", TEXT, List.of("priorities", "time 3", "traffic class"), XOFF, HEADROOM, THRESHOLD);
    }

    public static void main(String[] args) throws InterruptedException {
        new PfcLesson().print();
    }

    @Override
    protected void setUp(RoomSetup setup, StudentChoices choices) {
        QueueSettings.Pfc pfc =
                new QueueSettings.Pfc(Threshold.fixed(choices.bytes(XOFF)), 1000, choices.bytes(HEADROOM));
        setup.device.pfc(SwitchSetup.LOSSLESS_PRIORITY);
        setup.switches = new SwitchSetup(1, 2.5e9, 0, choices.marking(THRESHOLD), pfc);
    }

    private static PathOptions.Builder priority(int priority) {
        return PathOptions.builder().trafficClass(TrafficClass.of(8 * priority, TrafficClass.ECT_0));
    }

    @Override
    protected void play(Classroom room, StudentChoices choices) {
        Classroom.Pair bulk = room.connect(priority(3));
        Classroom.Pair urgent = room.connect(priority(3));
        Classroom.Pair other = room.connect(priority(0));
        room.act(
                "A posts a bulk WRITE of 13 packets on A1, at priority 3.",
                () -> bulk.a().post(room.write(13 * choices.bytes(LessonParameter.MTU))));
        room.runFor(10 * Time.MICROSECOND_NS);
        room.act("A posts an urgent WRITE on A2, at priority 3, and one on A3, at priority 0.", () -> {
            urgent.a().post(room.write(8));
            other.a().post(room.write(8));
        });
        room.settle();
    }
}
