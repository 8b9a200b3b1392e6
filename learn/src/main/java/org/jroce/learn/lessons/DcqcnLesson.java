package org.jroce.learn.lessons;

import java.util.List;
import org.jroce.core.fault.Action;
import org.jroce.core.observe.TraceEvent;
import org.jroce.learn.Lesson;
import org.jroce.learn.LessonParameter;
import org.jroce.learn.StudentChoices;
import org.jroce.learn.room.Classroom;
import org.jroce.learn.room.Decision;
import org.jroce.learn.room.RoomSetup;
import org.jroce.learn.room.SentFrame;
import org.jroce.learn.room.Step;
import org.jroce.learn.room.SwitchSetup;
import org.jroce.verbs.Dcqcn;

/** Deep cuts, the way back up, and a milder cut. Only the steps that concern the rate are shown. */
public final class DcqcnLesson extends Lesson {
    private static final String TEXT = """
            DCQCN's cut, and its three ways back

            The sender keeps a rate, a target, and alpha, its estimate of how congested the path is. At a CNP the
            target is set to the rate, and then the rate loses alpha/2 of itself. Alpha starts at 1, rises with CNPs,
            and fades without them. So the first cuts here are a half, and the later ones less.

            A timer (nT) and a byte counter (nB) then raise the rate, each time halfway to the target. For the first
            five counts the target stays: fast recovery. Once either count is past five, the target grows by a small
            step: additive increase. Once both are, it grows by large ones: hyper increase.

            The switch has 6 Gb/s towards B. To be over soon, the lesson changes two of the paper's values: nB counts
            40 KB and not 10 MB, and alpha moves by 1/16 and not 1/256. Most data packets are not shown. 'jroce sim
            incast' has eight such senders share a link.

            Press c twice to reach the second CNP, and drop it. Where does the target stand now, and how soon is the
            queue back?""";

    private static final LessonParameter THRESHOLD =
            LessonParameter.of("threshold", "ECN threshold", "4KB", "2KB 4KB 20KB");
    private static final LessonParameter RATE =
            LessonParameter.of("rate", "Port towards B", "6Gbps", "3Gbps 6Gbps 8Gbps");
    private static final LessonParameter GAIN =
            LessonParameter.of("g", "g, by which alpha moves", "1/16", "1/2 1/16 1/256");

    DcqcnLesson() {
        super("dcqcn", TEXT, List.of("opcode", "traffic class"), THRESHOLD, RATE, GAIN);
    }

    public static void main(String[] args) throws InterruptedException {
        new DcqcnLesson().print();
    }

    @Override
    protected void setUp(RoomSetup setup, StudentChoices choices) {
        setup.device.congestionControl(
                Dcqcn.preset("paper").with("byte_counter", "40KB").with("g", choices.text(GAIN)));
        setup.switches = new SwitchSetup(1, choices.rateBps(RATE), 0, choices.marking(THRESHOLD), null);
    }

    private static boolean concernsRate(Step step) {
        SentFrame sent = step.sentFrame();
        return (sent != null && (sent.action() != Action.NONE || sent.line().matches("CNP|NAK.*")))
                || step.decisions().stream()
                        .map(Decision::event)
                        .anyMatch(event -> event instanceof TraceEvent.RateChanged
                                || event instanceof TraceEvent.WentBack
                                || event instanceof TraceEvent.Completed);
    }

    @Override
    protected void play(Classroom room, StudentChoices choices) {
        Classroom.Pair qps = room.connect();
        room.showOnly(step -> step.kind() == Step.Cause.SWITCH || concernsRate(step));
        room.act("A posts a WRITE of 700 KB.", () -> qps.a().post(room.write(700_000)));
        // The first mark is shown. The others would hide the steps of the rate.
        room.runUntil(() -> room.steps().stream().anyMatch(step -> step.kind() == Step.Cause.SWITCH));
        room.showOnly(DcqcnLesson::concernsRate);
        room.settle();
    }
}
