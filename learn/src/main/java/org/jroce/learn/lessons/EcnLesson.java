package org.jroce.learn.lessons;

import java.util.List;
import org.jroce.learn.Lesson;
import org.jroce.learn.LessonParameter;
import org.jroce.learn.StudentChoices;
import org.jroce.learn.room.Classroom;
import org.jroce.learn.room.RoomSetup;
import org.jroce.learn.room.SwitchSetup;

/** A queue that grows, its marks, and the CNP that they draw. */
public final class EcnLesson extends Lesson {
    private static final String TEXT = """
            ECN, and the CNP

            A sends at 10 Gb/s, but switch S has only 5 Gb/s towards B, so its queue grows. It need not drop anything
            yet. It sets two bits of the IP header to CE, congestion experienced, and sends the packet on. It does so
            only for packets that say they understand this, with ECT.

            The mark reaches the receiver, but it is the sender that must slow down. So the receiver sends a packet
            of its own for that: a congestion notification packet, or CNP. It uses up no PSN, is never acknowledged,
            and travels at a high priority. The ACK says nothing of congestion.

            The first CNP halves the sender's rate, and the next lesson shows what later ones do. The receiver sends
            at most one each 50 us for a QP. 'jroce sim ecn-threshold' shows when a switch should start to mark.

            Press c to reach the CNP, and drop it with d. How long does the queue get now, and when does the next CNP
            leave?""";

    private static final LessonParameter THRESHOLD =
            LessonParameter.of("threshold", "ECN threshold", "2KB", "off 1KB 2KB 5KB");
    private static final LessonParameter RATE =
            LessonParameter.of("rate", "Port towards B", "5Gbps", "2.5Gbps 5Gbps 10Gbps");

    EcnLesson() {
        super("ecn", TEXT, List.of("traffic class", "opcode"), THRESHOLD, RATE);
    }

    public static void main(String[] args) throws InterruptedException {
        new EcnLesson().print();
    }

    @Override
    protected void setUp(RoomSetup setup, StudentChoices choices) {
        setup.switches = new SwitchSetup(1, choices.rateBps(RATE), 0, choices.marking(THRESHOLD), null);
    }

    @Override
    protected void play(Classroom room, StudentChoices choices) {
        Classroom.Pair qps = room.connect();
        room.postAndSettle(
                "A posts a WRITE of 18 packets.", qps.a(), room.write(18 * choices.bytes(LessonParameter.MTU)));
    }
}
