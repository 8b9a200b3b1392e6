package org.jroce.demo;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import org.jroce.core.fault.FaultyLinks;
import org.jroce.core.link.CaptureLink;
import org.jroce.perf.control.KeyRecord;
import org.jroce.perf.hostpair.HostPair;
import org.jroce.perf.measure.MessageObserver;
import org.jroce.perf.measure.TestTotals;
import org.jroce.perf.plan.DataCheck;
import org.jroce.perf.plan.Metric;
import org.jroce.perf.plan.RunLength;
import org.jroce.perf.plan.SetupMethod;
import org.jroce.perf.plan.TestDirection;
import org.jroce.perf.plan.TestOperation;
import org.jroce.perf.plan.TestParameters;
import org.jroce.perf.plan.Tuning;
import org.jroce.perf.traffic.Layout;
import org.jroce.perf.traffic.TestQp;
import org.jroce.perf.traffic.TestQps;
import org.jroce.perf.traffic.Traffic;
import org.jroce.perf.traffic.Verifier;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.Threading;
import org.jroce.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** Two NICs exchange verified WRITEs: on a clean link, then with loss, then with congestion marks. */
public final class Demo {
    static final int MESSAGE_BYTES = 65_536;

    private static final int SENDER = 0;
    private static final int RECEIVER = 1;
    private static final TestParameters TEST = new TestParameters(
            TestOperation.WRITE_IMMEDIATE,
            Metric.BANDWIDTH,
            Transport.RC,
            MESSAGE_BYTES,
            false,
            RunLength.counted(RunLength.MAX_ITERATIONS),
            1,
            TestDirection.FORWARD,
            SetupMethod.TCP,
            DataCheck.VERIFY);

    private final FaultyLinks senderFaults = new FaultyLinks(List.of(), System::nanoTime);
    private final FaultyLinks receiverFaults = new FaultyLinks(List.of(), System::nanoTime);
    private final HostPair hosts;
    private final @Nullable Path pcap;
    private final PrintWriter out;

    public Demo(HostPair hosts, @Nullable Path pcap, PrintWriter out) {
        this.hosts = hosts;
        this.pcap = pcap;
        this.out = out;
    }

    /**
     * @param onOpen is given each device, with a name for it
     * @throws RunFailure if a byte arrives wrong or a QP fails
     */
    public void run(BiConsumer<String, Device> onOpen) throws InterruptedException {
        DeviceOptions options =
                DeviceOptions.builder().threading(Threading.CALLER).build();
        try (CaptureSampler sampler = pcap == null ? null : new CaptureSampler(pcap);
                Device sender = hosts.open(SENDER, options, senderFaults::sending);
                Device receiver = hosts.open(
                        RECEIVER,
                        options,
                        link -> receiverFaults.sending(sampler == null ? link : new CaptureLink(link, sampler)))) {
            onOpen.accept("sender", sender);
            onOpen.accept("receiver", receiver);
            Traffic sending = trafficOn(sender, true);
            Traffic receiving = trafficOn(receiver, false);
            connect(SENDER, sending, receiving);
            connect(RECEIVER, receiving, sending);
            out.println("Two RoCEv2 NICs over " + hosts.description() + ".");
            out.printf(
                    "%s writes 64 KiB messages to %s at path MTU %d, and every byte is checked.%n",
                    sender.addresses().get(0).getHostAddress(),
                    receiver.addresses().get(0).getHostAddress(),
                    sender.pathMtu());

            whileServing(receiving, new Phases(sending, List.of(senderFaults, receiverFaults), sampler, out));

            Verifier verifier = receiving.verifier().orElseThrow();
            TestTotals.Checked checked = verifier.checked();
            if (checked.wrong() > 0 || checked.messages() != sending.sender().completed()) {
                throw new RunFailure(
                        "verification failed: " + verifier.firstFault().orElse("messages are missing"));
            }
            out.printf(
                    Locale.ROOT,
                    "%nVerified %d messages, %.2f GB: all intact.%n",
                    checked.messages(),
                    checked.bytes() / 1e9);
        }
        if (pcap != null) {
            out.println("A sample of each phase, as the receiver saw it, is in " + pcap);
        }
        out.flush();
    }

    private static Traffic trafficOn(Device device, boolean sends) {
        Layout layout = Layout.of(TEST, Tuning.DEFAULT, sends, 0);
        return new Traffic(device, new TestQps(device, device.addresses().get(0), layout));
    }

    private void connect(int side, Traffic own, Traffic peer) {
        TestQp testQp = own.qps().all().get(0);
        KeyRecord keys = peer.qps().keys().get(0);
        testQp.setPeer(keys);
        hosts.on(side, () -> {
            testQp.qp().connect(keys.endpoint());
            return testQp;
        });
    }

    /** The receiver gets a thread, and the sender keeps this one. */
    private static void whileServing(Traffic receiving, Phases phases) throws InterruptedException {
        receiving.receiver().begin(MESSAGE_BYTES, MessageObserver.NONE);
        AtomicBoolean serving = new AtomicBoolean(true);
        CompletableFuture<Void> server = CompletableFuture.runAsync(
                () -> {
                    try {
                        while (serving.get()) {
                            receiving.poll(Traffic.TICK_NS);
                        }
                        receiving.catchUp();
                    } catch (InterruptedException e) {
                        Thread.currentThread().interrupt();
                    }
                },
                task -> new Thread(task, "demo-receiver").start());
        try {
            phases.run();
        } finally {
            serving.set(false);
            awaitEnd(server);
        }
    }

    private static void awaitEnd(CompletableFuture<Void> server) {
        try {
            server.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }
}
