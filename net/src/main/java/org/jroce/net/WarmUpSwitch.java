package org.jroce.net;

import java.util.List;
import java.util.Map;
import org.agrona.CloseHelper;
import org.jroce.core.address.Gid;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.live.LiveSettings;
import org.jroce.fabric.live.LiveSwitch;
import org.jroce.linux.net.HostInterface;
import org.jroce.linux.net.PrivateHost;
import org.jroce.linux.sys.Resources;
import org.jroce.linux.sys.Threads;

/**
 * A switch for the warm-up's two hosts, so that the JIT compiles the switch's code too. No fault or counter sees it.
 */
public final class WarmUpSwitch {
    private static final double RATE_BPS = 1e10;
    private static final List<String> PORTS = List.of("port0", "port1");

    private WarmUpSwitch() {}

    public static AutoCloseable join(
            PrivateHost here, PrivateHost there, Gid hereAddress, Gid thereAddress, int mtuBytes) {
        Resources resources = new Resources();
        try {
            PrivateHost middle = resources.own(new PrivateHost());
            here.plugInto(middle, PORTS.get(0), NetHost.macOf(0), hereAddress, mtuBytes);
            there.plugInto(middle, PORTS.get(1), NetHost.macOf(1), thereAddress, mtuBytes);
            LiveSwitch live = resources.own(middle.call(() -> new LiveSwitch(
                    LiveSettings.of(
                            PORTS.stream().map(HostInterface::running).toList(),
                            RATE_BPS,
                            Entry.emptyMapping("", ""),
                            Map.of()),
                    List.of())));
            Thread forwarder = Threads.startDaemon("jroce-warm-up-switch", () -> forward(live));
            resources.own(() -> {
                forwarder.interrupt();
                live.execute(() -> {}); // This wakes it.
                Threads.join(forwarder);
            });
            here.awaitCarrier();
            there.awaitCarrier();
            return resources;
        } catch (RuntimeException e) {
            CloseHelper.quietClose(resources);
            throw e;
        }
    }

    private static void forward(LiveSwitch live) {
        try {
            live.runUntil(LiveSwitch.LONGEST_RUN.toNanos());
        } catch (InterruptedException e) {
            // The warm-up has ended.
        }
    }
}
