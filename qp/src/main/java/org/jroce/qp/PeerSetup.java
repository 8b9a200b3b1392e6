package org.jroce.qp;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.agrona.IoUtil;
import org.apache.commons.lang3.StringUtils;
import org.jroce.core.units.Units;
import org.jroce.report.RunFailure;

/** One run of the user's command that loads our numbers into the peer, and prints the peer's own. */
public final class PeerSetup implements AutoCloseable {
    private static final int ENDED_BY_SIGINT = 130;
    private static final int KEPT_OUTPUT_BYTES = 1 << 16;
    private static final int QUOTED_OUTPUT_CHARS = 600;

    private final Duration timeout;
    private final long startNs = System.nanoTime();
    private final Path output;
    private final Process process;

    /** The numbers travel in the environment, so the command's text reaches the shell as the user typed it. */
    public PeerSetup(String command, Map<String, String> environment, Duration timeout) {
        this.timeout = timeout;
        try {
            // A file, because a simulator that the command leaves running would keep a pipe open.
            output = Files.createTempFile("jroce", ".txt");
            ProcessBuilder shell = new ProcessBuilder("sh", "-c", command)
                    .redirectOutput(output.toFile())
                    .redirectError(ProcessBuilder.Redirect.INHERIT);
            shell.environment().putAll(environment);
            process = shell.start();
            process.getOutputStream().close();
        } catch (IOException e) {
            throw new UncheckedIOException("cannot run --peer-setup: " + e.getMessage(), e);
        }
    }

    /** @throws RunFailure if it has failed, or has taken too long */
    public boolean hasEnded() throws InterruptedException {
        if (Thread.interrupted() || (!process.isAlive() && process.exitValue() == ENDED_BY_SIGINT)) {
            throw new InterruptedException(); // Ctrl-C may reach the command first.
        }
        if (process.isAlive()) {
            if (System.nanoTime() - startNs > timeout.toNanos()) {
                throw new RunFailure("--peer-setup did not end within " + Units.formatTime(timeout.toNanos())
                        + ". --peer-timeout gives it longer" + quoteOutput());
            }
            return false;
        }
        if (process.exitValue() != 0) {
            throw new RunFailure("--peer-setup ended with status " + process.exitValue() + quoteOutput());
        }
        return true;
    }

    /** Waits for its end, and returns the numbers that it printed. */
    public QpNumbers await() throws InterruptedException {
        while (!hasEnded()) {
            process.waitFor(100, TimeUnit.MILLISECONDS);
        }
        try {
            return QpNumbers.findIn(endOfOutput());
        } catch (IllegalArgumentException e) {
            throw new RunFailure("--peer-setup printed a bad " + printable(String.valueOf(e.getMessage())), e);
        }
    }

    private String endOfOutput() {
        try (InputStream in = new FileInputStream(output.toFile())) {
            in.skipNBytes(Math.max(0, Files.size(output) - KEPT_OUTPUT_BYTES));
            return new String(in.readNBytes(KEPT_OUTPUT_BYTES), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read the output of --peer-setup: " + e.getMessage(), e);
        }
    }

    private String quoteOutput() {
        String text =
                printable(StringUtils.right(endOfOutput(), QUOTED_OUTPUT_CHARS)).strip();
        return text.isEmpty() ? "" : ". It printed:\n" + text.indent(2).stripTrailing();
    }

    private static String printable(String text) {
        return text.replaceAll("[\\p{Cntrl}&&[^\n]]", " ");
    }

    /** Ends the command if it still runs. */
    @Override
    public void close() {
        List<ProcessHandle> children = process.descendants().toList();
        process.destroy();
        children.forEach(ProcessHandle::destroy);
        IoUtil.deleteIfExists(output.toFile());
    }
}
