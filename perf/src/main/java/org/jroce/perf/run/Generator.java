package org.jroce.perf.run;

import static java.util.Objects.requireNonNull;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.agrona.CloseHelper;
import org.jroce.perf.CounterSums;
import org.jroce.perf.DamagedPacketWarning;
import org.jroce.perf.DropReport;
import org.jroce.perf.control.CmChannel;
import org.jroce.perf.control.CmControlListener;
import org.jroce.perf.control.ControlChannel;
import org.jroce.perf.control.ControlListener;
import org.jroce.perf.control.TcpChannel;
import org.jroce.perf.control.TcpControlListener;
import org.jroce.perf.measure.Tally;
import org.jroce.perf.plan.Addresses;
import org.jroce.perf.plan.ControlSettings;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.plan.SetupMethod;
import org.jroce.perf.report.Notices;
import org.jroce.perf.report.Reporting;
import org.jroce.perf.report.ResultFile;
import org.jroce.perf.report.Results;
import org.jroce.perf.traffic.Layout;
import org.jroce.report.Console;
import org.jroce.report.RunFailure;
import org.jroce.verbs.ConnectionException;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceException;
import org.jspecify.annotations.Nullable;

/** Runs one of perftest's tests as client or server: opens the device, connects, and runs a {@link Session}. */
public final class Generator {
    private static final Duration ACCEPT_INTERVAL = Duration.ofMillis(10);
    private static final int LARGEST_PATH_MTU_BYTES = 4096;

    private final Plan plan;
    private final DeviceSource source;
    private final Console direct;
    private final Notices notices;
    private final Console console;
    private Map<String, Long> countedBefore = Map.of();
    private final Set<String> warned = new HashSet<>();
    private final Tally tally = new Tally();
    private @Nullable Reporting reporting;

    /** A server that takes its interface from its client has no device until the first client connects. */
    private @Nullable TestDevice testDevice;

    public Generator(Plan plan, DeviceSource source, Console console) {
        this.plan = plan;
        this.source = source;
        this.direct = console;
        this.notices = new Notices(console, plan.output().isStock());
        this.console = notices.console();
    }

    public Tally tally() {
        return tally;
    }

    /** @throws RunFailure if the run or its verification fails */
    public void run() throws InterruptedException {
        // Check the local settings first, so that the user does not wait for a peer only to get an error.
        Layout.of(plan.test(), plan.tuning(), plan.isRequester(), 0);
        ResultFile.requireWritable("--out_json_file", plan.output().json());
        ResultFile.requireWritable("--hlog", plan.output().hlog());
        try (Reporting opened = Reporting.open(plan.output(), source.settings(), tally)) {
            reporting = opened;
            if (!source.followsClient()) {
                open();
            }
            String server = plan.control().server();
            if (server == null) {
                runServer();
            } else {
                runClient(server);
            }
        } catch (RuntimeException e) {
            notices.release(true);
            throw e;
        } finally {
            CloseHelper.close(testDevice);
        }
    }

    private void open() {
        CloseHelper.close(testDevice);
        testDevice = null;
        countedBefore = Map.of();
        TestDevice opened = new TestDevice(source, plan);
        try {
            printNewWarnings(opened);
            new Gauges(plan.output(), opened::counters).take(); // Throws if -W names an unknown counter.
            plan.testAt(opened.pathMtuBytes());
            Addresses.requireUsable(opened.device(), plan.path());
        } catch (RuntimeException e) {
            opened.close();
            throw e;
        }
        testDevice = opened;
    }

    private void runClient(String host) throws InterruptedException {
        InetSocketAddress server =
                new InetSocketAddress(Addresses.resolve(host), plan.control().port());
        warmUp();
        Device device = requireNonNull(testDevice).device();
        try (ControlChannel channel = plan.test().setup() == SetupMethod.TCP
                ? TcpChannel.connect(server)
                : CmChannel.connect(
                        device, Addresses.toReach(server.getAddress(), device, plan.path()), server, plan.path())) {
            runTest(channel, null);
        }
    }

    private void runServer() throws InterruptedException {
        ControlSettings control = plan.control();
        CmControlListener cmListener = plan.test().setup() == SetupMethod.TCP
                ? null
                : new CmControlListener(requireNonNull(testDevice).device(), control.port(), plan.test());
        try (ControlListener listener =
                cmListener == null ? new TcpControlListener(control, console::notice) : cmListener) {
            String listening = "listening on " + listener.name() + " for a client, with RoCE on "
                    + (testDevice == null
                            ? "the interface that it comes in by"
                            : testDevice.device().name());
            announce(listening);
            warmUp(); // A client that connects meanwhile waits in the listener's backlog.
            while (true) {
                try (ControlChannel channel = awaitClient(listener)) {
                    follow(channel);
                    runTest(channel, cmListener);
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
        int chosenBytes = plan.path().pathMtuBytes();
        int withoutDeviceBytes = chosenBytes == 0 ? LARGEST_PATH_MTU_BYTES : chosenBytes;
        WarmUp.run(
                plan, source.forWarmUp(), testDevice == null ? withoutDeviceBytes : testDevice.pathMtuBytes(), console);
    }

    /** Keeps the NIC running while it waits, so that RDMA CM requests for other ports are rejected. */
    private ControlChannel awaitClient(ControlListener listener) throws InterruptedException {
        DamagedPacketWarning damageWarning =
                testDevice == null ? null : new DamagedPacketWarning(testDevice.device(), direct::notice);
        while (!Thread.interrupted()) {
            Optional<ControlChannel> client = listener.poll();
            if (client.isPresent()) {
                return client.get();
            }
            if (testDevice == null || damageWarning == null) {
                Thread.sleep(ACCEPT_INTERVAL.toMillis());
            } else {
                testDevice.device().awaitActivity(ACCEPT_INTERVAL);
                damageWarning.poll();
            }
        }
        throw new InterruptedException();
    }

    /** Opens the client's interface. If that is open already, the device and its capture file are kept. */
    private void follow(ControlChannel channel) {
        if (source.followsClient() && channel instanceof TcpChannel tcp) {
            String name = source.follow(tcp.localPort(), tcp.peerSocket());
            if (testDevice == null || !testDevice.device().name().equals(name)) {
                open();
            }
        }
    }

    private void runTest(ControlChannel channel, @Nullable CmControlListener listener) throws InterruptedException {
        TestDevice testDevice = requireNonNull(this.testDevice);
        Results results = new Results(
                plan,
                requireNonNull(reporting),
                () -> CounterSums.since(countedBefore, testDevice.counters()),
                notices);
        String error = "interrupted";
        try {
            new Session(plan, testDevice, channel, listener, results, console).run();
            error = null;
        } catch (RuntimeException e) {
            error = String.valueOf(e.getMessage());
            throw e;
        } finally {
            printNewWarnings(testDevice);
            tally.count(error == null ? Tally.Outcome.PASSED : Tally.Outcome.FAILED);
            if (source.injectsFaults() && results.hasStarted()) {
                DropReport.unusedFaultsWarning(CounterSums.since(countedBefore, testDevice.counters()))
                        .ifPresent(console::notice);
            }
            results.finish(error);
            countedBefore = testDevice.counters();
        }
    }

    private void printNewWarnings(TestDevice device) {
        device.all().stream()
                .flatMap(each -> each.warnings().stream())
                .filter(warned::add)
                .forEach(warning -> console.notice("warning: " + warning));
    }
}
