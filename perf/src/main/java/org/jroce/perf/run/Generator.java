package org.jroce.perf.run;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jroce.perf.RunFailure;
import org.jroce.perf.control.CmChannel;
import org.jroce.perf.control.CmDoor;
import org.jroce.perf.control.ControlChannel;
import org.jroce.perf.control.Door;
import org.jroce.perf.control.TcpChannel;
import org.jroce.perf.control.TcpDoor;
import org.jroce.perf.plan.Addresses;
import org.jroce.perf.plan.Meeting;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.plan.Setup;
import org.jroce.perf.report.Console;
import org.jroce.perf.report.ResultFile;
import org.jroce.perf.report.Results;
import org.jroce.perf.traffic.Layout;
import org.jroce.verbs.ConnectionException;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceException;
import org.jspecify.annotations.Nullable;

/** One of perftest's tests, as client or as server: it opens the device, meets the peer, and runs a {@link Session}. */
public final class Generator {
    private static final Duration DOOR_INTERVAL = Duration.ofMillis(10);

    private final Plan plan;
    private final DeviceSource source;
    private final Console console;
    private Map<String, Long> countedBefore = Map.of();
    private final Set<String> warned = new HashSet<>();
    private int testsStarted;

    public Generator(Plan plan, DeviceSource source, Console console) {
        this.plan = plan;
        this.source = source;
        this.console = console;
    }

    /** @throws RunFailure if the run or its verification fails */
    public void run() throws InterruptedException {
        // Whatever is wrong on this side is found before any wait for the other.
        Layout.of(plan.terms(), plan.tuning(), plan.meeting().isClient(), 0);
        ResultFile.requireWritable("--out_json_file", plan.output().json());
        ResultFile.requireWritable("--hlog", plan.output().hlog());
        try (Nic nic = new Nic(source, plan)) {
            printNewWarnings(nic.device());
            plan.termsAt(nic.pathMtuBytes());
            Addresses.requireUsable(nic.device(), plan.wire());
            String server = plan.meeting().server();
            if (server == null) {
                serve(nic);
            } else {
                visit(nic, server);
            }
        }
    }

    private void visit(Nic nic, String host) throws InterruptedException {
        InetSocketAddress server =
                new InetSocketAddress(Addresses.resolve(host), plan.meeting().port());
        WarmUp.run(plan, source.forWarmUp(), nic.pathMtuBytes(), console);
        Device device = nic.device();
        try (ControlChannel channel = plan.terms().setup() == Setup.TCP
                ? TcpChannel.connect(server)
                : CmChannel.connect(
                        device, Addresses.toReach(server.getAddress(), device, plan.wire()), server, plan.wire())) {
            test(nic, channel, null);
        }
    }

    private void serve(Nic nic) throws InterruptedException {
        Meeting meeting = plan.meeting();
        CmDoor cmDoor =
                plan.terms().setup() == Setup.TCP ? null : new CmDoor(nic.device(), meeting.port(), plan.terms());
        try (Door door = cmDoor == null ? new TcpDoor(meeting, console::notice) : cmDoor) {
            String listening = "listening on " + door.name() + " for a client, with RoCE on "
                    + nic.device().name();
            console.notice(listening);
            WarmUp.run(
                    plan,
                    source.forWarmUp(),
                    nic.pathMtuBytes(),
                    console); // A client that comes meanwhile waits at the door.
            while (true) {
                try (ControlChannel channel = awaitClient(nic.device(), door)) {
                    test(nic, channel, cmDoor);
                } catch (RunFailure | DeviceException | ConnectionException | IllegalArgumentException e) {
                    if (!meeting.stayUp()) {
                        throw e;
                    }
                    console.notice(String.valueOf(e.getMessage()));
                }
                if (!meeting.stayUp()) {
                    return;
                }
                console.notice(listening);
            }
        }
    }

    /** The NIC runs meanwhile, to turn away requests for other ports. */
    private static ControlChannel awaitClient(Device device, Door door) throws InterruptedException {
        while (!Thread.interrupted()) {
            Optional<ControlChannel> client = door.poll();
            if (client.isPresent()) {
                return client.get();
            }
            device.awaitActivity(DOOR_INTERVAL);
        }
        throw new InterruptedException();
    }

    private void test(Nic nic, ControlChannel channel, @Nullable CmDoor door) throws InterruptedException {
        Results results = new Results(plan, source.settings(), console);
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
                IdleFaults.warning(counters).ifPresent(console::notice);
            }
            results.finish(testsStarted, counters, error);
        }
    }

    private void printNewWarnings(Device device) {
        device.warnings().stream().filter(warned::add).forEach(warning -> console.notice("warning: " + warning));
    }

    private Map<String, Long> countersSinceLastTest(Device device) {
        Map<String, Long> now = device.counters();
        Map<String, Long> since = new LinkedHashMap<>(now);
        countedBefore.forEach((name, before) -> since.merge(name, -before, Long::sum));
        countedBefore = now;
        return since;
    }
}
