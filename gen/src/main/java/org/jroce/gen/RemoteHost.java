package org.jroce.gen;

import java.util.concurrent.Executor;
import org.apache.commons.lang3.StringUtils;
import org.jroce.core.units.Units;
import org.jroce.gen.plan.PlanHost;
import org.jroce.report.Console;
import org.jspecify.annotations.Nullable;

/** One host of a lab, as seen through its shell. All but the shell's own callbacks run on the lab's thread. */
abstract sealed class RemoteHost permits AgentHost, PerftestHost {
    private static final int MAX_SHOWN_LINES = 50;
    private static final int MAX_LINE_CHARS = 400;

    final int number;
    final PlanHost plan;
    final HostShell shell;

    private final Console console;
    private volatile long heardNs = System.nanoTime();
    private String lastError = "";
    private int shownLines;
    private @Nullable String failure;
    private boolean isClosing;

    /** @param lab runs a task on the lab's thread */
    RemoteHost(int number, PlanHost plan, Executor lab, Console console) {
        this.number = number;
        this.plan = plan;
        this.console = console;
        this.shell = new HostShell(plan.shell(), new HostShell.ShellListener() {
            @Override
            public void onOutput(String line) {
                long nowNs = System.nanoTime();
                heardNs = nowNs;
                lab.execute(() -> take(line, nowNs));
            }

            @Override
            public void onError(String line) {
                lab.execute(() -> show(line));
            }

            @Override
            public void onEnd(int status) {
                lab.execute(() ->
                        fail("its shell ended with status " + status + (lastError.isEmpty() ? "" : ": " + lastError)));
            }
        });
    }

    /** A line of its standard output, and when that came. */
    abstract void take(String line, long arrivedNs);

    /** Shows the host that we are still here, and has it answer. */
    abstract void ping();

    /** Whether it has answered for the first time. */
    abstract boolean isUp();

    static String printable(String text) {
        return StringUtils.abbreviate(text.replaceAll("\\p{Cntrl}", " ").strip(), MAX_LINE_CHARS);
    }

    private void show(String line) {
        if (!line.isBlank() && !isClosing) {
            lastError = printable(line).replaceFirst("^jroce: ", "");
            if (isUp() && ++shownLines <= MAX_SHOWN_LINES) {
                console.notice(plan.name() + ": " + lastError);
            }
        }
    }

    final void failIfSilent(long timeoutNs) {
        if (System.nanoTime() - heardNs > timeoutNs) {
            fail("it has not answered for " + Units.formatTime(timeoutNs)
                    + (isUp() ? "" : ". Its shell must need no password, and must pass standard input on")
                    + (lastError.isEmpty() ? "" : ". It last said: " + lastError));
        }
    }

    final void fail(String reason) {
        if (failure == null && !isClosing) {
            failure = reason;
            console.notice(plan.name() + " failed: " + reason);
            hangUp();
        }
    }

    final @Nullable String failure() {
        return failure;
    }

    final boolean works() {
        return failure == null;
    }

    /** Stops its traffic and its programs. */
    void hangUp() {
        isClosing = true;
        shell.hangUp();
    }
}
