package org.jroce.perf.run;

import static java.util.Objects.requireNonNull;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.agrona.CloseHelper;
import org.jroce.perf.BadRequests;
import org.jroce.perf.CounterSums;
import org.jroce.perf.DropReport;
import org.jroce.perf.control.CmChannel;
import org.jroce.perf.control.CmControlListener;
import org.jroce.perf.control.ControlChannel;
import org.jroce.perf.control.ControlListener;
import org.jroce.perf.control.TcpChannel;
import org.jroce.perf.control.TcpControlListener;
import org.jroce.perf.plan.Addresses;
import org.jroce.perf.plan.ControlSettings;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.plan.Setup;
import org.jroce.perf.report.Notices;
import org.jroce.perf.report.ResultFile;
import org.jroce.perf.report.Results;
import org.jroce.perf.traffic.Layout;
import org.jroce.report.Console;
import org.jroce.report.RunFailure;
import org.jroce.verbs.ConnectionException;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceException;
import org.jspecify.annotations.Nullable;

/** One of perftest's tests, as client or as server: it opens the device, meets the peer, and runs a {@link Session}. */
public final class Generator {
    private static final Duration DOOR_INTERVAL = Duration.ofMillis(10);
    private static final int LARGEST_PATH_MTU_BYTES = 4096;

    private final Plan plan;
    private final DeviceSource source;
    private final Console direct;
    private final Notices notices;
    private final Console console;
    private Map<String, Long> countedBefore = Map.of();
    private final Set<String> warned = new HashSet<>();
    private int testsStarted;

    /** Null until a server that follows its client has had one. */
    private @Nullable TestDevice nic;

    public Generator(Plan plan, DeviceSource source, Console console) {
        this.plan = plan;
        this.source = source;
        this.direct = console;
        this.notices = new Notices(console, plan.output().isStock());
        this.console = notices.console();
    }

    /** @throws RunFailure if the run or its verification fails */
    public void run() throws InterruptedException {
        // Whatever is wrong on this side is found before any wait for the other.
        Layout.of(plan.terms(), plan.tuning(), plan.isRequester(), 0);
        ResultFile.requireWritable("--out_json_file", plan.output().json());
        ResultFile.requireWritable("--hlog", plan.output().hlog());
        try {
            if (!source.followsClient()) {
                open();
            }
            String server = plan.control().server();
            if (server == null) {
                serve();
            } else {
                visit(server);
            }
        } catch (RuntimeException e) {
            notices.release(true);
            throw e;
        } finally {
            CloseHelper.close(nic);
        }
    }

    private void open() {
        CloseHelper.close(nic);
        nic = null;
        countedBefore = Map.of();
        TestDevice opened = new TestDevice(source, plan);
        try {
            printNewWarnings(opened.device());
            new Gauges(plan.output(), opened.device()).start();
            plan.termsAt(opened.pathMtuBytes());
            Addresses.requireUsable(opened.device(), plan.wire());
        } catch (RuntimeException e) {
            opened.close();
            throw e;
        }
        nic = opened;
    }

    private void visit(String host) throws InterruptedException {
        InetSocketAddress server =
                new InetSocketAddress(Addresses.resolve(host), plan.control().port());
        warmUp();
        Device device = requireNonNull(nic).device();
        try (ControlChannel channel = plan.terms().setup() == Setup.TCP
                ? TcpChannel.connect(server)
                : CmChannel.connect(
                        device, Addresses.toReach(server.getAddress(), device, plan.wire()), server, plan.wire())) {
            test(channel, null);
        }
    }

    private void serve() throws InterruptedException {
        ControlSettings control = plan.control();
        CmControlListener cmDoor = plan.terms().setup() == Setup.TCP
                ? null
                : new CmControlListener(requireNonNull(nic).device(), control.port(), plan.terms());
        try (ControlListener door = cmDoor == null ? new TcpControlListener(control, console::notice) : cmDoor) {
            String listening = "listening on " + door.name() + " for a client, with RoCE on "
                    + (nic == null
                            ? "the interface that it comes in by"
                            : nic.device().name());
            announce(listening);
            warmUp(); // A client that comes meanwhile waits at the door.
            while (true) {
                try (ControlChannel channel = awaitClient(door)) {
                    follow(channel);
                    test(channel, cmDoor);
                } catch (RunFailure | DeviceException | ConnectionException | IllegalArgumentException e) {
                    if (!control.stayUp()) {
                        throw e;
                    }
                    notices.release(true);
                    direct.notice(String.valueOf(e.getMessage()));
                }
                if (!control.stayUp()) {
                    return;
                }
                announce(listening);
            }
        }
    }

    private void announce(String listening) {
        Results.onListening(plan.output(), direct);
        if (!plan.output().isStock()) {
            direct.notice(listening);
        }
    }

    private void warmUp() throws InterruptedException {
        int chosenBytes = plan.wire().pathMtuBytes();
        int withoutNicBytes = chosenBytes == 0 ? LARGEST_PATH_MTU_BYTES : chosenBytes;
        WarmUp.run(plan, source.forWarmUp(), nic == null ? withoutNicBytes : nic.pathMtuBytes(), console);
    }

    /** The NIC runs meanwhile, to turn away requests for other ports. */
    private ControlChannel awaitClient(ControlListener door) throws InterruptedException {
        BadRequests badRequests = nic == null ? null : new BadRequests(nic.device(), direct::notice);
        while (!Thread.interrupted()) {
            Optional<ControlChannel> client = door.poll();
            if (client.isPresent()) {
                return client.get();
            }
            if (nic == null || badRequests == null) {
                Thread.sleep(DOOR_INTERVAL.toMillis());
            } else {
                nic.device().awaitActivity(DOOR_INTERVAL);
                badRequests.look();
            }
        }
        throw new InterruptedException();
    }

    /** The device stays open for the next client that comes the same way, and with it the capture. */
    private void follow(ControlChannel channel) {
        if (source.followsClient() && channel instanceof TcpChannel tcp) {
            String name = source.follow(tcp.localPort(), tcp.peerSocket());
            if (nic == null || !nic.device().name().equals(name)) {
                open();
            }
        }
    }

    private void test(ControlChannel channel, @Nullable CmControlListener door) throws InterruptedException {
        TestDevice nic = requireNonNull(this.nic);
        Results results = new Results(plan, source.settings(), notices);
        String error = "interrupted";
        try {
            new Session(plan, nic, channel, door, results, console).run();
            error = null;
        } catch (RuntimeException e) {
            error = String.valueOf(e.getMessage());
            throw e;
        } finally {
            printNewWarnings(nic.device());
            testsStarted += results.hasStarted() ? 1 : 0;
            Map<String, Long> counters = countersSinceLastTest(nic.device());
            if (source.plantsFaults() && results.hasStarted()) {
                DropReport.unusedFaultsWarning(counters).ifPresent(console::notice);
            }
            results.finish(testsStarted, counters, error);
        }
    }

    private void printNewWarnings(Device device) {
        device.warnings().stream().filter(warned::add).forEach(warning -> console.notice("warning: " + warning));
    }

    private Map<String, Long> countersSinceLastTest(Device device) {
        Map<String, Long> now = device.counters();
        Map<String, Long> since = CounterSums.since(countedBefore, now);
        countedBefore = now;
        return since;
    }
}
