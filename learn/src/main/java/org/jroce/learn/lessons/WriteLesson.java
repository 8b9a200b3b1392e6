package org.jroce.learn.lessons;

import java.util.List;
import org.jroce.learn.Lesson;
import org.jroce.learn.LessonParameter;
import org.jroce.learn.StudentChoices;
import org.jroce.learn.room.Classroom;

/** One WRITE from its post to its completion. */
public final class WriteLesson extends Lesson {
    private static final String TEXT = """
            A WRITE of several packets

            A packet carries at most the path MTU of payload: 256, 512, 1024, 2048 or 4096 bytes. Ordinary
            Ethernet's 1500 bytes leave room for 1024. A longer message is cut into a First, any Middles and a Last,
            each with the next PSN.

            Only the First has the RETH, with the address and the whole length. The responder remembers how far it
            has got, which is why it can take packets only in order.

            The Last asks for an ACK, and one ACK answers all before it. Only then does the requester's program get
            its completion and may use its buffer again. The responder's program is never told.

            Duplicate the Middle with u. Is it stored twice? What does the responder answer?""";

    private static final LessonParameter SIZE =
            LessonParameter.of("size", "Message in bytes", "2500", "0 1024 1025 2500 8000");

    WriteLesson() {
        super("write", TEXT, List.of("opcode", "AckReq", "PSN", "address", "MSN"), SIZE, LessonParameter.MTU);
    }

    public static void main(String[] args) throws InterruptedException {
        new WriteLesson().print();
    }

    @Override
    protected void play(Classroom room, StudentChoices choices) {
        Classroom.Pair qps = room.connect();
        int bytes = choices.bytes(SIZE);
        room.postAndSettle("A posts a WRITE of " + bytes + " bytes.", qps.a(), room.write(bytes));
    }
}
