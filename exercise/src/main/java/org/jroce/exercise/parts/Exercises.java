package org.jroce.exercise.parts;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jroce.exercise.Exercise;
import org.jroce.fabric.document.Entry;

/** All of them, in the order in which to take them. */
public final class Exercises {
    public static final List<Exercise> ALL = List.of(
            IcrcExercise.EXERCISE,
            PsnExercise.EXERCISE,
            ResponderExercise.EXERCISE,
            GoBackNExercise.EXERCISE,
            DcqcnExercise.EXERCISE,
            ContestExercise.EXERCISE);

    private Exercises() {}

    /** @throws IllegalArgumentException with the list, if none has this name or number */
    public static Exercise named(String nameOrNumber) {
        String name = nameOrNumber.strip();
        return ALL.stream()
                .filter(each ->
                        each.name().equalsIgnoreCase(name) || name.equals(String.valueOf(ALL.indexOf(each) + 1)))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "there is no exercise " + Entry.quote(name) + ". These are the exercises:\n" + list()));
    }

    /** The exercise whose file is in the folder, so that a student need hand in nothing else. */
    public static Exercise in(Path folder) {
        List<Exercise> found = ALL.stream()
                .filter(each -> Files.exists(folder.resolve(each.fileName())))
                .toList();
        if (found.isEmpty()) {
            throw new IllegalArgumentException(folder + " has none of "
                    + ALL.stream().map(Exercise::fileName).collect(Collectors.joining(", "))
                    + ". Begin with: jroce exercise start NAME FOLDER");
        } else if (found.size() > 1) {
            throw new IllegalArgumentException(folder + " has the files of several exercises. Choose with --exercise: "
                    + found.stream().map(Exercise::name).collect(Collectors.joining(", ")));
        }
        return found.get(0);
    }

    public static String list() {
        return ALL.stream()
                .map(each ->
                        String.format(Locale.ROOT, "%2d  %-10s %s", ALL.indexOf(each) + 1, each.name(), each.title()))
                .collect(Collectors.joining("\n"));
    }
}
