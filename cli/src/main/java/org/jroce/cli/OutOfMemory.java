package org.jroce.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Ends the process with one line of advice when any of its threads runs out of memory. */
final class OutOfMemory implements Thread.UncaughtExceptionHandler {
    private static final int MOST_CAUSES = 32;

    private final FileOutputStream err = new FileOutputStream(FileDescriptor.err);
    private final Runtime runtime = Runtime.getRuntime();

    /** Made in advance, since a full heap has no room for it. */
    private final byte[] heapLine;

    OutOfMemory(boolean simulates) {
        long mebibytes = runtime.maxMemory() >> 20;
        String line = "jroce: out of memory: Java's heap is limited to " + mebibytes
                + " MiB. Raise the limit if the machine has more, as in JROCE_JAVA_OPTS=-Xmx"
                + (2 * mebibytes / 1024 + 1) + "g"
                + (simulates ? ", or use fewer --threads for a sweep, or a smaller scenario\n" : "\n");
        this.heapLine = line.getBytes(UTF_8);
        // The first use of a class or a string constant allocates too.
        isAboutHeap(causeOf(new OutOfMemoryError("")));
    }

    /** The error behind a failure, however it was wrapped. Null if there is none. */
    static @Nullable OutOfMemoryError causeOf(Throwable failure) {
        Throwable cause = failure;
        for (int depth = 0; cause != null && depth < MOST_CAUSES; depth++, cause = cause.getCause()) {
            if (cause instanceof OutOfMemoryError error) {
                return error;
            }
        }
        return null;
    }

    @Override
    public void uncaughtException(Thread thread, Throwable failure) {
        OutOfMemoryError error = causeOf(failure);
        if (error == null) {
            System.err.print("Exception in thread \"" + thread.getName() + "\" ");
            failure.printStackTrace(System.err);
        } else {
            end(isAboutHeap(error) ? heapLine : lineFor(error));
        }
    }

    void endForFullHeap() {
        end(heapLine);
    }

    private static boolean isAboutHeap(@Nullable OutOfMemoryError error) {
        String message = error == null ? null : error.getMessage();
        return message == null || message.startsWith("Java heap") || message.startsWith("GC overhead");
    }

    /** Java's message about direct memory names the limit. */
    private static byte[] lineFor(OutOfMemoryError error) {
        String message = String.valueOf(error.getMessage());
        String advice = message.contains("buffer memory")
                ? "Raise the limit with JROCE_JAVA_OPTS=-XX:MaxDirectMemorySize=SIZE, or ask for less"
                : "Ask for less, such as fewer --threads, or raise the process's limits";
        return ("jroce: out of memory: " + message + ". " + advice + "\n").getBytes(UTF_8);
    }

    /** Only the first thread to come prints. It runs no shutdown hook, because those need memory too. */
    private synchronized void end(byte[] line) {
        try {
            err.write(line);
        } catch (IOException e) {
            // The exit status still tells.
        }
        runtime.halt(Main.FAILED);
    }
}
