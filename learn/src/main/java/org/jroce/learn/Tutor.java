package org.jroce.learn;

import static java.util.Objects.requireNonNull;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jroce.core.fault.Action;

/** Takes a student through a lesson, one line of input at a time. */
public final class Tutor {
    private static final String HELP = """
            Type a letter and Enter, or Enter alone for the next step.
              b  back one step      k  on to the next NAK    c  on to the next CNP
              d  drop the packet in flight     u  duplicate it     m  mark it CE
              x  flip one of its bits          p  let it pass unharmed
              f  the whole frame    s  all the QPs' state    l  the ladder so far
              t  the lesson's text  r  start again           q  quit    ?  this help""";
    private static final Map<String, Action> ACTIONS =
            Map.of("d", Action.DROP, "u", Action.DUPLICATE, "m", Action.MARK, "x", Action.CORRUPT, "p", Action.NONE);

    private final Lesson lesson;
    private final PrintWriter out;
    private final NavigableMap<Integer, Action> choices = new TreeMap<>();
    private List<Step> steps = List.of();
    private int index = -1;

    public Tutor(Lesson lesson, PrintWriter out) {
        this.lesson = lesson;
        this.out = out;
    }

    public void teach(BufferedReader in) throws IOException, InterruptedException {
        steps = lesson.run(choices);
        out.println(Transcript.introduction(lesson) + "\n\n" + HELP);
        while (true) {
            out.print(
                    index == steps.size() - 1
                            ? "That was the last step. (b, r, l, q or ?) > "
                            : "(Enter, b, d, u, m, q or ?) > ");
            out.flush();
            // Reading a line cannot be interrupted, so it must not begin once the prompt has failed.
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            String line = in.readLine();
            if (line == null
                    || List.of("q", "quit", "exit").contains(line.strip().toLowerCase(Locale.ROOT))) {
                out.println();
                return;
            }
            out.println(answer(line.strip().toLowerCase(Locale.ROOT)));
        }
    }

    private String answer(String key) throws InterruptedException {
        Step step = steps.get(Math.max(0, index));
        SentFrame sent = step.sentFrame();
        return switch (key) {
            case "", "n" -> show(index + 1);
            case "b" -> show(index - 1);
            case "k" -> runTo("NAK", "NAK", "RNR");
            case "c" -> runTo("CNP", "CNP");
            case "d", "u", "m", "x", "p" -> interfere(step, requireNonNull(ACTIONS.get(key)));
            case "f" -> sent == null ? "This step has no frame." : Transcript.fields(sent, true);
            case "s" -> Transcript.facts(step.facts());
            case "l" -> Transcript.ladder(steps.subList(0, index + 1));
            case "t" -> Transcript.introduction(lesson);
            case "r" -> {
                choices.clear();
                steps = lesson.run(choices);
                yield show(0);
            }
            default -> HELP;
        };
    }

    private String show(int wanted) {
        index = Math.max(0, Math.min(wanted, steps.size() - 1));
        return Transcript.step(steps, index, true, lesson.showsWholeFrames());
    }

    private String runTo(String what, String... starts) {
        for (int i = index + 1; i < steps.size(); i++) {
            SentFrame sent = steps.get(i).sentFrame();
            if (sent != null
                    && steps.get(i).kind() == Step.Cause.DEPARTURE
                    && Stream.of(starts).anyMatch(sent.line()::startsWith)) {
                return show(i);
            }
        }
        return "No " + what + " lies ahead. Harm a packet, and one may.";
    }

    /** Choices for frames that are not yet sent are forgotten, because their numbers will go to other frames. */
    private String interfere(Step now, Action action) throws InterruptedException {
        SentFrame sent = now.cable().inFlight();
        if (sent == null) {
            return "No packet is in flight. Step on until one is sent.";
        }
        String refusal = sent.whyImpossible(action);
        if (refusal != null) {
            return Transcript.wrap("", refusal);
        }
        choices.tailMap(now.cable().framesSent(), false).clear();
        choices.put(sent.number(), action);
        steps = lesson.run(choices);
        // A lesson that hides steps may now show a different number of steps before this one.
        index = (int) steps.stream()
                        .filter(step -> step.serial() <= now.serial())
                        .count()
                - 1;
        return Transcript.wrap("Now: ", sent.with(action).departure());
    }
}
