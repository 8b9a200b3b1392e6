package org.jroce.learn.lessons;

import java.time.Duration;
import java.util.List;
import org.jroce.core.observe.Counter;
import org.jroce.core.observe.TraceEvent;
import org.jroce.core.units.Time;
import org.jroce.learn.Lesson;
import org.jroce.learn.LessonParameter;
import org.jroce.learn.StudentChoices;
import org.jroce.learn.room.Classroom;
import org.jroce.learn.room.RoomSetup;
import org.jroce.learn.room.SentFrame;
import org.jroce.learn.room.Step;
import org.jroce.learn.room.SwitchSetup;

/** One QP on four paths of unequal length. */
public final class SprayLesson extends Lesson {
    private static final String TEXT = """
            Spraying one QP over all paths

            Under ECMP one QP has one path, however many are idle. A sender that sprays changes the UDP source port
            from packet to packet. The switches hash as before, and so spread one WRITE over all four paths of 2.5
            Gb/s.

            The paths differ in their length and their queues, so packets overtake each other. Go-Back-N would take
            each of those for a loss. Spraying therefore needs selective repeat: the receiver keeps what comes early,
            and the sender waits a little before it takes a late packet for lost.

            The FEEDBACK packets are not shown. 'jroce sim multipath' measures the gain in a larger network.

            Use one source port, and compare the last step. Then make the paths differ by more. When does the sender
            repeat a packet that was only late?""";

    private static final LessonParameter PORTS = LessonParameter.of("ports", "Source ports", "16", "1 4 16");
    private static final LessonParameter SKEW =
            LessonParameter.of("skew", "Each path is longer by", "1us", "0us 1us 10us");

    SprayLesson() {
        super("spray", TEXT, List.of("source port", "PSN", "sequence"), PORTS, SKEW);
    }

    public static void main(String[] args) throws InterruptedException {
        new SprayLesson().print();
    }

    @Override
    protected void setUp(RoomSetup setup, StudentChoices choices) {
        setup.device.selectiveRepeat().baseRtt(Duration.ofNanos(2 * setup.delayNs + 10 * Time.MICROSECOND_NS));
        if (choices.count(PORTS) > 1) {
            setup.device.spray(choices.count(PORTS));
        }
        setup.switches = new SwitchSetup(4, 2.5e9, choices.timeNs(SKEW), null, null);
    }

    /** A sender's decision that a packet is lost is shown, even if feedback led to it. */
    private static boolean isWorthShowing(Step step) {
        SentFrame sent = step.sentFrame();
        return sent == null
                || !sent.line().matches("(FEEDBACK|OFFER).*")
                || step.decisions().stream()
                        .anyMatch(decision -> decision.event() instanceof TraceEvent.Noted noted
                                && noted.reason() == Counter.SR_OVERTAKEN);
    }

    @Override
    protected void play(Classroom room, StudentChoices choices) {
        Classroom.Pair qps = room.connect();
        room.showOnly(SprayLesson::isWorthShowing);
        room.say("A and B connect their QPs, and agree on selective repeat.");
        room.settle();

        long startNs = room.nowNs();
        room.postAndSettle(
                "A posts a WRITE of 12 packets.", qps.a(), room.write(12 * choices.bytes(LessonParameter.MTU)));
        room.sayCostSince(startNs);
    }
}
