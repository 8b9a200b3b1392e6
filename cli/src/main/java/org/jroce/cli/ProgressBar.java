package org.jroce.cli;

import java.io.PrintWriter;
import java.util.function.DoubleConsumer;
import org.apache.commons.lang3.StringUtils;
import org.jroce.core.units.Time;

/** A progress bar on one terminal line. */
public final class ProgressBar implements DoubleConsumer, AutoCloseable {
    private static final int WIDTH = 40;
    private static final long REDRAW_NS = 100 * Time.MILLISECOND_NS;

    private final PrintWriter terminal;
    private final long startNs = System.nanoTime();
    private long drawnNs = startNs;
    private int drawnLength;

    public ProgressBar(PrintWriter terminal) {
        this.terminal = terminal;
    }

    @Override
    public void accept(double share) {
        long nowNs = System.nanoTime();
        if (nowNs - drawnNs >= REDRAW_NS) {
            drawnNs = nowNs;
            int filled = (int) (Math.min(1, share) * WIDTH);
            double leftSeconds = (nowNs - startNs) / 1e9 * (1 - share) / share;
            draw("[" + "#".repeat(filled) + " ".repeat(WIDTH - filled) + "] " + (int) (100 * share) + "%"
                    + (share > 0.02 ? ", about " + (long) Math.ceil(leftSeconds) + " s left" : ""));
        }
    }

    @Override
    public void close() {
        draw("");
    }

    private void draw(String line) {
        terminal.print(StringUtils.rightPad(line, drawnLength) + "\r");
        terminal.flush();
        drawnLength = line.length();
    }
}
