package org.jroce.exercise;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A part of the NIC for a student to write. Its task and its skeleton are resources in a folder of its name.
 *
 * @param className of the student's class, and so of its file
 * @param api the interface that this class implements
 * @param rules what the tests judge by. The task lists them, and a failure quotes one
 * @param scenario the resource that {@code jroce sim} runs the student's one file on; null if the tests use a bench
 */
public record Exercise(
        String name,
        String title,
        String className,
        Class<?> api,
        List<String> rules,
        List<GradedTest> tests,
        @Nullable String scenario) {
    /** Each test is worth one point. */
    public record GradedTest(String name, String situation, TestProgram program) {}

    /** It passes unless it breaks a rule of the bench. */
    public interface TestProgram {
        void run(TestBench bench) throws InterruptedException;
    }

    public String fileName() {
        return className + ".java";
    }

    public byte[] resource(String file) {
        return read(name + "/" + file);
    }

    /** @param path from the root of the class path if it starts with a slash */
    public static byte[] read(String path) {
        try (InputStream in = requireNonNull(Exercise.class.getResourceAsStream(path), path)) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
