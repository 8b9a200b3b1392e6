package org.jroce.learn.lessons;

import java.util.List;
import org.jroce.core.fault.Action;
import org.jroce.learn.Lesson;
import org.jroce.learn.StudentChoices;
import org.jroce.learn.room.Classroom;
import org.jroce.verbs.AddressHandle;
import org.jroce.verbs.ReceiveRequest;
import org.jroce.verbs.SendRequest;
import org.jroce.verbs.Transport;

/** The same loss on each of the three services. */
public final class TransportsLesson extends Lesson {
    private static final String TEXT = """
            RC, UC and UD

            So far every QP was a reliable connection, RC. An unreliable connection, UC, has the same SENDs and
            WRITEs, but no ACKs, and so no READs or atomics. A message that loses a packet is lost whole, and the
            sender's completion means only that it has left.

            An unreliable datagram QP, UD, has no connection at all. One QP can send to any other, which saves
            thousands of QPs in a large cluster. A message is one packet, whose DETH names the sender's QP and a
            Q_Key that the receiver checks.

            Here each of the three loses the first packet of a SEND. Watch who gets a completion, and when.

            Let the lost UC packet pass with p, and drop the one after it. Does the receiver fare any better?""";

    TransportsLesson() {
        super("transports", TEXT, List.of("opcode", "PSN", "Q_Key", "source QP"));
    }

    public static void main(String[] args) throws InterruptedException {
        new TransportsLesson().print();
    }

    private static void sendAndLose(Classroom room, Classroom.Pair qps, SendRequest request, String what) {
        room.plan(1, Action.DROP);
        room.act(what, () -> {
            qps.b().post(new ReceiveRequest().buffer(room.b.memory, 0, 4096));
            qps.a().post(request);
        });
        room.settle();
    }

    @Override
    protected void play(Classroom room, StudentChoices choices) {
        for (Transport transport : List.of(Transport.RC, Transport.UC)) {
            Classroom.Pair qps = room.connect(transport, room.options());
            sendAndLose(
                    room,
                    qps,
                    new SendRequest().send().buffer(room.a.memory, 0, 2000),
                    "A posts a SEND of two packets on " + transport + ".");
        }
        Classroom.Pair qps = new Classroom.Pair(room.a.createQp(Transport.UD), room.b.createQp(Transport.UD));
        int qkey = 0x1111;
        room.act(
                "Each host makes a UD QP, with no peer.",
                () -> List.of(qps.a(), qps.b()).forEach(qp -> qp.bind(qkey)));
        AddressHandle host =
                room.a.domain.createAddressHandle(qps.b().endpoint().address());
        SendRequest datagram = new SendRequest()
                .sendTo(host, qps.b().endpoint().queuePairNumber(), qkey)
                .buffer(room.a.memory, 0, 100);
        sendAndLose(room, qps, datagram, "A posts a datagram.");
        room.postAndSettle("A posts another. Only its program can know that it should.", qps.a(), datagram);
    }
}
