package org.jroce.perf.bandwidth;

import java.io.PrintWriter;
import java.util.OptionalInt;
import java.util.function.Consumer;
import org.jroce.perf.RunFailure;
import org.jroce.perf.control.ControlChannel;
import org.jroce.perf.control.Opening;
import org.jroce.perf.control.Plan;
import org.jroce.perf.traffic.Layout;
import org.jroce.verbs.Device;

/** {@code write_bw}, as client or as server: it opens the device, meets the peer, and agrees on the run. */
public final class WriteBandwidth {
    private final BandwidthSettings settings;
    private final DeviceOpener opener;
    private final Table table;
    private final Consumer<String> notices;

    /** Opens the device, with this path MTU or else the one that the user or the interface gives. */
    @FunctionalInterface
    public interface DeviceOpener {
        Device open(OptionalInt pathMtuBytes);
    }

    public WriteBandwidth(BandwidthSettings settings, DeviceOpener opener, PrintWriter out, Consumer<String> notices) {
        this.settings = settings;
        this.opener = opener;
        this.table = new Table(out, settings.reportGigabits());
        this.notices = notices;
    }

    /** @throws RunFailure if the run or its verification fails */
    public void run() throws InterruptedException {
        // Whatever is wrong on this side is found before any wait for the other.
        settings.layout(0);
        Device device = opener.open(OptionalInt.empty());
        device.warnings().forEach(warning -> notices.accept("warning: " + warning));
        try (ControlChannel channel = meetPeer(device)) {
            Opening opening = Opening.exchange(channel, device.pathMtu(), settings.peerTimeout());
            if (opening.pathMtuBytes() < device.pathMtu()) {
                // The receive ring is cut into slots of the path MTU, and would hold too few of these smaller packets.
                device.close();
                device = opener.open(OptionalInt.of(opening.pathMtuBytes()));
            }
            Layout layout = agreeOnLayout(channel, opening);
            table.printSetUp(device.name(), layout, opening, channel.isClient());
            try {
                new WriteRun(settings, device, channel, layout, table).run();
            } finally {
                if (settings.printCounters()) {
                    table.printCounters(device.counters());
                }
            }
        } finally {
            device.close();
        }
    }

    private ControlChannel meetPeer(Device device) throws InterruptedException {
        String server = settings.server();
        return server != null
                ? ControlChannel.connect(server, settings.port())
                : ControlChannel.accept(
                        settings.port(),
                        port -> notices.accept(
                                "listening on TCP port " + port + " for a client, with RoCE on " + device.name()));
    }

    private Layout agreeOnLayout(ControlChannel channel, Opening opening) throws InterruptedException {
        if (!opening.peerIsJroce()) {
            if (settings.verify()) {
                throw new RunFailure("--verify needs jroce at both ends, and " + channel.peer() + " is perftest "
                        + opening.peerVersion() + ", which neither sends known bytes nor checks any");
            }
            return settings.layout(opening.cycleBufferBytes());
        }
        Plan own = settings.plan();
        Plan theirs = own.exchange(channel, settings.peerTimeout());
        Plan client = channel.isClient() ? own : theirs;
        Plan server = channel.isClient() ? theirs : own;
        if (client.queuePairs() != server.queuePairs()) {
            throw new RunFailure("the client has " + client.queuePairs() + " QPs and the server " + server.queuePairs()
                    + ". Give both the same -q");
        }
        if (client.messageBytes() > Math.max(server.messageBytes(), opening.cycleBufferBytes())) {
            throw new RunFailure("the client writes " + client.messageBytes() + " bytes and the server has room for "
                    + server.messageBytes() + ". Give both the same -s");
        }
        return client.verify() || server.verify()
                ? Layout.verified(client.queuePairs(), client.messageBytes(), client.depth())
                : settings.layout(opening.cycleBufferBytes());
    }
}
