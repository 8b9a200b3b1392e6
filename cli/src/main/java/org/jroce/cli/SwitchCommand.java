package org.jroce.cli;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jroce.core.fault.Fault;
import org.jroce.core.units.Time;
import org.jroce.core.units.Units;
import org.jroce.core.wire.TrafficClass;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.Values;
import org.jroce.fabric.document.YamlReader;
import org.jroce.fabric.live.LiveSettings;
import org.jroce.fabric.live.LiveSwitch;
import org.jroce.fabric.live.StatusLine;
import org.jroce.fabric.report.Summary;
import org.jroce.linux.net.HostInterface;
import org.jroce.report.Console;
import org.jroce.report.Json;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code jroce switch}. */
@Command(name = "switch", sortOptions = false, description = "Be a switch with ECN and PFC between real interfaces.")
final class SwitchCommand extends Subcommand {
    /** Its clock counts picoseconds in a long. */
    private static final Duration LONGEST_RUN = Duration.ofDays(100);

    private static final int MAX_PORTS = 32;

    @Parameters(paramLabel = "IFACE", arity = "2..*", description = "Its ports. They need no address.")
    private List<String> names = new ArrayList<>();

    @Option(
            names = "--rate",
            paramLabel = "RATE",
            required = true,
            description = "What each port sends at most, such as 200M.")
    private String rate = "";

    @Option(
            names = "--pfc",
            paramLabel = "PRIORITY",
            split = ",",
            description = "Make these priorities lossless, such as 3 or 0,3.")
    private List<Integer> pfcPriorities = new ArrayList<>();

    @Option(names = "--config", paramLabel = "FILE", description = "Take the section 'switch' of this scenario.")
    private @Nullable Path config;

    @Option(
            names = "--set",
            paramLabel = "KEY=VALUE",
            description = "Change a key of that section, as in queues.all.ecn=80KB.")
    private List<String> settings = new ArrayList<>();

    @Option(
            names = {"-D", "--duration"},
            paramLabel = "SECONDS",
            description = "Stop after this long (default: at Ctrl-C).")
    private @Nullable String duration;

    @Option(
            names = "--fault",
            paramLabel = "RULE",
            description = "Harm chosen packets, as in drop,port=wire0,psn=5. May be repeated.")
    private List<String> rules = new ArrayList<>();

    @Option(names = "--json", description = "Print the totals as JSON.")
    private boolean json;

    @Override
    public Integer call() throws InterruptedException {
        Console console = console();
        long endNs = (duration == null ? LONGEST_RUN : Flags.seconds("-D", duration, Duration.ofMillis(1), LONGEST_RUN))
                .toNanos();
        LiveSettings chosen = settings();
        try (LiveSwitch live = new LiveSwitch(chosen, faults())) {
            console.notice(
                    "switching between " + String.join(", ", names) + " at " + Units.formatRate(chosen.rateBps()));
            StandardOutput.watchUntilFirstWrite(console.out());
            StatusLine ticker = new StatusLine(live);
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

    private List<Fault> faults() {
        List<Fault> faults = rules.stream().map(Fault::parse).toList();
        faults.forEach(fault -> Flags.require(
                fault.port().map(names::contains).orElse(true),
                "the fault '" + fault + "' names a port that the switch lacks"));
        return faults;
    }

    private LiveSettings settings() {
        double rateBps = Values.rateBps(new Entry("--rate", "the rate", rate, null, Map.of()));
        Flags.require(names.size() <= MAX_PORTS, "a switch may have at most " + MAX_PORTS + " ports");
        Flags.require(Set.copyOf(names).size() == names.size(), "an interface can be only one port");
        Map<String, Entry> changes = new LinkedHashMap<>();
        for (int priority : pfcPriorities) {
            changes.put(
                    "queues." + Flags.range("--pfc", priority, 0, TrafficClass.PRIORITIES - 1) + ".pfc",
                    YamlReader.readValue("--pfc", "true"));
        }
        changes.putAll(Flags.settings("--set", settings, UnaryOperator.identity()));
        Entry section = config == null
                ? Entry.emptyMapping("", "")
                : YamlReader.read(config).get("switch").without();
        List<HostInterface> interfaces =
                names.stream().map(HostInterface::running).toList();
        Flags.require(
                interfaces.stream().noneMatch(HostInterface::isLoopback),
                "a loopback would hand each frame back to the switch");
        return LiveSettings.of(interfaces, rateBps, section, changes);
    }
}
