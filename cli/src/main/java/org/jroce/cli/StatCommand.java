package org.jroce.cli;

import java.time.Duration;
import org.jroce.linux.sys.LibC;
import org.jroce.stat.Stat;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code jroce stat}. */
@Command(name = "stat", sortOptions = false, description = "Show the counters and QPs of your running NICs.")
final class StatCommand extends Subcommand {

    @Option(names = "-d", paramLabel = "IFACE", description = "Only those on this interface.")
    private @Nullable String device;

    @Option(names = "--pid", paramLabel = "PID", description = "Only those of this process.")
    private @Nullable Long pid;

    @Option(
            names = {"-w", "--watch"},
            arity = "0..1",
            fallbackValue = "1",
            paramLabel = "SECONDS",
            description = "Look again and again, with rates (default: each second).")
    private @Nullable String interval;

    @Option(
            names = {"-n", "--count"},
            paramLabel = "N",
            description = "Look this many times.")
    private @Nullable Long samples;

    @Option(names = "--json", description = "Print one line of JSON for each look.")
    private boolean json;

    @Override
    public Integer call() throws InterruptedException {
        String seconds = interval == null && samples != null ? "1" : interval;
        new Stat(
                        console(),
                        device,
                        pid,
                        json,
                        seconds == null
                                ? null
                                : Flags.seconds("--watch", seconds, Duration.ofMillis(10), Duration.ofDays(1)),
                        samples == null ? Long.MAX_VALUE : Flags.range("-n", samples, 1, Long.MAX_VALUE),
                        seconds != null && LibC.get().isatty(1) == 1)
                .run();
        return 0;
    }
}
