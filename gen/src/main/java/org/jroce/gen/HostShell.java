package org.jroce.gen;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jroce.linux.sys.Threads;

/**
 * A POSIX shell on a host, which reads its commands from us. Only the word {@code sh} is added to the plan's command,
 * so that command may take a program, as {@code srun} does, or shell text, as {@code ssh} does.
 */
final class HostShell {
    private final Process process;
    private final PrintWriter input;

    /** A host that has stopped reading must not hold up the others. */
    private final ExecutorService writer = Executors.newSingleThreadExecutor();

    /** Each is called on a thread of its own. */
    interface ShellListener {
        void onOutput(String line);

        void onError(String line);

        void onEnd(int status);
    }

    HostShell(String command, ShellListener listener) {
        try {
            // Ctrl-C reaches every process of a terminal. The shell must outlive it, to bring back the last figures.
            process = new ProcessBuilder("sh", "-c", "trap '' INT\n" + command + " sh").start();
        } catch (IOException e) {
            throw new UncheckedIOException("cannot start a shell: " + e.getMessage(), e);
        }
        input = new PrintWriter(process.getOutputStream(), true, UTF_8);
        Thread errors =
                Threads.startDaemon("jroce-host-errors", () -> read(process.errorReader(UTF_8), listener::onError));
        Threads.startDaemon("jroce-host-output", () -> {
            read(process.inputReader(UTF_8), listener::onOutput);
            int status = process.onExit().join().exitValue();
            try {
                errors.join(1000);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
            listener.onEnd(status);
        });
    }

    private static void read(BufferedReader lines, Consumer<String> listener) {
        try (lines) {
            lines.lines().forEach(listener);
        } catch (IOException | UncheckedIOException e) {
            // The stream was closed because the process has ended, which is reported next.
        }
    }

    void send(String line) {
        if (!writer.isShutdown()) {
            writer.execute(() -> input.println(line));
        }
    }

    /** Ends the shell's input after all that was sent. */
    void hangUp() {
        if (!writer.isShutdown()) {
            writer.execute(input::close);
            writer.shutdown();
        }
    }

    /** Waits for it to end by itself, and kills what is left at that time. */
    void close(long giveUpNs) {
        hangUp();
        process.onExit()
                .completeOnTimeout(process, Math.max(0, giveUpNs - System.nanoTime()), TimeUnit.NANOSECONDS)
                .join();
        List<ProcessHandle> children = process.descendants().toList();
        process.destroy();
        children.forEach(ProcessHandle::destroy);
        writer.shutdownNow();
    }
}
