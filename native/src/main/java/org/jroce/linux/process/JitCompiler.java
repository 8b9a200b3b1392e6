package org.jroce.linux.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * The JVM's optimising compiler. Java has no call that says whether it is at work, but the kernel knows its threads.
 */
public final class JitCompiler {
    private static final String THREAD_NAME = "(C2 Compiler";
    private static final long POLL_INTERVAL_MS = 4;

    /** The launcher has a method compiled at its 1,500th call, so this many rounds in a row show that none is left. */
    private static final int QUIET_ROUNDS = 2;

    /** How often a round should call each method that is to be compiled. */
    public static final int CALLS_PER_ROUND = 800;

    /** A short piece of the work that is to be compiled. */
    @FunctionalInterface
    public interface Round {
        void run() throws InterruptedException;
    }

    private JitCompiler() {}

    /**
     * Repeats a round until that gives the compiler no more work, or the time is over. Between rounds it leaves the
     * processor to the compiler.
     */
    public static void warm(Round round, Duration limit) throws InterruptedException {
        long endNs = System.nanoTime() + limit.toNanos();
        for (int quietRounds = 0; quietRounds < QUIET_ROUNDS && System.nanoTime() < endNs; ) {
            round.run();
            quietRounds = awaitIdle(endNs) > 1 ? 0 : quietRounds + 1;
        }
    }

    /** Returns how many times it had to wait. */
    private static int awaitIdle(long endNs) throws InterruptedException {
        List<File> threads = Stream.of(Objects.requireNonNullElse(new File("/proc/self/task").listFiles(), new File[0]))
                .filter(thread -> statusOf(thread).contains(THREAD_NAME))
                .toList();
        int waits = 0;
        while (System.nanoTime() < endNs && threads.stream().anyMatch(JitCompiler::isRunnable)) {
            Thread.sleep(POLL_INTERVAL_MS);
            waits++;
        }
        return waits;
    }

    private static boolean isRunnable(File thread) {
        return statusOf(thread).contains(") R ");
    }

    /** The start of the thread's line in proc_pid_stat(5): its number, its name in brackets, and its state. */
    private static String statusOf(File thread) {
        try (InputStream stat = new FileInputStream(new File(thread, "stat"))) {
            return new String(stat.readNBytes(32), ISO_8859_1);
        } catch (IOException e) {
            return ""; // The thread has ended.
        }
    }
}
