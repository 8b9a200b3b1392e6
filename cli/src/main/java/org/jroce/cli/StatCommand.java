package org.jroce.cli;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.jroce.linux.sys.LibC;
import org.jroce.report.Console;
import org.jroce.stat.Stat;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code jroce stat}. */
@Command(name = "stat", sortOptions = false, description = "Show the counters and QPs of your running NICs.")
final class StatCommand implements Callable<Integer> {
    @Spec
    @Nullable
    CommandSpec spec;

    @Option(names = "-d", paramLabel = "IFACE", description = "Only those on this interface.")
    @Nullable
    String device;

    @Option(names = "--pid", paramLabel = "PID", description = "Only those of this process.")
    @Nullable
    Long pid;

    @Option(
            names = {"-w", "--watch"},
            arity = "0..1",
            fallbackValue = "1",
            paramLabel = "SECONDS",
            description = "Look again and again, with rates (default: each second).")
    @Nullable
    String interval;

    @Option(
            names = {"-n", "--count"},
            paramLabel = "N",
            description = "Look this many times.")
    @Nullable
    Long looks;

    @Option(names = "--json", description = "Print one line of JSON for each look.")
    boolean json;

    @Override
    public Integer call() throws InterruptedException {
        CommandLine command = requireNonNull(spec).commandLine();
        String seconds = interval == null && looks != null ? "1" : interval;
        Stat.Choice choice = new Stat.Choice(
                device,
                pid,
                json,
                seconds == null ? null : Flags.seconds("--watch", seconds, Duration.ofMillis(10), Duration.ofDays(1)),
                looks == null ? Long.MAX_VALUE : Flags.range("-n", looks, 1, Long.MAX_VALUE),
                seconds != null && LibC.get().isatty(1) == 1);
        new Stat(choice, new Console(command.getOut(), command.getErr())).run();
        return 0;
    }
}
