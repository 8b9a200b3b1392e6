package org.jroce.learn;

import java.io.PrintWriter;
import java.util.Optional;
import org.jroce.core.fault.Action;
import org.jroce.learn.room.SentFrame;
import org.jroce.learn.room.Step;
import org.jspecify.annotations.Nullable;

/** Takes a student through a lesson, one key at a time. */
public final class Tutor {
    private static final String HELP = """
            Press the space bar, Enter or the right arrow for the next step.
              b  back one step      k  on to the next NAK    c  on to the next CNP
              d  drop the packet in flight     u  duplicate it     m  mark it CE
              x  flip one of its bits          w  delay it         p  let it pass unharmed
              f  the whole frame    s  all the QPs' state    l  the ladder so far
              v  the source code that decided this step
              t  the lesson's text  r  start again           q  quit    ?  this help""";

    private final Lesson lesson;
    private final StudentChoices firstChoices;
    private final PrintWriter out;
    private LessonRun run;
    private int index = -1;

    /** Where the student's keys come from. */
    public interface KeySource {
        /** Waits for a key, and returns its letter. Null at the end of the input. */
        @Nullable
        String next() throws InterruptedException;
    }

    public Tutor(Lesson lesson, StudentChoices choices, PrintWriter out) throws InterruptedException {
        this.lesson = lesson;
        this.firstChoices = choices;
        this.out = out;
        this.run = lesson.run(choices);
    }

    public void teach(KeySource keys) throws InterruptedException {
        out.println(Transcript.introduction(lesson) + "\n\n" + HELP);
        while (true) {
            out.print(
                    index == run.steps().size() - 1
                            ? "That was the last step. (b, r, l, q or ?) > "
                            : "(Space, b, d, u, m, q or ?) > ");
            out.flush();
            // A prompt that could not be written interrupts this thread, and nobody would press a key for it.
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            String key = keys.next();
            out.println();
            if (key == null || key.equals("q")) {
                return;
            }
            out.println(answer(key));
        }
    }

    private String answer(String key) throws InterruptedException {
        Step step = run.steps().get(Math.max(0, index));
        SentFrame sent = step.sentFrame();
        return switch (key) {
            case "n" -> show(index + 1);
            case "b" -> show(index - 1);
            case "k" -> runTo("NAK", "RNR");
            case "c" -> runTo("CNP");
            case "f" -> sent == null ? "This step has no frame." : Transcript.fields(sent, true);
            case "s" -> Transcript.facts(step.facts());
            case "l" -> Transcript.ladder(run.steps().subList(0, index + 1));
            case "v" -> Transcript.source(step);
            case "t" -> Transcript.introduction(lesson);
            case "r" -> {
                run = lesson.run(firstChoices);
                yield show(0);
            }
            default -> {
                Optional<Harm> harm = Harm.find(each -> each.key.equals(key));
                yield harm.isPresent() ? interfere(step, harm.get().action) : HELP;
            }
        };
    }

    private String show(int wanted) {
        index = Math.max(0, Math.min(wanted, run.steps().size() - 1));
        return Transcript.step(run.steps(), index, true, lesson.showsWholeFrames());
    }

    private String runTo(String... names) {
        for (int i = index + 1; i < run.steps().size(); i++) {
            if (run.steps().get(i).sends(names)) {
                return show(i);
            }
        }
        return "No " + names[0] + " lies ahead. Harm a packet, and one may.";
    }

    private String interfere(Step now, Action action) throws InterruptedException {
        SentFrame sent = now.inFlight();
        if (sent == null) {
            return "No packet is in flight. Step on until one is sent.";
        }
        String refusal = sent.whyImpossible(action);
        if (refusal != null) {
            return Transcript.wrap("", refusal);
        }
        run = run.with(sent.number(), action);
        // A lesson that hides steps may now show a different number of steps before this one.
        index = (int) run.steps().stream()
                        .filter(step -> step.serial() <= now.serial())
                        .count()
                - 1;
        return Transcript.wrap("Now: ", sent.with(action).departure());
    }
}
