package org.jroce.cli;

import java.io.PrintWriter;
import java.util.function.DoubleConsumer;
import java.util.function.LongSupplier;
import org.apache.commons.lang3.StringUtils;
import org.jroce.core.units.Time;

/** Shows how far a run has come: as a bar on a terminal, and in a log as lines that come more and more seldom. */
public final class ProgressBar implements DoubleConsumer, AutoCloseable {
    private static final int WIDTH = 40;
    private static final long REDRAW_NS = 100 * Time.MILLISECOND_NS;
    private static final long SHORTEST_LOG_GAP_NS = 10 * Time.SECOND_NS;
    private static final long LONGEST_LOG_GAP_NS = 600 * Time.SECOND_NS;

    /** So soon after the start, the time left would mostly reflect the setting up. */
    private static final double SHARE_FOR_A_FORECAST = 0.02;

    private final PrintWriter err;
    private final boolean isTerminal;
    private final LongSupplier clockNs;
    private final long startNs;
    private long dueAfterNs;
    private int drawnLength;

    ProgressBar(PrintWriter err, boolean isTerminal, LongSupplier clockNs) {
        this.err = err;
        this.isTerminal = isTerminal;
        this.clockNs = clockNs;
        this.startNs = clockNs.getAsLong();
        this.dueAfterNs = gapNs(0);
    }

    @Override
    public void accept(double share) {
        long elapsedNs = clockNs.getAsLong() - startNs;
        if (elapsedNs < dueAfterNs) {
            return;
        }
        dueAfterNs = elapsedNs + gapNs(elapsedNs);
        double done = Math.min(1, share);
        boolean canForecast = done > SHARE_FOR_A_FORECAST || (done > 0 && elapsedNs >= SHORTEST_LOG_GAP_NS);
        String left = canForecast ? ", about " + inWords(Math.ceil(elapsedNs / 1e9 * (1 - done) / done)) + " left" : "";
        int percent = (int) (100 * done);
        if (isTerminal) {
            int filled = (int) (done * WIDTH);
            draw("[" + "#".repeat(filled) + " ".repeat(WIDTH - filled) + "] " + percent + "%" + left);
        } else {
            err.println("jroce: " + percent + "% done after " + inWords(elapsedNs / 1e9) + left);
            err.flush();
        }
    }

    @Override
    public void close() {
        if (isTerminal) {
            draw("");
        }
    }

    private long gapNs(long elapsedNs) {
        return isTerminal ? REDRAW_NS : Math.max(SHORTEST_LOG_GAP_NS, Math.min(elapsedNs / 4, LONGEST_LOG_GAP_NS));
    }

    private static String inWords(double seconds) {
        if (seconds < 120) {
            return Math.round(seconds) + " s";
        }
        long minutes = Math.round(seconds / 60);
        return minutes < 120 ? minutes + " min" : minutes / 60 + " h " + minutes % 60 + " min";
    }

    private void draw(String line) {
        err.print(StringUtils.rightPad(line, drawnLength) + "\r");
        err.flush();
        drawnLength = line.length();
    }
}
