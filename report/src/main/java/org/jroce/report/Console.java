package org.jroce.report;

import java.io.PrintWriter;
import java.io.Writer;

/**
 * The two output streams of a command.
 *
 * @param out for results
 * @param err for progress and diagnostics
 */
public record Console(PrintWriter out, PrintWriter err) {
    public static Console silent() {
        return new Console(new PrintWriter(Writer.nullWriter()), new PrintWriter(Writer.nullWriter()));
    }

    public void notice(String text) {
        err.println("jroce: " + text);
        err.flush();
    }
}
