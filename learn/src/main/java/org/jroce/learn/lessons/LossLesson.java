package org.jroce.learn.lessons;

import java.util.List;
import org.jroce.core.fault.Action;
import org.jroce.learn.Lesson;
import org.jroce.learn.LessonParameter;
import org.jroce.learn.StudentChoices;
import org.jroce.learn.room.Classroom;

/** One packet of five is lost. */
public final class LossLesson extends Lesson {
    private static final String TEXT = """
            Loss, and Go-Back-N

            The responder takes only the PSN that it expects. When a later one comes, something was lost. It drops
            that packet too, and sends one NAK with the PSN that it wants.

            The requester goes back to that PSN, and sends everything from there again, even what had arrived. That
            is Go-Back-N. It needs no memory for early packets at the responder, which keeps a card simple.

            The price is a round trip of packets for each loss, and at 100 Gb/s that is hundreds. This is why RoCE
            networks try so hard to lose nothing. 'jroce sim go-back-n' measures it.

            Drop the NAK too, or the packet that is sent again. There is only one NAK for each gap, so what recovers
            now?""";

    private static final LessonParameter PACKETS =
            LessonParameter.of("packets", "Packets in the WRITE", "5", "3 5 12 40");

    LossLesson() {
        super("loss", TEXT, List.of("PSN", "syndrome"), PACKETS, LessonParameter.TIMEOUT);
    }

    public static void main(String[] args) throws InterruptedException {
        new LossLesson().print();
    }

    @Override
    protected void play(Classroom room, StudentChoices choices) {
        Classroom.Pair qps = room.connect();
        room.plan(2, Action.DROP);
        room.postAndSettle(
                "A posts a WRITE of " + choices.count(PACKETS) + " packets. The wire will lose the second.",
                qps.a(),
                room.write(choices.count(PACKETS) * choices.bytes(LessonParameter.MTU)));
    }
}
