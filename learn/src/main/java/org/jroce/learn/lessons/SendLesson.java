package org.jroce.learn.lessons;

import java.util.List;
import org.jroce.core.units.Time;
import org.jroce.learn.Lesson;
import org.jroce.learn.LessonParameter;
import org.jroce.learn.StudentChoices;
import org.jroce.learn.room.Classroom;
import org.jroce.verbs.ReceiveRequest;
import org.jroce.verbs.SendRequest;
import org.jroce.verbs.Transport;

/** A SEND that comes before its receive request. */
public final class SendLesson extends Lesson {
    private static final String TEXT = """
            SEND, and a receiver that is not ready

            A SEND names no address. It lands in the buffer of the oldest receive request that the other program has
            posted, and that program gets a completion. Both sides take part, so it is called two-sided.

            If there is no receive request, the responder drops the packet and answers with an RNR NAK: receiver not
            ready. The NAK says how long to wait. The requester then sends the same packet, with the same PSN,
            again.

            This is no loss, so it does not use up the retries, but has a limit of its own, which here is endless.
            It does cost time, which is why programs post their receives early.

            Press k to reach an RNR NAK, and drop it. Which timer sends the packet again now, and when?""";

    private static final LessonParameter RNR_TIMER =
            LessonParameter.of("rnr-timer", "RNR wait, as a code", "12", "8 12 16");

    SendLesson() {
        super("send", TEXT, List.of("opcode", "PSN", "syndrome"), RNR_TIMER);
    }

    public static void main(String[] args) throws InterruptedException {
        new SendLesson().print();
    }

    @Override
    protected void play(Classroom room, StudentChoices choices) {
        Classroom.Pair qps = room.connect(Transport.RC, room.options().rnrTimer(choices.count(RNR_TIMER)));
        room.a.store("hello");
        room.act(
                "A posts a SEND of 'hello'. B has posted no receive request.",
                () -> qps.a().post(new SendRequest().send().buffer(room.a.memory, 0, 5)));
        room.runFor(Time.MILLISECOND_NS);
        room.act(
                "At last B posts a receive request.",
                () -> qps.b().post(new ReceiveRequest().buffer(room.b.memory, 0, 100)));
        room.settle();
        room.say("B's buffer holds '" + room.b.load(5) + "'.");
    }
}
