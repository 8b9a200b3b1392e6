package org.jroce.learn.lessons;

import org.jroce.core.fault.Action;
import org.jroce.core.observe.TraceEvent;
import org.jroce.learn.Classroom;
import org.jroce.learn.Decision;
import org.jroce.learn.Lesson;
import org.jroce.learn.SentFrame;
import org.jroce.learn.Step;
import org.jroce.verbs.Dcqcn;
import org.jroce.verbs.DeviceOptions;

/** Two cuts, the way back up, and a milder cut. Only the steps that concern the rate are shown. */
public final class DcqcnLesson extends Lesson {
    private static final String TEXT = """
            DCQCN's cut, and its three ways back

            The sender keeps a rate, a target, and alpha, its estimate of how congested the path is. At a CNP the
            target is set to the rate, and then the rate loses alpha/2 of itself. Alpha starts at 1, rises with
            CNPs, and fades without them. So the first two cuts here are a half, and the late third is less.

            A timer (nT) and a byte counter (nB) then raise the rate, each time halfway to the target. For the first
            five counts the target stays: fast recovery. Once either count is past five, the target grows by a small
            step: additive increase. Once both are, it grows by large ones: hyper increase.

            To be over soon, the lesson changes two of the paper's values: nB counts 60 KB and not 10 MB, and alpha
            moves by 1/16 and not 1/256. The data packets in between are not shown. 'jroce sim incast' has eight
            such senders share a link.

            Press c twice to reach the second CNP, and drop it. Where does the target stand now, and which phase
            does the rate still need?""";

    DcqcnLesson() {
        super("dcqcn", TEXT);
    }

    public static void main(String[] args) throws InterruptedException {
        new DcqcnLesson().print();
    }

    @Override
    protected DeviceOptions.Builder deviceOptions() {
        return DeviceOptions.builder()
                .congestionControl(
                        Dcqcn.preset("paper").with("byte_counter", "60KB").with("g", "1/16"));
    }

    private static boolean concernsRate(Step step) {
        SentFrame sent = step.sentFrame();
        return (sent != null && (sent.action() != Action.NONE || sent.line().matches("CNP|NAK.*")))
                || step.decisions().stream()
                        .map(Decision::event)
                        .anyMatch(event -> event instanceof TraceEvent.RateChanged
                                || event instanceof TraceEvent.Congested
                                || event instanceof TraceEvent.WentBack
                                || event instanceof TraceEvent.Completed);
    }

    @Override
    protected void play(Classroom room) {
        Classroom.Pair qps = room.connect();
        room.plan(1, Action.MARK);
        room.plan(20, Action.MARK);
        room.plan(450, Action.MARK);
        room.showOnly(DcqcnLesson::concernsRate);
        room.postAndSettle(
                "A posts a WRITE of 450 KB. A switch will mark three of its packets.", qps.a(), room.write(450_000));
    }
}
