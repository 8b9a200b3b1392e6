package org.jroce.learn.lessons;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import org.jroce.core.units.Time;
import org.jroce.learn.Lesson;
import org.jroce.learn.StudentChoices;
import org.jroce.learn.room.Classroom;
import org.jroce.verbs.Connection;
import org.jroce.verbs.ConnectionRequest;
import org.jroce.verbs.ConnectionState;
import org.jroce.verbs.Listener;
import org.jroce.verbs.QueuePair;
import org.jroce.verbs.Transport;

/** Connecting and disconnecting through RDMA CM. */
public final class CmLesson extends Lesson {
    private static final String TEXT = """
            The connection manager's handshake

            Two QPs must learn each other's numbers before they can talk. RDMA CM does that in band, with an address
            and a port as in TCP. Its messages are datagrams between the two hosts' QP 1.

            The REQ carries the active side's QP number, the first PSN that it expects, the path MTU and the retry
            counts. If a program listens on that port and accepts, the REP carries its QP's number and first PSN. An
            RTU, ready to use, ends the handshake. DREQ and DREP part again.

            Datagrams can be lost, so the manager has timers of its own. Keys are still the programs' business.

            Drop the RTU. B has not heard that the connection is up when the WRITE comes. What does it make of that?""";

    CmLesson() {
        super("cm", TEXT, List.of("destination QP", "data"));
    }

    public static void main(String[] args) throws InterruptedException {
        new CmLesson().print();
    }

    @Override
    protected void play(Classroom room, StudentChoices choices) throws InterruptedException {
        int port = 7471;
        QueuePair a = room.a.createQp(Transport.RC);
        QueuePair b = room.b.createQp(Transport.RC);
        Listener listener = room.b.device.listen(port);
        Connection connection = a.connect(
                new InetSocketAddress(b.endpoint().address(), port),
                room.options().build());
        room.say("B listens on port " + port + ", and A asks to connect to it.");
        room.runUntil(() -> room.b.device.counters().getOrDefault("cm_rx_messages", 0L) > 0);

        ConnectionRequest request =
                listener.await(Duration.ZERO).orElseThrow(() -> new IllegalStateException("no REQ reached B"));
        Connection accepted = request.accept(b);
        room.say("B's program accepts.");
        room.runUntil(() -> connection.state() != ConnectionState.CONNECTING);
        room.runFor(10 * Time.MICROSECOND_NS);

        room.act(
                "B's end of the connection is " + accepted.state() + ". A posts a WRITE.", () -> a.post(room.write(8)));
        room.runFor(10 * Time.MILLISECOND_NS);
        room.act("B's end is " + accepted.state() + ". A disconnects.", connection::disconnect);
        room.settle();
    }
}
