package org.jroce.cli;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jroce.core.units.Time;
import org.jroce.core.units.Units;
import org.jroce.fabric.live.LiveSettings;
import org.jroce.fabric.live.LiveSwitch;
import org.jroce.fabric.live.StatusLine;
import org.jroce.fabric.report.Summary;
import org.jroce.linux.net.HostInterface;
import org.jroce.report.Console;
import org.jroce.report.Json;
import org.jroce.report.TimelineFile;
import org.jroce.stat.metrics.Metrics;
import org.jroce.stat.metrics.SwitchMetrics;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code jroce switch}. */
@Command(name = "switch", sortOptions = false, description = "Be a switch with ECN and PFC between real interfaces.")
final class SwitchCommand extends Subcommand {
    @Parameters(paramLabel = "IFACE", arity = "2..*", description = "Its ports. They need no address.")
    private List<String> names = new ArrayList<>();

    @Option(
            names = "--rate",
            paramLabel = "RATE",
            required = true,
            description = "What each port sends at most, such as 200M.")
    private String rate = "";

    @Mixin
    private SwitchFlags flags = new SwitchFlags();

    @Option(
            names = {"-D", "--duration"},
            paramLabel = "SECONDS",
            description = "Stop after this long (default: at Ctrl-C).")
    private @Nullable String duration;

    @Option(names = "--json", description = "Print the totals as JSON.")
    private boolean json;

    @Mixin
    private MetricsFlag metricsFlag = new MetricsFlag();

    @Mixin
    private TimelineFlag timelineFlag = new TimelineFlag();

    @Override
    public Integer call() throws InterruptedException {
        Console console = console();
        long endNs = (duration == null
                        ? LiveSwitch.LONGEST_RUN
                        : Flags.seconds("-D", duration, Duration.ofMillis(1), LiveSwitch.LONGEST_RUN))
                .toNanos();
        LiveSettings chosen = settings();
        Path timelineFile = timelineFlag.file();
        try (Metrics metrics = metricsFlag.serve(console);
                LiveSwitch live = new LiveSwitch(chosen, flags.faults(names));
                TimelineFile timeline =
                        timelineFile == null ? null : new TimelineFile(timelineFile, StatusLine.TIMELINE_COLUMNS)) {
            metrics.add(new SwitchMetrics(live));
            console.notice(
                    "switching between " + String.join(", ", names) + " at " + Units.formatRate(chosen.rateBps()));
            StandardOutput.watchUntilFirstWrite(console.out());
            StatusLine ticker = new StatusLine(live, timeline);
            try {
                for (long untilNs = 0; untilNs < endNs; ) {
                    untilNs = Math.min(endNs, untilNs + Time.SECOND_NS);
                    live.runUntil(untilNs);
                    ticker.line().ifPresent(console.err()::println);
                }
            } finally {
                console.out().println(json ? Json.of(live.result()) : Summary.of(live.result()));
            }
        }
        return 0;
    }

    private LiveSettings settings() {
        double rateBps = SwitchFlags.rateBps(rate);
        Flags.require(
                names.size() <= LiveSwitch.MAX_PORTS, "a switch may have at most " + LiveSwitch.MAX_PORTS + " ports");
        Flags.require(Set.copyOf(names).size() == names.size(), "an interface can be only one port");
        Function<List<HostInterface>, LiveSettings> onPorts = flags.settings(rateBps)::on;
        List<HostInterface> interfaces =
                names.stream().map(HostInterface::running).toList();
        Flags.require(
                interfaces.stream().noneMatch(HostInterface::isLoopback),
                "a loopback would hand each frame back to the switch");
        return onPorts.apply(interfaces);
    }
}
