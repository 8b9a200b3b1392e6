package org.jroce.run;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Prints warnings on a separate thread, because a write to a paused terminal blocks and must not stop the engine. */
final class WarningPrinter implements AutoCloseable {
    private static final int MAX_WAITING = 1024;

    private final Consumer<String> output;
    private final ExecutorService printerThread = new ThreadPoolExecutor(
            1, 1, 0, TimeUnit.SECONDS, new ArrayBlockingQueue<>(MAX_WAITING), new ThreadPoolExecutor.DiscardPolicy());

    WarningPrinter(Consumer<String> output) {
        this.output = output;
    }

    void tell(String warning) {
        printerThread.execute(() -> output.accept(warning));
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
