package org.jroce.net;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.agrona.CloseHelper;
import org.jroce.core.units.Time;
import org.jroce.fabric.live.LiveSettings;
import org.jroce.fabric.live.LiveSwitch;
import org.jroce.fabric.result.SwitchResult;
import org.jroce.linux.net.HostInterface;
import org.jroce.linux.net.PrivateHost;
import org.jroce.linux.sys.Resources;
import org.jroce.linux.sys.Sysctl;
import org.jroce.linux.unix.SocketFolder;
import org.jroce.report.Json;
import org.jroce.verbs.Device;

/**
 * A running network. One JVM holds all of it, so that the JIT compiles the packet path once.
 *
 * <pre>
 * program - service - wire0 | h0 - switch - h1 | wire0 - service - program
 * </pre>
 */
public final class Net implements AutoCloseable {
    private final NetFolder folder;
    private final Resources resources = new Resources();
    private final List<NetHost> hosts = new ArrayList<>();
    private final LiveSwitch live;
    private final double rateBps;

    /**
     * @param folder already claimed
     * @param log is told what goes wrong
     */
    public Net(NetFolder folder, NetSettings settings, Consumer<String> log) {
        this.folder = folder;
        try {
            SocketFolder sockets = folder.sockets();
            PrivateHost ofSwitch = resources.own(new PrivateHost());
            ofSwitch.run(() -> Sysctl.trySet("net/ipv6/conf/default/disable_ipv6", 1));
            for (int number = 0; number < settings.hosts(); number++) {
                hosts.add(resources.own(new NetHost(number, settings, ofSwitch, sockets, log)));
            }
            hosts.stream().flatMap(host -> host.warnings.stream()).distinct().forEach(log);
            LiveSettings ports = ofSwitch.call(() -> settings.ofSwitch()
                    .apply(hosts.stream()
                            .map(host -> HostInterface.running(host.name))
                            .toList()));
            rateBps = ports.rateBps();
            live = resources.own(ofSwitch.call(() -> new LiveSwitch(ports, settings.faults())));
            Captures captures = resources.own(new Captures(log));
            if (settings.pcap() != null) {
                captures.add(settings.pcap());
            }
            live.captureTo(captures);
            resources.own(sockets.serveAt(NetFolder.CAPTURE, reader -> live.execute(() -> captures.add(reader))));
            resources.own(sockets.answerAt(NetFolder.STATUS, () -> status().asText()));
            resources.own(sockets.answerAt(NetFolder.JSON_STATUS, () -> Json.of(status())));
            hosts.forEach(NetHost::awaitCarrier);
        } catch (RuntimeException e) {
            CloseHelper.quietClose(resources);
            throw e;
        }
    }

    /** Forwards frames on this thread, and asks once a second whether to go on. Throws if a NIC has failed. */
    public void runWhile(BooleanSupplier isWanted) throws InterruptedException {
        long endNs = LiveSwitch.LONGEST_RUN.toNanos();
        for (long untilNs = Time.SECOND_NS; untilNs < endNs && isWanted.getAsBoolean(); untilNs += Time.SECOND_NS) {
            live.runUntil(untilNs);
            hosts.forEach(host -> host.service.requireRunning());
        }
    }

    public List<Device> devices() {
        return hosts.stream().map(host -> host.service.device()).toList();
    }

    public LiveSwitch liveSwitch() {
        return live;
    }

    private NetStatus status() {
        SwitchResult ofSwitch =
                CompletableFuture.supplyAsync(live::result, live::execute).join();
        return new NetStatus(
                folder.name(),
                ProcessHandle.current().pid(),
                rateBps,
                hosts.stream().map(NetHost::status).toList(),
                ofSwitch);
    }

    @Override
    public void close() {
        resources.close();
    }
}
