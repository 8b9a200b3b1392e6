package org.jroce.learn.lessons;

import java.time.Duration;
import java.util.List;
import org.jroce.core.fault.Action;
import org.jroce.core.units.Time;
import org.jroce.learn.Lesson;
import org.jroce.learn.LessonParameter;
import org.jroce.learn.StudentChoices;
import org.jroce.learn.room.Classroom;
import org.jroce.learn.room.RoomSetup;

/** The loss of the lesson on Go-Back-N, repaired with one packet. */
public final class SelectiveRepeatLesson extends Lesson {
    private static final String TEXT = """
            Selective repeat

            Go-Back-N sends again what had arrived. With selective repeat the receiver keeps the packets behind a
            gap, and the sender repeats only what is missing. Standard RoCE cannot do this, so jroce adds a header of
            its own, the JETH, after both ends have offered it.

            The JETH gives each packet a sequence number. FEEDBACK packets name the first number that is missing, and
            those beyond it that have come. The sender takes a packet for lost when one that left later has arrived.

            The price is memory at the receiver, and more packets on the way back. RC sees no gap, and sends its ACK
            as ever. 'jroce sim selective-repeat' compares the two at 1% loss.

            Drop the packet that is sent again. Does it take the ACK timeout now, as it does under Go-Back-N? Then
            change the recovery, and compare the last steps.""";

    private static final LessonParameter RECOVERY =
            LessonParameter.of("recovery", "Recovery", "selective", "selective go-back-n");
    private static final LessonParameter PACKETS = LessonParameter.of("packets", "Packets in the WRITE", "8", "4 8 24");

    SelectiveRepeatLesson() {
        super("selective", TEXT, List.of("PSN", "attempt", "sequence", "expected", "bitmap"), RECOVERY, PACKETS);
    }

    public static void main(String[] args) throws InterruptedException {
        new SelectiveRepeatLesson().print();
    }

    @Override
    protected void setUp(RoomSetup setup, StudentChoices choices) {
        if (choices.text(RECOVERY).equals("selective")) {
            setup.device.selectiveRepeat().baseRtt(Duration.ofNanos(2 * setup.delayNs + 2 * Time.MICROSECOND_NS));
        }
    }

    @Override
    protected void play(Classroom room, StudentChoices choices) {
        Classroom.Pair qps = room.connect();
        room.say("A and B connect their QPs.");
        room.settle();

        int packets = choices.count(PACKETS);
        long startNs = room.nowNs();
        room.plan(2, Action.DROP);
        room.postAndSettle(
                "A posts a WRITE of " + packets + " packets. The wire will lose the second.",
                qps.a(),
                room.write(packets * choices.bytes(LessonParameter.MTU)));
        room.sayCostSince(startNs);
    }
}
