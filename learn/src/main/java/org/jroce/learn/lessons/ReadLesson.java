package org.jroce.learn.lessons;

import java.util.List;
import org.jroce.learn.Lesson;
import org.jroce.learn.LessonParameter;
import org.jroce.learn.StudentChoices;
import org.jroce.learn.room.Classroom;
import org.jroce.verbs.SendRequest;

/** A READ, and the request after it. */
public final class ReadLesson extends Lesson {
    private static final String TEXT = """
            READ

            A READ is one small request, and the data comes back in responses. They need no ACK, and stand in for
            one.

            The responses use the requester's PSNs. A READ that needs three of them takes three PSNs, so the request
            after it skips ahead.

            The responder keeps no copy of the data. If a response is lost, the requester notices at the next one,
            and asks for the rest with a new READ. Memory is then read again.

            Drop the middle response. Look at the PSN, the address and the length of the READ that follows.""";

    ReadLesson() {
        super("read", TEXT, List.of("opcode", "PSN", "address", "length"), LessonParameter.MTU);
    }

    public static void main(String[] args) throws InterruptedException {
        new ReadLesson().print();
    }

    @Override
    protected void play(Classroom room, StudentChoices choices) {
        Classroom.Pair qps = room.connect();
        room.b.store("hello");
        SendRequest read = new SendRequest()
                .read(room.b.memory.address(), room.b.memory.remoteKey())
                .buffer(room.a.memory, 0, 2500);
        room.postAndSettle("A posts a READ of 2500 bytes.", qps.a(), read);
        room.postAndSettle("A's memory starts with '" + room.a.load(5) + "'. A posts a WRITE.", qps.a(), room.write(8));
    }
}
