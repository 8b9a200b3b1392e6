package org.jroce.report;

import java.io.PrintWriter;
import java.io.Writer;

/**
 * Where a command's words go.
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
