package org.jroce.run;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Tells the user things from a thread of its own, since a terminal that has been paused must not stop the engine. */
final class WarningPrinter implements AutoCloseable {
    private static final int MAX_WAITING = 1024;

    private final Consumer<String> user;
    private final ExecutorService teller = new ThreadPoolExecutor(
            1, 1, 0, TimeUnit.SECONDS, new ArrayBlockingQueue<>(MAX_WAITING), new ThreadPoolExecutor.DiscardPolicy());

    WarningPrinter(Consumer<String> user) {
        this.user = user;
    }

    void tell(String what) {
        teller.execute(() -> user.accept(what));
    }

    @Override
    public void close() {
        teller.shutdown();
        try {
            teller.awaitTermination(2, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
