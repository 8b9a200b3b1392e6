package org.jroce.perf.run;

import java.net.InetSocketAddress;
import org.jroce.perf.control.CmChannel;
import org.jroce.perf.control.ControlChannel;
import org.jroce.perf.control.TcpChannel;
import org.jroce.perf.measure.Tally;
import org.jroce.perf.plan.Addresses;
import org.jroce.perf.plan.Metric;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.plan.ServerLimits;
import org.jroce.perf.plan.SetupMethod;
import org.jroce.perf.report.Notices;
import org.jroce.perf.report.Reporting;
import org.jroce.perf.report.ResultFile;
import org.jroce.perf.traffic.Layout;
import org.jroce.report.Console;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Device;

/** Runs one of perftest's tests as client or server: opens the device, connects, and runs a {@link Session}. */
public final class Generator {
    private final Plan plan;
    private final ServerLimits limits;
    private final DeviceSource source;
    private final Console direct;
    private final Notices notices;
    private final Tally tally = new Tally();

    public Generator(Plan plan, DeviceSource source, Console console) {
        this(plan, ServerLimits.DEFAULT, source, console);
    }

    public Generator(Plan plan, ServerLimits limits, DeviceSource source, Console console) {
        this.plan = plan;
        this.limits = limits;
        this.source = source;
        this.direct = console;
        this.notices = new Notices(console, plan.output().isStock());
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
        String server = plan.control().server();
        int places = places();
        DeviceUse use = places > 1 && needsOneDevice() ? DeviceUse.SHARED : DeviceUse.ALONE;
        MemoryBudget memory = server == null ? MemoryBudget.ofServer(plan, limits) : MemoryBudget.unlimited();
        try (TestDevices devices = new TestDevices(plan, source, use, notices.console());
                Reporting reporting = Reporting.open(plan.output(), source.settings(), tally)) {
            TestRunner runner = new TestRunner(plan, devices, reporting, memory, source.injectsFaults());
            if (server == null) {
                new TestServer(runner, notices, direct).run(places);
            } else {
                runClient(server, runner);
            }
        } catch (RuntimeException e) {
            notices.release(true);
            throw e;
        }
    }

    /** An RDMA CM port belongs to one device, and so does every QP that is connected through it. */
    private boolean needsOneDevice() {
        return plan.test().setup() != SetupMethod.TCP || source.governsPort();
    }

    /** How many clients a server serves at once. */
    private int places() {
        if (!plan.control().stayUp()) {
            return 1;
        }
        // A shared engine's thread would add to each latency, and the threads of --threads run engines themselves.
        if (limits.clients() > 1
                && needsOneDevice()
                && (plan.test().metric() == Metric.LATENCY || source.engines() > 1)) {
            notices.console()
                    .notice("with -R, -z, --xdp, --line-rate, --pfc or --pcap, the clients of "
                            + (source.engines() > 1 ? "--threads" : "a latency test") + " are served one at a time");
            return 1;
        }
        return limits.clients();
    }

    private void runClient(String host, TestRunner runner) throws InterruptedException {
        InetSocketAddress server =
                new InetSocketAddress(Addresses.resolve(host), plan.control().port());
        runner.devices().warmUp();
        TestDevice testDevice = runner.devices().main().orElseThrow();
        Device device = testDevice.device();
        try (ControlChannel channel = plan.test().setup() == SetupMethod.TCP
                ? TcpChannel.connect(server)
                : CmChannel.connect(
                        device, Addresses.toReach(server.getAddress(), device, plan.path()), server, plan.path())) {
            runner.run(testDevice, channel, null, notices, results -> {});
        }
    }
}
