package org.jroce.learn.lessons;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jroce.fabric.document.Entry;
import org.jroce.learn.Lesson;

/** All of them, in the order in which to take them. */
public final class Lessons {
    public static final List<Lesson> ALL = List.of(
            new FrameLesson(),
            new KeysLesson(),
            new SendLesson(),
            new WriteLesson(),
            new ReadLesson(),
            new AtomicsLesson(),
            new LossLesson(),
            new TimeoutLesson(),
            new TransportsLesson(),
            new CmLesson(),
            new EcnLesson(),
            new DcqcnLesson(),
            new PfcLesson(),
            new EcmpLesson(),
            new SelectiveRepeatLesson(),
            new SprayLesson());

    private Lessons() {}

    /** @throws IllegalArgumentException with the list, if none has this name or number */
    public static Lesson named(String name) {
        return find(name)
                .orElseThrow(() -> new IllegalArgumentException(
                        "there is no lesson " + Entry.quote(name) + ". These are the lessons:\n" + list()));
    }

    public static Optional<Lesson> find(String nameOrNumber) {
        String name = nameOrNumber.strip();
        return IntStream.range(0, ALL.size())
                .filter(i -> ALL.get(i).name().equalsIgnoreCase(name) || name.equals(String.valueOf(i + 1)))
                .mapToObj(ALL::get)
                .findFirst();
    }

    public static String list() {
        return IntStream.range(0, ALL.size())
                .mapToObj(i -> String.format(
                        Locale.ROOT,
                        "%2d  %-11s %s",
                        i + 1,
                        ALL.get(i).name(),
                        ALL.get(i).title()))
                .collect(Collectors.joining("\n"));
    }
}
