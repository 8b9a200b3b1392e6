package org.jroce.perf.report;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.util.function.Consumer;
import org.jroce.perf.plan.Output;
import org.jroce.report.Console;
import org.jspecify.annotations.Nullable;

/**
 * The two streams of a server that has several clients at once. A client's table is printed in one piece when its test
 * ends, and each of its notices names it. An endless run is printed row by row, and its label and heading are repeated
 * whenever something else has come between.
 */
public final class SharedConsole {
    private static final String NOTICE_START = "jroce: ";

    private final Console direct;
    private final boolean labelsTables;
    private @Nullable ClientConsole lastToPrint;

    /** One client's side of it. Only that client's thread may use it. */
    public final class ClientConsole {
        private final String address;
        private final StringWriter table = new StringWriter();
        private final StringWriter notices = new StringWriter() {
            @Override
            public void flush() {
                printNotices();
            }
        };
        private @Nullable Results results;
        private boolean hasPrinted;

        private ClientConsole(InetAddress client) {
            this.address = client.getHostAddress();
        }

        public Console console() {
            return new Console(new PrintWriter(table), new PrintWriter(notices));
        }

        public void follow(Results ofTest) {
            results = ofTest;
            ofTest.afterEndlessRows(() -> print(hasPrinted ? ofTest.heading() + System.lineSeparator() : ""));
        }

        /** Prints what is left of the table. */
        public void finish() {
            print("");
        }

        private void print(String headingToRepeat) {
            String text = take(table);
            if (text.isEmpty()) {
                return;
            }
            synchronized (SharedConsole.this) {
                if (labelsTables && !equals(lastToPrint)) {
                    text = String.format("%n Client %s:%n%s%s", label(), headingToRepeat, text);
                }
                direct.out().print(text);
                direct.out().flush();
                lastToPrint = this;
            }
            hasPrinted = true;
        }

        private void printNotices() {
            for (String line : take(notices).lines().toList()) {
                if (line.startsWith(NOTICE_START)) {
                    line = line.substring(NOTICE_START.length());
                }
                notice("client " + label() + ": " + line);
            }
        }

        private String label() {
            return results == null || !results.hasStarted() ? address : results.testNumber() + " (" + address + ")";
        }
    }

    public SharedConsole(Console direct, Output output) {
        this.direct = direct;
        this.labelsTables = !output.isStock() && output.only() == null;
    }

    public ClientConsole forClient(InetAddress client) {
        return new ClientConsole(client);
    }

    public synchronized void notice(String text) {
        direct.notice(text);
    }

    /** Lets the server itself print, between two tables. */
    public synchronized void print(Consumer<Console> printer) {
        printer.accept(direct);
        lastToPrint = null;
    }

    private static String take(StringWriter writer) {
        String text = writer.toString();
        writer.getBuffer().setLength(0);
        return text;
    }
}
