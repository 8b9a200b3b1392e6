package org.jroce.learn.lessons;

import java.util.List;
import java.util.stream.Stream;
import org.jroce.core.wire.TransitHeaders;
import org.jroce.fabric.network.Router;
import org.jroce.learn.Classroom;
import org.jroce.learn.Lesson;
import org.jroce.verbs.PathOptions;
import org.jroce.verbs.Transport;

/** Eight QPs, and the four paths that a switch would give them. */
public final class EcmpLesson extends Lesson {
    private static final String TEXT = """
            ECMP, and the UDP source port

            A data centre has many equally short paths between two hosts. A switch picks one by a hash of the
            addresses, the protocol and the ports, so that the packets of one flow keep their order. Go-Back-N needs
            that: it takes a packet that was overtaken for a loss.

            Between two hosts all of those are the same for every RoCE packet, except the UDP source port. It names
            nothing and nobody replies to it. Each QP gets its own, only so that the QPs spread over the paths.

            A hash is a lottery, so a few QPs often share a path while another is idle. With one port for all, they
            are sure to. Each packet's path here comes from the simulator's switch, and 'jroce sim ecmp' shows the
            cost.

            Step on until four ACKs have left, and look at the ladder with l. Does an ACK come back by the path that
            its WRITE took?""";

    EcmpLesson() {
        super("ecmp", TEXT);
    }

    public static void main(String[] args) throws InterruptedException {
        new EcmpLesson().print();
    }

    private static void writeOnFourQps(Classroom room, PathOptions.Builder path, String what) {
        List<Classroom.Pair> pairs =
                Stream.generate(() -> room.connect(Transport.RC, path)).limit(4).toList();
        room.act(what, () -> pairs.forEach(qps -> qps.a().post(room.write(8))));
        room.settle();
    }

    @Override
    protected void play(Classroom room) {
        TransitHeaders headers = new TransitHeaders();
        room.noteOnEachFrame(
                frame -> "path " + (1 + Router.choose(headers.locate(frame).fiveTupleHash(), 0, 4)));
        writeOnFourQps(room, PathOptions.builder(), "A writes on four QPs, each with a source port of its own.");
        writeOnFourQps(
                room,
                PathOptions.builder().udpSourcePort(49_152),
                "A writes on four more, which all have the source port 49152.");
    }
}
