package org.jroce.learn.lessons;

import org.jroce.core.units.Time;
import org.jroce.core.wire.TrafficClass;
import org.jroce.learn.Classroom;
import org.jroce.learn.Lesson;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.PathOptions;
import org.jroce.verbs.Transport;

/** A pause that holds a QP which had done nothing. */
public final class PfcLesson extends Lesson {
    private static final String TEXT = """
            PFC, and head-of-line blocking

            Priority flow control stops a loss before it happens. A port whose buffer fills sends a pause frame to
            the other end of its cable, naming a priority and a time. The pause ends by itself, so it is sent again
            while the trouble lasts, and a time of 0 ends it early.

            A pause knows no QPs. Here B cannot keep up, and pauses priority 3. That holds A's bulk WRITE, and just
            as much the small urgent one on another QP: head-of-line blocking. A third QP has priority 0, and is not
            held.

            A switch that is paused fills up and pauses its own senders, so the blocking spreads. 'jroce sim victim'
            shows that, 'pause-storm' a host that never resumes, and 'deadlock' a cycle.

            Drop the frame that resumes priority 3. Does A wait for ever?""";

    PfcLesson() {
        super("pfc", TEXT);
    }

    public static void main(String[] args) throws InterruptedException {
        new PfcLesson().print();
    }

    @Override
    protected DeviceOptions.Builder deviceOptions() {
        return DeviceOptions.builder().noCongestionControl().pfc(3);
    }

    private static PathOptions.Builder priority(int priority) {
        return PathOptions.builder().trafficClass(TrafficClass.of(8 * priority, TrafficClass.NOT_ECT));
    }

    @Override
    protected void play(Classroom room) {
        Classroom.Pair bulk = room.connect(Transport.RC, priority(3));
        Classroom.Pair urgent = room.connect(Transport.RC, priority(3));
        Classroom.Pair other = room.connect(Transport.RC, priority(0));
        room.act("Frames are piling up at B.", () -> room.b.setBacklogged(true));
        room.runFor(10 * Time.MICROSECOND_NS);
        room.act(
                "A posts a bulk WRITE on A1 and an urgent one on A2, at priority 3, and one on A3, at priority 0.",
                () -> {
                    bulk.a().post(room.write(3 * Classroom.PATH_MTU_BYTES));
                    urgent.a().post(room.write(8));
                    other.a().post(room.write(8));
                });
        room.runFor(2 * Time.MILLISECOND_NS);
        room.act("B has caught up.", () -> room.b.setBacklogged(false));
        room.settle();
    }
}
