package org.jroce.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.agrona.CloseHelper;

/** A child process. Closing it kills it. */
final class Program implements AutoCloseable {
    private final List<String> command;
    private final Process process;
    private final StreamCollector out;
    private final StreamCollector err;

    /** Each word is one argument. A list gives one argument for each of its elements. */
    Program(Object... words) {
        command = flatten(List.of(words)).toList();
        ProcessBuilder builder = new ProcessBuilder(command);
        // A JVM prints a line on standard error for each of these variables, and tests compare that stream.
        builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        builder.environment().put("LC_ALL", "C.UTF-8");
        try {
            process = builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        out = new StreamCollector(process.getInputStream());
        err = new StreamCollector(process.getErrorStream());
    }

    static ProgramResult run(Object... words) {
        try (Program program = new Program(words)) {
            return program.await();
        }
    }

    /** Splits text at spaces. Quotes are not understood, so pass a path as a separate argument. */
    static List<String> words(String text) {
        return text.isBlank() ? List.of() : List.of(text.strip().split(" +"));
    }

    private static Stream<String> flatten(Object word) {
        return word instanceof List<?> list ? list.stream().flatMap(Program::flatten) : Stream.of(word.toString());
    }

    long pid() {
        return process.pid();
    }

    ProgramResult await() {
        Wait.until(() -> "the end of " + soFar(), this::hasEnded);
        return soFar();
    }

    /** Waits for these words on either stream. */
    Program awaitOutput(String words) {
        awaitWhileAlive("'" + words + "'", () -> out.holds(words) || err.holds(words));
        return this;
    }

    /** Waits for a match of this regular expression on its standard error. */
    Program awaitError(String regex) {
        Pattern pattern = Pattern.compile(regex);
        awaitWhileAlive("/" + regex + "/", () -> pattern.matcher(err.toString()).find());
        return this;
    }

    /** Writes to its standard input. */
    Program type(String keys) {
        try {
            process.getOutputStream().write(keys.getBytes(ISO_8859_1));
            process.getOutputStream().flush();
        } catch (IOException e) {
            throw new AssertionError("cannot write to " + soFar(), e);
        }
        return this;
    }

    /** Writes a line to its standard input, and returns the next line of its standard output. */
    String ask(String line) {
        type(line + "\n");
        awaitWhileAlive("an answer to '" + line + "'", () -> out.holds("\n"));
        return out.takeLine();
    }

    /** Ends its standard input. */
    Program hangUp() {
        CloseHelper.quietClose(process.getOutputStream());
        return this;
    }

    /** Sends the signal with this name, such as INT. */
    Program signal(String name) {
        assertThat(process.isAlive()).as("still running: %s", soFar()).isTrue();
        run("bash", "-c", "kill -s " + name + " " + pid()).succeeded();
        return this;
    }

    /** Sends SIGSTOP, and waits until every thread has stopped, which on a busy machine takes some time. */
    Program stop() {
        signal("STOP");
        String listRunningThreads = "grep -L '^State:.T' /proc/" + pid() + "/task/*/status";
        awaitWhileAlive(
                "a stop of all threads",
                () -> run("sh", "-c", listRunningThreads).out().isEmpty());
        return this;
    }

    void awaitWhileAlive(String what, BooleanSupplier condition) {
        Wait.until(() -> what + " from " + soFar(), () -> condition.getAsBoolean() || hasEnded());
        if (!condition.getAsBoolean()) {
            fail("it ended before " + what + ": " + soFar());
        }
    }

    private boolean hasEnded() {
        return !process.isAlive() && out.hasEnded() && err.hasEnded();
    }

    private ProgramResult soFar() {
        int status = process.isAlive() ? -1 : process.exitValue();
        return new ProgramResult(String.join(" ", command), status, out.toString(), err.toString());
    }

    @Override
    public void close() {
        if (process.isAlive()) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly().onExit().join();
        }
    }
}
