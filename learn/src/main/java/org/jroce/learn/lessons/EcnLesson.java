package org.jroce.learn.lessons;

import org.jroce.core.fault.Action;
import org.jroce.learn.Classroom;
import org.jroce.learn.Lesson;

/** One mark, and the CNP that it draws. */
public final class EcnLesson extends Lesson {
    private static final String TEXT = """
            ECN, and the CNP

            A switch whose queue grows need not drop anything yet. It sets two bits of the IP header to CE,
            congestion experienced, and sends the packet on. It does so only for packets that say they understand
            this, with ECT.

            The mark reaches the receiver, but it is the sender that must slow down. So the receiver sends a packet
            of its own for that: a congestion notification packet, or CNP. It uses up no PSN, is never acknowledged,
            and travels at a high priority. The ACK says nothing of congestion.

            The first CNP halves the sender's rate, and the next lesson shows what later ones do. The receiver sends
            at most one each 50 us for a QP. 'jroce sim ecn-threshold' shows when a switch should start to mark.

            Mark the second packet too. Is there a second CNP, and when does it leave?""";

    EcnLesson() {
        super("ecn", TEXT);
    }

    public static void main(String[] args) throws InterruptedException {
        new EcnLesson().print();
    }

    @Override
    protected void play(Classroom room) {
        Classroom.Pair qps = room.connect();
        room.plan(1, Action.MARK);
        room.postAndSettle(
                "A posts a WRITE of eight packets. A switch will mark the first.",
                qps.a(),
                room.write(8 * Classroom.PATH_MTU_BYTES));
    }
}
