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

/**
 * {@code jroce stat}: shows the counters of each running device, once or repeatedly.
 *
 * @param device show only the devices on this interface; null for all
 * @param pid show only the devices of this process; null for all
 * @param interval the time between samples; null to take one sample
 * @param samples how many samples to take, if there is an interval
 * @param redraws whether each sample replaces the previous one on the screen
 */
public record Stat(
        Console console,
        @Nullable String device,
        @Nullable Long pid,
        boolean json,
        @Nullable Duration interval,
        long samples,
        boolean redraws) {
    private static final String CLEAR_SCREEN = "\033[H\033[2J";

    /** @throws RunFailure if a single sample finds no device */
    public void run() throws InterruptedException {
        SocketFolder folder = SocketFolder.ofUser();
        List<Snapshot> before = List.of();
        for (long sample = 0; sample < (interval == null ? 1 : samples); sample++) {
            if (interval != null && sample > 0) {
                TimeUnit.NANOSECONDS.sleep(interval.toNanos());
            }
            List<Snapshot> now = query(folder);
            if (now.isEmpty() && interval == null) {
                throw new RunFailure(noDeviceMessage(folder));
            }
            if (json) {
                console.out().println(StatView.asJson(now));
            } else {
                console.out().print(redraws ? CLEAR_SCREEN : sample > 0 ? "\n" : "");
                console.out().print(now.isEmpty() ? noDeviceMessage(folder) + "\n" : StatView.asText(now, before));
            }
            console.out().flush();
            before = now;
        }
    }

    private List<Snapshot> query(SocketFolder folder) {
        try {
            return StatServer.askAll(folder).stream()
                    .filter(snapshot -> device == null || snapshot.device().equals(device))
                    .filter(snapshot -> pid == null || snapshot.pid() == pid)
                    .toList();
        } catch (LinuxException e) {
            throw new RunFailure(String.valueOf(e.getMessage()), e);
        }
    }

    private String noDeviceMessage(SocketFolder folder) {
        return "no " + (device == null && pid == null ? "" : "such ") + "NIC answers in " + folder.path()
                + ". One that was started with sudo needs sudo here too, and a stopped process cannot answer";
    }
}
