package org.jroce.cli;

import static java.util.Objects.requireNonNull;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jroce.core.units.Units;
import org.jroce.perf.DropReport;
import org.jroce.perf.TransportWarnings;
import org.jroce.report.Console;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that configure a NIC's engine, on an interface or in memory. */
final class EngineFlags {
    /** The warm-up shares the processor with the compiler, so it must not spin for long. */
    private static final Duration WARM_UP_BUSY_POLL = Duration.ofNanos(20_000);

    @Option(
            names = {"-e", "--events"},
            description = "Sleep as soon as there is nothing to do, instead of polling.")
    private boolean sleepOnEvents;

    @Mixin
    CongestionFlags congestion = new CongestionFlags();

    @Option(
            names = "--line-rate",
            paramLabel = "RATE",
            description =
                    "Send no faster than this, such as 2.5G or 800Mbps, and let congestion control recover to it.")
    private @Nullable String lineRate;

    @Option(
            names = "--pfc",
            paramLabel = "PRIORITY",
            split = ",",
            description = "Obey and send PFC pause frames for these priorities, such as 3 or 0,3.")
    private List<Integer> pfcPriorities = new ArrayList<>();

    @Mixin
    private DscpMapFlag dscpMap = new DscpMapFlag();

    @Option(
            names = "--weights",
            paramLabel = "PRIORITY=WEIGHT",
            split = ",",
            description = "Share the port among priorities by weight, such as 3=70,4=30,5=strict"
                    + " (default: the higher goes first).")
    private Map<Integer, String> weights = new TreeMap<>();

    @Option(names = "--offload", description = "Hand runs of packets to the kernel in one piece, for it to cut apart.")
    private boolean offload;

    @Option(names = "--xdp", description = "Send and receive through AF_XDP, past the kernel's network stack.")
    boolean xdp;

    @Option(
            names = "--fault",
            paramLabel = "RULE",
            description = "Harm chosen packets, as in drop,psn=5 or delay=2ms,in,p=1%%. May be repeated.")
    List<String> faults = new ArrayList<>();

    @Option(names = "--pcap", paramLabel = "FILE", description = "Capture every RoCE frame sent and received.")
    @Nullable
    Path pcap;

    @Option(names = "--trace", description = "Print every packet and decision to standard error.")
    boolean trace;

    Map<String, Object> describe() {
        Map<String, Object> settings = new LinkedHashMap<>();
        settings.put("events", sleepOnEvents);
        settings.put("offload", offload);
        settings.put("xdp", xdp);
        settings.put("pfc", pfcPriorities);
        settings.put("dscp_map", dscpMap.given());
        settings.put("weights", weights);
        settings.put("faults", faults);
        congestion.describeIn(settings);
        if (lineRate != null) {
            settings.put("line_rate_bps", Units.parseRateBps(lineRate));
        }
        return settings;
    }

    /** Whether a flag is about the whole port, so that two devices on it would each break the other's part. */
    boolean governsPort() {
        return xdp || lineRate != null || !pfcPriorities.isEmpty() || !weights.isEmpty() || pcap != null;
    }

    DeviceOptions.Builder warmUpOptions() {
        return pathOptions().busyPoll(WARM_UP_BUSY_POLL);
    }

    /** Only the options that change which code a packet runs through. */
    DeviceOptions.Builder pathOptions() {
        DeviceOptions.Builder options = DeviceOptions.builder();
        if (offload) {
            options.offload();
        }
        if (xdp) {
            options.xdp();
        }
        if (sleepOnEvents) {
            options.busyPoll(Duration.ZERO);
        }
        return congestion.applyAlgorithm(options);
    }

    /** The options of one engine, counted from 0, among several that share the interface and its line rate. */
    DeviceOptions.Builder options(PrintWriter err, int engine, int engines) {
        DeviceOptions.Builder options = pathOptions().publishStatistics();
        if (xdp && engines > 1) {
            options.xdp(engine);
        }
        if (lineRate != null) {
            String rate = lineRate;
            Flags.read("--line-rate", () -> options.lineRate(Units.parseRateBps(rate) / engines));
        }
        congestion.applyWindow(options);
        Flags.read(
                "--pfc",
                () -> options.pfc(
                        pfcPriorities.stream().mapToInt(Integer::intValue).toArray()));
        dscpMap.given().forEach(options::dscpPriority);
        Flags.apply("--weights", () -> weights.forEach((priority, weight) -> applyWeight(options, priority, weight)));
        faults.forEach(options::fault);
        if (pcap != null) {
            options.pcap(pcapOf(engine));
        }
        if (trace) {
            options.trace(err::println);
        }
        return options;
    }

    private static void applyWeight(DeviceOptions.Builder options, int priority, String weight) {
        if (weight.equalsIgnoreCase("strict")) {
            options.strictPriority(priority);
        } else {
            Flags.require(weight.matches("-?\\d{1,9}"), "a weight is a whole number or strict, not '" + weight + "'");
            options.priorityWeight(priority, Integer.parseInt(weight));
        }
    }

    /** The second engine's {@code run.pcap} is {@code run-2.pcap}. */
    Path pcapOf(int engine) {
        Path first = requireNonNull(pcap);
        String name = String.valueOf(first.getFileName());
        return engine == 0 ? first : first.resolveSibling(name.replaceFirst("(\\.[^.]*)?$", "-" + (engine + 1) + "$1"));
    }

    /** Prints what a user should know of a device that has just been opened. */
    void announce(Device device, Console console) {
        device.warnings().forEach(warning -> console.notice("warning: " + warning));
        if (xdp) {
            console.notice(device.name() + " runs through " + device.dataPath());
        }
    }

    /** Prints the final warnings and, if asked, the counters. */
    void report(Device device, boolean withCounters, Console console) {
        if (!faults.isEmpty()) {
            DropReport.unusedFaultsWarning(device.counters()).ifPresent(console::notice);
        }
        TransportWarnings.of(device.counters()).forEach(console::notice);
        if (withCounters) {
            device.counters().forEach((name, value) -> console.out().println(name + ": " + value));
        }
        console.out().flush();
    }
}
