package org.jroce.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jroce.core.wire.PathMtu;
import org.jroce.fabric.live.LiveSwitch;
import org.jroce.fabric.switching.PortSettings;
import org.jroce.linux.process.StandardStreams;
import org.jroce.net.Net;
import org.jroce.net.NetFolder;
import org.jroce.net.NetSettings;
import org.jroce.net.WarmUpSwitch;
import org.jroce.report.Console;
import org.jroce.run.ServiceWarmUp;
import org.jroce.stat.metrics.Metrics;
import org.jroce.stat.metrics.SwitchMetrics;
import org.jroce.transport.schedule.Arbiter;
import org.jroce.verbs.DeviceOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code jroce net up}. This process is the network. The user's command returns when it tells {@link Supervisor}. */
@Command(name = "up", sortOptions = false, description = "Start a network, and return when it is ready.")
final class NetUpCommand extends Subcommand {
    /** That of a veth, and more than the switch can forward. */
    private static final String UNLIMITED_RATE = "10G";

    @Mixin
    private NetCommand.NameFlag network = new NetCommand.NameFlag();

    @Option(names = "--hosts", paramLabel = "N", description = "How many hosts; hN is 198.18.0.N+1 (default: 2).")
    private int hosts = 2;

    @Option(
            names = "--rate",
            paramLabel = "RATE",
            description = "What each NIC and each port of the switch sends at most, such as 200M (default: 10G).")
    private @Nullable String rate;

    @Option(
            names = {"-m", "--mtu"},
            paramLabel = "BYTES",
            description = "The largest path MTU, from 256 to 4096 (default: 4096).")
    private int pathMtuBytes = PathMtu.MAX_BYTES;

    @Mixin
    private SwitchFlags ofSwitch = new SwitchFlags();

    @Mixin
    private CongestionFlags congestion = new CongestionFlags();

    @Option(names = "--pcap", paramLabel = "FILE", description = "Capture every frame that the switch forwards.")
    private @Nullable Path pcap;

    @Mixin
    private MetricsFlag metricsFlag = new MetricsFlag();

    @Mixin
    private WarmUpFlag warmUp = new WarmUpFlag();

    @Override
    public Integer call() throws InterruptedException {
        Console console = console();
        NetSettings settings = settings();
        ServiceWarmUp jit = new ServiceWarmUp(pathOptions().build(), warmUp.limit());
        NetFolder folder = network.folder();
        Supervisor.requirePlain(folder.path());
        Supervisor supervisor = new Supervisor("net");
        folder.claim();
        supervisor.tell(folder.path().toString());
        try (Metrics metrics = metricsFlag.serve(console);
                Net net = new Net(folder, settings, console::notice)) {
            jit.runNow(WarmUpSwitch::join, console::notice);
            net.devices().forEach(metrics::publish);
            metrics.add(new SwitchMetrics(net.liveSwitch()));
            console.notice("the network '" + network.name() + "' is up, with "
                    + (hosts == 1 ? "h0" : "h0 to h" + (hosts - 1)) + " from 198.18.0.1 on");
            StandardStreams.redirectTo(folder.log());
            supervisor.reportReady("ready");
            net.runWhile(() -> !supervisor.hasEnded());
            if (supervisor.hasEnded()) {
                takeDownInPlaceOfSupervisor();
            }
        }
        return 0;
    }

    /** The supervisor was killed. Another copy of it ends the hosts' programs, and then this process. */
    private void takeDownInPlaceOfSupervisor() throws InterruptedException {
        try {
            new ProcessBuilder(System.getProperty("jroce.supervisor"), "down", "--name", network.name())
                    .start()
                    .waitFor();
        } catch (IOException e) {
            throw new UncheckedIOException("cannot clean up: " + e.getMessage(), e);
        }
    }

    private NetSettings settings() {
        Flags.range("--hosts", hosts, 1, LiveSwitch.MAX_PORTS);
        double rateBps = SwitchFlags.rateBps(rate == null ? UNLIMITED_RATE : rate);
        SwitchFlags.GivenSwitch given = ofSwitch.settings(rateBps);
        List<String> names = NetSettings.hostNames(hosts);
        List<DeviceOptions> nics = given.portsNamed(names).stream()
                .map(port -> nicOn(port, rateBps))
                .toList();
        return new NetSettings(hosts, pathMtuBytes, nics, given::on, ofSwitch.faults(names), pcap);
    }

    /** As in the simulator, a NIC takes its DSCP map and its weights from the port that it is plugged into. */
    private DeviceOptions nicOn(PortSettings port, double rateBps) {
        DeviceOptions.Builder nic = pathOptions().publishStatistics();
        port.dscpMap().exceptions().forEach(nic::dscpPriority);
        port.weightsForNic().forEach((priority, weight) -> {
            if (weight == Arbiter.STRICT) {
                nic.strictPriority(priority);
            } else {
                nic.priorityWeight(priority, weight);
            }
        });
        Flags.read("--mtu", () -> nic.pathMtu(pathMtuBytes));
        Flags.read(
                "--pfc",
                () -> nic.pfc(ofSwitch.pfcPriorities.stream()
                        .mapToInt(Integer::intValue)
                        .toArray()));
        congestion.applyWindow(nic);
        if (rate != null) {
            Flags.read("--rate", () -> nic.lineRate(rateBps));
        }
        return nic.build();
    }

    /** All the NICs and the programs share a few cores, so an idle NIC sleeps at once. */
    private DeviceOptions.Builder pathOptions() {
        return congestion.applyAlgorithm(
                DeviceOptions.builder().repliesBeforeAcks().busyPoll(Duration.ZERO));
    }
}
