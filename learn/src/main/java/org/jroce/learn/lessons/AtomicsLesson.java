package org.jroce.learn.lessons;

import java.nio.ByteOrder;
import java.util.List;
import org.jroce.core.fault.Action;
import org.jroce.learn.Lesson;
import org.jroce.learn.LessonParameter;
import org.jroce.learn.StudentChoices;
import org.jroce.learn.room.Classroom;
import org.jroce.verbs.SendRequest;

/** An atomic whose answer is lost. */
public final class AtomicsLesson extends Lesson {
    private static final String TEXT = """
            Atomics, which must run only once

            Fetch-and-add and compare-and-swap change one 64-bit word at the responder, and return what it held
            before. Counters and locks are built of them.

            A READ that is done twice does no harm, but an addition does. So the responder saves the results of its
            latest atomics. When a request comes again because its answer was lost, it sends the saved result and
            leaves the word alone.

            Here the first answer is lost. The requester's timer sends the request again, and the word still grows
            only once.

            Duplicate the request with u, and then let its first answer pass with p. What do the two answers say,
            and what does the word hold after them?""";

    AtomicsLesson() {
        super("atomics", TEXT, List.of("PSN", "swap or add", "compare", "original value"), LessonParameter.TIMEOUT);
    }

    public static void main(String[] args) throws InterruptedException {
        new AtomicsLesson().print();
    }

    private static long word(Classroom room) {
        return room.b.memory.buffer().order(ByteOrder.nativeOrder()).getLong(0);
    }

    @Override
    protected void play(Classroom room, StudentChoices choices) {
        Classroom.Pair qps = room.connect();
        long address = room.b.memory.address();
        int key = room.b.memory.remoteKey();
        room.plan(2, Action.DROP);
        room.postAndSettle(
                "The word at B is 0. A posts a fetch-and-add of 5.",
                qps.a(),
                new SendRequest().fetchAndAdd(address, key, 5).buffer(room.a.memory, 0, 8));
        room.postAndSettle(
                "The word is " + word(room) + ". A posts a compare-and-swap: if it is 5, make it 9.",
                qps.a(),
                new SendRequest().compareAndSwap(address, key, 5, 9).buffer(room.a.memory, 0, 8));
        room.say("The word is " + word(room) + ".");
    }
}
