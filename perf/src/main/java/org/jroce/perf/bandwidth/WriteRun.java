package org.jroce.perf.bandwidth;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import org.jroce.perf.RunFailure;
import org.jroce.perf.control.ControlChannel;
import org.jroce.perf.control.KeyExchange;
import org.jroce.perf.control.KeyRecord;
import org.jroce.perf.control.Report;
import org.jroce.perf.traffic.Lanes;
import org.jroce.perf.traffic.Layout;
import org.jroce.perf.traffic.WriteStream;
import org.jroce.perf.traffic.WriteTarget;
import org.jroce.verbs.ConnectOptions;
import org.jroce.verbs.Device;
import org.jroce.verbs.PathOptions;

/** The steps of {@code write_bw} once both ends agree: keys, data, barrier, results, barrier. */
final class WriteRun {
    private static final Duration TICK = Duration.ofMillis(10);

    /** A stock client works out its peak in quadratic time before it reports. */
    private static final int PATIENCE_FOR_RESULTS = 6;

    private final BandwidthSettings settings;
    private final Device device;
    private final ControlChannel channel;
    private final Layout layout;
    private final Table table;
    private final Lanes lanes;
    private final KeyExchange keys;

    WriteRun(BandwidthSettings settings, Device device, ControlChannel channel, Layout layout, Table table) {
        this.settings = settings;
        this.device = device;
        this.channel = channel;
        this.layout = layout;
        this.table = table;
        // Of several addresses, the one that the peer has already reached is the best bet.
        InetAddress address = device.addresses().contains(channel.localAddress())
                ? channel.localAddress()
                : device.addresses().get(0);
        this.lanes = new Lanes(device, address, layout, channel.isClient() ? Lanes.Role.WRITER : Lanes.Role.TARGET);
        this.keys = new KeyExchange(channel, lanes.keys(), settings.peerTimeout());
    }

    void run() throws InterruptedException {
        try {
            if (channel.isClient()) {
                runClient();
            } else {
                runServer();
            }
        } catch (RunFailure e) {
            lanes.requireHealthy(); // A failed QP is the cause, and the peer's leaving only the effect.
            throw e;
        }
    }

    private void runClient() throws InterruptedException {
        List<KeyRecord> targets = connect();
        Duration duration = settings.duration();
        Meter meter = duration == null
                ? new CountedMeter(settings.iterations(), layout.queuePairs(), System::nanoTime)
                : new TimedMeter(duration, System::nanoTime);
        WriteStream stream = new WriteStream(lanes, targets, meter);
        Watchdog watchdog = new Watchdog(device, lanes, channel, settings.longestSilence());
        watchdog.run();

        stream.start(duration == null ? settings.iterations() : Long.MAX_VALUE);
        while (!stream.isFinished()) {
            stream.advance(TICK);
            long nowNs = System.nanoTime();
            watchdog.check(nowNs);
            if (meter.isOver(nowNs)) {
                stream.stop();
            }
        }
        Report report = meter.report(layout.messageBytes());
        table.printResult(report);

        keys.barrier("the end-of-data signal");
        report.exchange(channel, table.unitBytes(), settings.peerTimeout());
        keys.barrier("the closing signal");
        if (layout.verify()) {
            long[] server = exchangeTally(stream.completed(), 0);
            judge(stream.completed(), server[0], server[1], "the server's message says where");
        }
    }

    private void runServer() throws InterruptedException {
        WriteTarget target = new WriteTarget(lanes);
        channel.pauseWith(target::serve);
        connect();
        keys.barrier("the end-of-data signal", new Watchdog(device, lanes, channel, settings.longestSilence()));
        target.finish();
        lanes.requireHealthy();
        table.printResult(
                Report.NONE.exchange(channel, 1, settings.peerTimeout().multipliedBy(PATIENCE_FOR_RESULTS)));
        keys.barrier("the closing signal");
        if (layout.verify()) {
            long[] client = exchangeTally(target.arrived(), target.wrong());
            judge(
                    client[0],
                    target.arrived(),
                    target.wrong(),
                    "first, " + target.firstFault().orElse(""));
        }
    }

    private List<KeyRecord> connect() throws InterruptedException {
        List<KeyRecord> own = lanes.keys();
        table.printAddresses("local", own);
        List<KeyRecord> theirs = keys.learnPeer();
        table.printAddresses("remote", theirs);
        InetAddress ownGid = own.get(0).endpoint().address();
        for (KeyRecord record : theirs) {
            InetAddress gid = record.endpoint().address();
            if (gid.getAddress().length != ownGid.getAddress().length || gid.isAnyLocalAddress()) {
                throw new RunFailure(channel.peer() + " announced the GID " + gid.getHostAddress() + ", which ours, "
                        + ownGid.getHostAddress() + ", cannot reach. Give it the index of its RoCEv2 GID of the same"
                        + " family with -x; ibv_devinfo -v lists them");
            }
        }
        lanes.connect(
                theirs,
                ConnectOptions.builder()
                        .ackTimeout(settings.ackTimeoutCode())
                        .path(PathOptions.builder()
                                .trafficClass(settings.trafficClass())
                                .build())
                        .build());
        keys.confirm();
        table.printHeading();
        return theirs;
    }

    /** The last record of a verified run: the messages sent or checked, and how many of those were wrong. */
    private long[] exchangeTally(long messages, long wrong) throws InterruptedException {
        byte[] own = ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(messages)
                .putLong(wrong)
                .array();
        ByteBuffer theirs = ByteBuffer.wrap(channel.exchange("the verdict", own, settings.peerTimeout()));
        return new long[] {theirs.getLong(), theirs.getLong()};
    }

    private void judge(long sent, long checked, long wrong, String detail) {
        if (wrong > 0) {
            throw new RunFailure("verification failed for " + wrong + " of " + checked + " messages; " + detail);
        }
        if (checked != sent) {
            throw new RunFailure("verification failed: " + sent + " messages completed, but " + checked + " arrived");
        }
        table.printVerified(checked, layout.messageBytes());
    }
}
