package org.jroce.perf.report;

import java.io.PrintWriter;
import java.io.Writer;
import org.jroce.report.Console;

/**
 * Standard error of a test. Scripts often merge both streams, so notices are held back while the table is being
 * printed. Under stock output they are printed only if the test fails.
 */
public final class Notices {
    /** The bound is needed because a --stay_up server can report stray connections without end. */
    private static final int MOST_HELD_CHARACTERS = 1 << 16;

    private final Console direct;
    private final Console console;
    private final boolean stock;
    private final StringBuilder held = new StringBuilder();
    private boolean holding;

    public Notices(Console direct, boolean stock) {
        this.direct = direct;
        this.stock = stock;
        this.console = new Console(direct.out(), new PrintWriter(new HoldingWriter()));
    }

    /** The console whose notices may be held back. */
    public Console console() {
        return console;
    }

    /** The console that prints at once, for progress lines that would be useless later. */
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

    private final class HoldingWriter extends Writer {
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
