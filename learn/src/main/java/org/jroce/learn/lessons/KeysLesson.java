package org.jroce.learn.lessons;

import java.util.List;
import org.jroce.learn.Lesson;
import org.jroce.learn.StudentChoices;
import org.jroce.learn.room.Classroom;
import org.jroce.verbs.ConnectOptions;
import org.jroce.verbs.QueuePair;
import org.jroce.verbs.SendRequest;
import org.jroce.verbs.Transport;

/** A QP from RESET to ERROR, and a key that does not fit. */
public final class KeysLesson extends Lesson {
    private static final String TEXT = """
            Memory keys, and bringing up a QP

            A card touches only memory that a program has registered. Registering gives an address and a remote key,
            the R_Key. Whoever holds both may use the region, with the rights that it was given.

            A new QP is in RESET. In INIT it takes receive requests. To be ready to receive (RTR) it must know the
            peer's address, QP number and first PSN, and to be ready to send (RTS), how long to wait and how often
            to retry. No packet is sent for any of this: the two programs swap the numbers, and the keys, by some
            other way such as TCP.

            A wrong key is no accident of the network, so nothing is retried. The responder refuses with a NAK, and
            both QPs go to ERROR.

            Press k to reach the NAK, and drop it with d. B has failed and answers no more. What does A report in
            the end?""";

    KeysLesson() {
        super("keys", TEXT, List.of("address", "R_Key", "syndrome"));
    }

    public static void main(String[] args) throws InterruptedException {
        new KeysLesson().print();
    }

    @Override
    protected void play(Classroom room, StudentChoices choices) {
        QueuePair a = room.a.createQp(Transport.RC);
        QueuePair b = room.b.createQp(Transport.RC);
        ConnectOptions options = room.options().build();
        room.say(String.format(
                "Each host makes a QP. B registers memory at 0x%x, and gets the R_Key 0x%08x.",
                room.b.memory.address(), room.b.memory.remoteKey()));
        room.act("Both QPs go to INIT.", () -> List.of(a, b).forEach(QueuePair::init));
        room.act("Each learns the other's address, number and first PSN, and goes to RTR.", () -> {
            a.readyToReceive(b.endpoint(), options);
            b.readyToReceive(a.endpoint(), options);
        });
        room.act("A goes to RTS. B only answers, so it can stay in RTR.", () -> a.readyToSend(options));
        room.postAndSettle("A writes with B's key.", a, room.write(8));

        SendRequest guess = new SendRequest()
                .write(room.b.memory.address(), room.b.memory.remoteKey() + 1)
                .buffer(room.a.memory, 0, 8);
        room.postAndSettle("A writes with a key that it has guessed.", a, guess);
    }
}
