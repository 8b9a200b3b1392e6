package org.jroce.learn.lessons;

import java.util.List;
import org.jroce.core.fault.Action;
import org.jroce.learn.Lesson;
import org.jroce.learn.LessonParameter;
import org.jroce.learn.StudentChoices;
import org.jroce.learn.room.Classroom;

/** The last packet is lost. */
public final class TimeoutLesson extends Lesson {
    private static final String TEXT = """
            A lost tail, and the timeout

            A NAK needs a later packet to show the gap. If the last packet is lost, or its ACK, nothing comes, and
            the responder cannot know.

            So the requester runs a timer whenever it is owed an ACK. When that runs out, it goes back to its oldest
            unacknowledged PSN. After seven retries without progress it gives up, and the QP fails.

            The timeout here is a millisecond, and perftest's is 67. That is hundreds or thousands of round trips,
            so one lost tail stands out in any latency figure.

            Let the Last pass with p, and drop the ACK instead. Can the requester tell the two cases apart?""";

    TimeoutLesson() {
        super("timeout", TEXT, List.of("AckReq", "PSN"), LessonParameter.TIMEOUT);
    }

    public static void main(String[] args) throws InterruptedException {
        new TimeoutLesson().print();
    }

    @Override
    protected void play(Classroom room, StudentChoices choices) {
        Classroom.Pair qps = room.connect();
        room.plan(2, Action.DROP);
        room.postAndSettle(
                "A posts a WRITE of two packets. The wire will lose the last.",
                qps.a(),
                room.write(2 * choices.bytes(LessonParameter.MTU)));
    }
}
