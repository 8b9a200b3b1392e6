package org.jroce.perf.report;

import java.io.PrintWriter;
import java.io.Writer;
import org.jroce.report.Console;

/**
 * Standard error of a test. Scripts read both streams as one, so a notice waits while the table is open. Where the
 * output must be perftest's, notices are kept back unless a failure needs them to be understood.
 */
public final class Notices {
    /** A server that stays up may hear of stray callers for ever. */
    private static final int MOST_HELD_CHARACTERS = 1 << 16;

    private final Console direct;
    private final Console console;
    private final boolean stock;
    private final StringBuilder held = new StringBuilder();
    private boolean holding;

    public Notices(Console direct, boolean stock) {
        this.direct = direct;
        this.stock = stock;
        this.console = new Console(direct.out(), new PrintWriter(new Gate()));
    }

    /** The one to give notices to. */
    public Console console() {
        return console;
    }

    /** For words that are of no use later. */
    Console direct() {
        return direct;
    }

    void hold() {
        holding = true;
    }

    public void release(boolean failed) {
        if (failed || !stock) {
            direct.err().print(held);
            direct.err().flush();
        }
        held.setLength(0);
        holding = false;
    }

    private final class Gate extends Writer {
        @Override
        public void write(char[] text, int offset, int length) {
            if (!holding && !stock) {
                direct.err().write(text, offset, length);
            } else if (held.length() < MOST_HELD_CHARACTERS) {
                held.append(text, offset, length);
            }
        }

        @Override
        public void flush() {
            direct.err().flush();
        }

        @Override
        public void close() {
            flush();
        }
    }
}
