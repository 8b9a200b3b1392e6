package org.jroce.exercise.grading;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.tools.ToolProvider;
import org.jroce.exercise.Exercise;
import org.jroce.report.Json;
import org.jroce.report.RunFailure;

/**
 * Runs the {@link Grader} in a JVM of its own. A student's code may loop, fill the memory or call {@code System.exit},
 * and still gets a grade. This is no sandbox: that code can do all that the user can.
 *
 * @param testNames those to run
 * @param timeLimit for each test, in real time
 * @param debugPort where the JVM waits for a debugger, on loopback; 0 for none
 */
public record GraderProcess(Exercise exercise, Path folder, List<String> testNames, Duration timeLimit, int debugPort) {
    private static final Duration TIME_TO_COMPILE = Duration.ofMinutes(1);

    public FolderGrade grade() throws IOException, InterruptedException {
        if (ToolProvider.getSystemJavaCompiler() == null) {
            throw new IllegalArgumentException("this Java has no compiler. Grading needs a JDK; set JAVA_HOME to one");
        }
        Path output = Files.createTempFile("jroce-grade", ".json");
        try (BufferedReader results = new BufferedReader(new InputStreamReader(Files.newInputStream(output), UTF_8))) {
            run(output);
            String last = results.lines()
                    .filter(line -> line.startsWith("{\"exercise\"") && line.endsWith("}"))
                    .reduce((earlier, later) -> later)
                    .orElseThrow(() -> new RunFailure("the JVM that grades gave no result"));
            return Json.read(last, FolderGrade.class);
        } finally {
            Files.deleteIfExists(output);
        }
    }

    private void run(Path output) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command())
                .redirectOutput(output.toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try {
            Files.delete(output); // Both ends have it open, so it needs no name that a kill would leave behind.
            process.getOutputStream().close();
            process.waitFor(
                    timeLimit
                            .multipliedBy(testNames.size())
                            .plus(TIME_TO_COMPILE)
                            .toSeconds(),
                    TimeUnit.SECONDS);
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
    }

    private List<String> command() {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                "-Xmx512m",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                // The run is too short for the optimising compiler to pay.
                "-XX:TieredStopAtLevel=1"));
        if (debugPort != 0) {
            command.add(
                    "-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,quiet=y,timeout=600000,address=127.0.0.1:"
                            + debugPort);
        }
        command.addAll(List.of(
                "-cp",
                System.getProperty("java.class.path"),
                Grader.class.getName(),
                exercise.name(),
                folder.toString(),
                timeLimit.toString()));
        command.addAll(testNames);
        return command;
    }
}
