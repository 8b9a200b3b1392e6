package org.jroce.run;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jroce.linux.process.StandardStreams;
import org.jroce.linux.sys.Descriptor;

/** Prints warnings on a separate thread, because a write to a paused terminal blocks and must not stop the engine. */
final class WarningPrinter implements AutoCloseable {
    private static final int MAX_WAITING = 1024;

    private final Consumer<String> output;
    private final boolean tellsPrograms;
    private final ExecutorService printerThread =
            new ThreadPoolExecutor(1, 1, 0, TimeUnit.SECONDS, new ArrayBlockingQueue<>(MAX_WAITING));

    /** @param tellsPrograms whether a warning about a process also goes to that process's own standard error */
    WarningPrinter(Consumer<String> output, boolean tellsPrograms) {
        this.output = output;
        this.tellsPrograms = tellsPrograms;
    }

    void tell(String warning) {
        tryToRun(() -> output.accept(warning));
    }

    void tellAbout(int pid, String what) {
        String warning = "process " + pid + ": " + what;
        tell(warning);
        // The stream is taken now, because the process may end as soon as it learns of its failure.
        Descriptor stream = tellsPrograms ? StandardStreams.errorOf(pid).orElse(null) : null;
        if (stream != null && !tryToRun(() -> printAndClose(stream, "jroce: " + warning))) {
            stream.close();
        }
    }

    private static void printAndClose(Descriptor stream, String line) {
        try (stream) {
            StandardStreams.printLine(stream, line);
        }
    }

    /** Returns false if too many warnings are waiting, or the printer is closed. */
    private boolean tryToRun(Runnable printing) {
        try {
            printerThread.execute(printing);
            return true;
        } catch (RejectedExecutionException e) {
            return false;
        }
    }

    @Override
    public void close() {
        printerThread.shutdown();
        try {
            printerThread.awaitTermination(2, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
