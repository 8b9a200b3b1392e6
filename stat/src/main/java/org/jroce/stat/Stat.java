package org.jroce.stat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jroce.linux.sys.LinuxException;
import org.jroce.linux.unix.SocketFolder;
import org.jroce.report.Console;
import org.jroce.report.RunFailure;
import org.jroce.verbs.internal.stat.Snapshot;
import org.jroce.verbs.internal.stat.StatServer;
import org.jspecify.annotations.Nullable;

/** {@code jroce stat}: looks at each running device once, or again and again. */
public final class Stat {
    private static final String CLEAR_SCREEN = "\033[H\033[2J";

    private final Choice choice;
    private final Console console;
    private final SocketFolder folder = SocketFolder.ofUser();

    /**
     * @param device only those on this interface; null for all
     * @param pid only those of this process; null for all
     * @param interval null to look once
     * @param looks how many times to look, if there is an interval
     * @param redraws whether each look replaces the one before on the screen
     */
    public record Choice(
            @Nullable String device,
            @Nullable Long pid,
            boolean json,
            @Nullable Duration interval,
            long looks,
            boolean redraws) {}

    public Stat(Choice choice, Console console) {
        this.choice = choice;
        this.console = console;
    }

    /** @throws RunFailure if a single look finds no device */
    public void run() throws InterruptedException {
        Duration interval = choice.interval;
        List<Snapshot> before = List.of();
        for (long look = 0; look < (interval == null ? 1 : choice.looks); look++) {
            if (interval != null && look > 0) {
                TimeUnit.NANOSECONDS.sleep(interval.toNanos());
            }
            List<Snapshot> now = look();
            if (now.isEmpty() && interval == null) {
                throw new RunFailure(nobodyThere());
            }
            if (choice.json) {
                console.out().println(StatView.asJson(now));
            } else {
                console.out().print(choice.redraws ? CLEAR_SCREEN : look > 0 ? "\n" : "");
                console.out().print(now.isEmpty() ? nobodyThere() + "\n" : StatView.asText(now, before));
            }
            console.out().flush();
            before = now;
        }
    }

    private List<Snapshot> look() {
        try {
            return StatServer.askAll(folder).stream()
                    .filter(snapshot ->
                            choice.device == null || snapshot.device().equals(choice.device))
                    .filter(snapshot -> choice.pid == null || snapshot.pid() == choice.pid)
                    .toList();
        } catch (LinuxException e) {
            throw new RunFailure(String.valueOf(e.getMessage()), e);
        }
    }

    private String nobodyThere() {
        return "no " + (choice.device == null && choice.pid == null ? "" : "such ") + "NIC answers in " + folder.path()
                + ". One that was started with sudo needs sudo here too, and a stopped process cannot answer";
    }
}
