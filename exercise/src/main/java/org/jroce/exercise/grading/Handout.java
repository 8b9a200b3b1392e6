package org.jroce.exercise.grading;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.text.WordUtils;
import org.jroce.cc.api.Ack;
import org.jroce.cc.api.Controller;
import org.jroce.cc.api.ControllerSetup;
import org.jroce.cc.api.Signal;
import org.jroce.cc.api.Telemetry;
import org.jroce.exercise.Exercise;

/** What a student starts from: the task, the skeleton, and the interface for an editor to find. */
public final class Handout {
    private static final int WIDTH = 120;
    private static final String TASK = "TASK.md";

    private Handout() {}

    /** @throws IllegalArgumentException if that would replace a file, in which case nothing is written */
    public static void write(Exercise exercise, Path folder) throws IOException {
        Map<String, byte[]> files = new LinkedHashMap<>();
        // The skeleton's resource is no .java file, or the build's tools would take it for jroce's own code.
        files.put(exercise.fileName(), exercise.resource("skeleton.txt"));
        files.put(TASK, taskOf(exercise).getBytes(UTF_8));
        Stream.ofNullable(exercise.scenario()).forEach(name -> files.put(name, exercise.resource(name)));
        List<Class<?>> types = exercise.api() == Controller.class
                ? List.of(Controller.class, ControllerSetup.class, Ack.class, Signal.class, Telemetry.class)
                : List.of(exercise.api());
        for (Class<?> type : types) {
            String name = type.getName().replace('.', '/') + ".java";
            files.put(name, Exercise.read("/sources/" + name));
        }
        for (String name : files.keySet()) {
            if (Files.exists(folder.resolve(name), LinkOption.NOFOLLOW_LINKS)) {
                throw new IllegalArgumentException(
                        folder.resolve(name) + " is there already, and was left as it is. Choose another folder");
            }
        }
        for (Map.Entry<String, byte[]> file : files.entrySet()) {
            Path path = folder.resolve(file.getKey()).toAbsolutePath();
            Files.createDirectories(requireNonNull(path.getParent()));
            Files.write(path, file.getValue(), StandardOpenOption.CREATE_NEW);
        }
    }

    /** The rules and the tests come from the code that judges by them, so the two cannot differ. */
    static String taskOf(Exercise exercise) {
        StringBuilder task = new StringBuilder("# " + exercise.title() + "\n\n")
                .append(new String(exercise.resource("task.md"), UTF_8))
                .append("\n## The rules\n\n");
        for (String rule : exercise.rules()) {
            task.append(WordUtils.wrap((exercise.rules().indexOf(rule) + 1) + ". " + rule, WIDTH, "\n   ", false))
                    .append('\n');
        }
        task.append("\n## The tests\n\nEach is worth one point.\n\n| Test | What happens |\n|---|---|\n");
        exercise.tests().forEach(test -> task.append("| `" + test.name() + "` | " + test.situation() + " |\n"));
        return task.append("""

                ## Grading

                ```sh
                jroce exercise grade .                           # in this folder
                jroce exercise grade . --only NAME --ladder      # one test in detail, with the end of what you print
                jroce exercise grade . --only NAME --debug 5005  # waits for your debugger on that port
                ```

                The files under `org` are there to be read, and for your editor. Grading uses jroce's own copy of them.
                """).toString();
    }
}
