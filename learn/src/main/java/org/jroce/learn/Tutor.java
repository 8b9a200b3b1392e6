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

/** Takes a student through a lesson, one line of input at a time. */
public final class Tutor {
    private static final String HELP = """
            Type a letter and Enter, or Enter alone for the next step.
              b  back one step      k  on to the next NAK    c  on to the next CNP
              d  drop the packet in flight     u  duplicate it     m  mark it CE
              x  flip one of its bits          p  let it pass unharmed
              f  the whole frame    s  all the QPs' state    l  the ladder so far
              t  the lesson's text  r  start again           q  quit    ?  this help""";
    private static final Map<String, Fate> FATES =
            Map.of("d", Fate.DROP, "u", Fate.DUPLICATE, "m", Fate.MARK, "x", Fate.CORRUPT, "p", Fate.DELIVER);

    private final Lesson lesson;
    private final PrintWriter out;
    private final NavigableMap<Integer, Fate> choices = new TreeMap<>();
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
        Flight flight = step.flight();
        return switch (key) {
            case "", "n" -> show(index + 1);
            case "b" -> show(index - 1);
            case "k" -> runTo("NAK", "NAK", "RNR");
            case "c" -> runTo("CNP", "CNP");
            case "d", "u", "m", "x", "p" -> interfere(step, requireNonNull(FATES.get(key)));
            case "f" -> flight == null ? "This step has no frame." : Transcript.fields(flight, true);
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
            Flight flight = steps.get(i).flight();
            if (flight != null
                    && steps.get(i).kind() == Step.Kind.DEPARTURE
                    && Stream.of(starts).anyMatch(flight.line()::startsWith)) {
                return show(i);
            }
        }
        return "No " + what + " lies ahead. Harm a packet, and one may.";
    }

    /** What was chosen for frames not yet sent is forgotten, since they will not be the same frames. */
    private String interfere(Step now, Fate fate) throws InterruptedException {
        Flight flight = now.wire().inFlight();
        if (flight == null) {
            return "No packet is in flight. Step on until one is sent.";
        }
        String objection = flight.objectionTo(fate);
        if (objection != null) {
            return Transcript.wrap("", objection);
        }
        choices.tailMap(now.wire().framesSent(), false).clear();
        choices.put(flight.number(), fate);
        steps = lesson.run(choices);
        // A lesson that skims may now show more of the past, or less.
        index = (int) steps.stream()
                        .filter(step -> step.serial() <= now.serial())
                        .count()
                - 1;
        return Transcript.wrap("Now: ", flight.with(fate).departure());
    }
}
