package org.jroce.compatibility;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jroce.verbs.CompletionKind;
import org.jroce.verbs.ConnectOptions;
import org.jroce.verbs.Dcqcn;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.DevicePair;
import org.jroce.verbs.Endpoint;
import org.jroce.verbs.Limits;
import org.jroce.verbs.PathOptions;
import org.jroce.verbs.Threading;

/** What a device's options do, what a device says about itself, and the values that are refused. */
final class OptionCases {
    private static final int PCAP_HEADER_BYTES = 24;

    private OptionCases() {}

    static void deviceOptions(Threading threading) throws InterruptedException, IOException {
        Path pcap = Files.createTempFile("jroce", ".pcap");
        Queue<String> trace = new ConcurrentLinkedQueue<>();
        DeviceOptions lossy = DeviceOptions.builder()
                .threading(threading)
                .busyPoll(Duration.ZERO)
                .congestionControl(Dcqcn.preset("paper"))
                .lineRate(1e9)
                .sendWindow(16)
                .pathMtu(1024)
                .fault("drop,psn=5")
                .pcap(pcap)
                .trace(trace::add)
                .build();
        DeviceOptions other = DeviceOptions.builder()
                .threading(threading)
                .noCongestionControl()
                .pathMtu(1024)
                .pfc(3)
                .pauseStormTime(Duration.ofSeconds(1))
                .offload()
                .repliesBeforeAcks()
                .build();
        try {
            try (DevicePair pair = DevicePair.open(lossy, other)) {
                Expect.equalNumber(pair.first().pathMtu(), 1024);
                AppEndpoint client = new AppEndpoint(pair.first(), qp -> qp.firstPsn(0));
                AppEndpoint server = new AppEndpoint(pair.second());
                client.connect(server);
                client.region.buffer(5 * 1024, 4).put(AppEndpoint.ascii("lost"));
                client.qp.post(server.writeRequest().buffer(client.region).id(1));
                client.expectSuccess(1, CompletionKind.WRITE);
                server.expectText(5 * 1024, "lost");
                Expect.equalNumber(pair.first().counters().getOrDefault("fault_drops", 0L), 1);
            }
            Expect.contains(trace, "WRITE");
            Expect.that(Files.size(pcap) > PCAP_HEADER_BYTES + AppEndpoint.REGION_BYTES);
        } finally {
            Files.delete(pcap);
        }
    }

    static void callerRunsTheEngine() throws InterruptedException {
        DeviceOptions options =
                DeviceOptions.builder().threading(Threading.CALLER).build();
        try (DevicePair pair = DevicePair.open(options, options)) {
            AppEndpoint client = new AppEndpoint(pair.first());
            AppEndpoint server = new AppEndpoint(pair.second());
            client.connect(server);
            client.qp.post(server.writeRequest().inline(AppEndpoint.ascii("now")));
            server.expectText(0, "\0\0\0");
            Expect.that(pair.first().progress());
            Expect.that(pair.second().awaitActivity(Expect.TIMEOUT));
            client.expectSuccess(0, CompletionKind.WRITE);
            server.expectText(0, "now");
            Expect.that(!pair.first().takeLongestStall().isNegative());
        }
    }

    static void defaultsAndLimits() throws IOException {
        try (DevicePair pair = DevicePair.open()) {
            Device device = pair.first();
            Expect.equal(List.of(device.name(), pair.second().name()), List.of("memory0", "memory1"));
            Expect.equal(device.addresses(), List.of(InetAddress.getByAddress(new byte[] {(byte) 198, 18, 0, 1})));
            Expect.equalNumber(device.pathMtu(), 4096);
            Expect.equal(device.warnings(), List.of());

            // A later release may raise a limit, but must not lower one.
            Limits limits = device.limits();
            Expect.that(limits.queuePairs() >= 1 << 16);
            Expect.that(limits.queueDepth() >= 1 << 16);
            Expect.that(limits.completionQueueDepth() >= 1 << 22);
            Expect.that(limits.buffers() >= 16);
            Expect.that(limits.inlineBytes() >= 1024);
            Expect.that(limits.messageBytes() >= 1 << 30);
            Expect.that(limits.regionBytes() >= 1L << 40);
            Expect.that(limits.readsAndAtomics() >= 128);
            Expect.that(limits.backlog() >= 1024);
            Expect.that(limits.events() >= 4096);
        }
        Expect.equal(Dcqcn.defaults().parameters(), Dcqcn.preset("software").parameters());
        Expect.contains(Dcqcn.defaults().with("ai_rate", "43Mbps").parameters().getOrDefault("ai_rate", ""), "43");
    }

    static void badValues() throws InterruptedException {
        // No interface can have this name, because Linux allows only 15 characters.
        String name = "no-such-interface-anywhere";
        Expect.illegalArgument(() -> Device.open(name));
        Expect.illegalArgument(() ->
                Device.open(name, DeviceOptions.builder().publishStatistics().build()));
        Expect.illegalArgument(() -> DeviceOptions.builder().pathMtu(1000));
        Expect.illegalArgument(() -> DeviceOptions.builder().lineRate(0));
        Expect.illegalArgument(() -> DeviceOptions.builder().pfc(8));
        Expect.illegalArgument(() -> DeviceOptions.builder().fault("explode"));
        Expect.illegalArgument(() -> ConnectOptions.builder().retries(8));
        Expect.illegalArgument(() -> PathOptions.builder().vlan(4095, 0));
        Expect.illegalArgument(() -> Dcqcn.preset("unknown"));
        Expect.illegalArgument(() -> Dcqcn.defaults().with("unknown", "1"));
        try (DevicePair pair = DevicePair.open(DeviceOptions.defaults(), DeviceOptions.defaults())) {
            Device device = pair.first();
            Expect.illegalArgument(() -> device.createCompletionQueue(0));
            Expect.illegalArgument(() -> device.listen(0));
            Expect.illegalArgument(() -> new Endpoint(device.addresses().get(0), 1 << 24, 0));
        }
    }
}
