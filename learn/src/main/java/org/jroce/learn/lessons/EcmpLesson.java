package org.jroce.learn.lessons;

import java.util.List;
import java.util.stream.Stream;
import org.jroce.learn.Lesson;
import org.jroce.learn.LessonParameter;
import org.jroce.learn.StudentChoices;
import org.jroce.learn.room.Classroom;
import org.jroce.learn.room.RoomSetup;
import org.jroce.learn.room.SwitchSetup;
import org.jroce.verbs.PathOptions;

/** Eight QPs, and the paths that a switch gives them. */
public final class EcmpLesson extends Lesson {
    private static final String TEXT = """
            ECMP, and the UDP source port

            A data centre has many equally short paths between two hosts. Here two switches have four, of 2.5 Gb/s
            each. A switch picks one by a hash of the addresses, the protocol and the ports, so that the packets of
            one flow keep their order. Go-Back-N needs that: it takes a packet that was overtaken for a loss.

            Between two hosts all of those are the same for every RoCE packet, except the UDP source port. It names
            nothing and nobody replies to it. Each QP gets its own, only so that the QPs spread over the paths.

            A hash is a lottery, so a few QPs often share a path while another is idle. With one port for all, they
            are sure to. 'jroce sim ecmp' shows the cost.

            Step on until four ACKs have arrived, and look at the ladder. Does an ACK come back by the path that its
            WRITE took?""";

    private static final LessonParameter PATHS = LessonParameter.of("paths", "Paths", "4", "2 4 8");
    private static final LessonParameter THRESHOLD = LessonParameter.of("threshold", "ECN threshold", "off", "off 2KB");

    EcmpLesson() {
        super("ecmp", TEXT, List.of("source port", "destination QP"), PATHS, THRESHOLD);
    }

    public static void main(String[] args) throws InterruptedException {
        new EcmpLesson().print();
    }

    @Override
    protected void setUp(RoomSetup setup, StudentChoices choices) {
        setup.switches = new SwitchSetup(choices.count(PATHS), 2.5e9, 0, choices.marking(THRESHOLD), null);
    }

    private static void writeOnFourQps(Classroom room, List<Classroom.Pair> pairs, String what) {
        long startNs = room.nowNs();
        room.act(what, () -> pairs.forEach(qps -> qps.a().post(room.write(2048))));
        room.settle();
        room.sayCostSince(startNs);
    }

    private static List<Classroom.Pair> connectFour(Classroom room, PathOptions.Builder path) {
        return Stream.generate(() -> room.connect(path)).limit(4).toList();
    }

    @Override
    protected void play(Classroom room, StudentChoices choices) {
        writeOnFourQps(
                room,
                connectFour(room, PathOptions.builder()),
                "A writes on four QPs, each with a source port of its own.");
        writeOnFourQps(
                room,
                connectFour(room, PathOptions.builder().udpSourcePort(49_152)),
                "A writes on four more, which all have the source port 49152.");
    }
}
