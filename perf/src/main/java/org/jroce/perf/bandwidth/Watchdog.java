package org.jroce.perf.bandwidth;

import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import org.jroce.perf.RunFailure;
import org.jroce.perf.control.ControlChannel;
import org.jroce.perf.traffic.Lanes;
import org.jroce.verbs.Device;

/** Ends a run whose QPs have failed or whose peer has fallen silent. It is cheap to run often. */
final class Watchdog implements Runnable {
    private static final long INTERVAL_NS = Duration.ofMillis(200).toNanos();

    private final Device device;
    private final Lanes lanes;
    private final ControlChannel channel;
    private final Duration longestSilence;
    private long nextCheckNs = System.nanoTime();
    private long lastHeardNs = System.nanoTime();
    private long packetsHeard;

    Watchdog(Device device, Lanes lanes, ControlChannel channel, Duration longestSilence) {
        this.device = device;
        this.lanes = lanes;
        this.channel = channel;
        this.longestSilence = longestSilence;
    }

    @Override
    public void run() {
        check(System.nanoTime());
    }

    void check(long nowNs) {
        if (nowNs < nextCheckNs) {
            return;
        }
        nextCheckNs = nowNs + INTERVAL_NS;
        Map<String, Long> counters = device.counters();
        if (channel.isClient()) {
            channel.requireQuietPeer();
        } else if (counters.getOrDefault("tx_naks", 0L) > 0) {
            lanes.requireHealthy(); // A passive QP fails with a NAK, and has no completion to say so.
        }
        // A client that still sends is looked after by its retry count.
        long packets = counters.getOrDefault("rx_packets", 0L) + counters.getOrDefault("tx_packets", 0L);
        if (packets != packetsHeard) {
            packetsHeard = packets;
            lastHeardNs = nowNs;
        } else if (nowNs - lastHeardNs > longestSilence.toNanos()) {
            throw new RunFailure("no RoCE packet has come from " + channel.peer() + " for " + longestSilence.toSeconds()
                    + " s. " + likelyCause(counters) + dropsIn(counters));
        }
    }

    private String likelyCause(Map<String, Long> counters) {
        if (counters.getOrDefault("link_downed", 0L) > 0) {
            return "The interface " + device.name() + " went down.";
        }
        return counters.getOrDefault("rx_packets", 0L) == 0
                ? "None ever did: check for a firewall on UDP 4791, the path MTU, and the peer's GID index."
                : "It has stalled, or the path is cut.";
    }

    private static String dropsIn(Map<String, Long> counters) {
        String drops = counters.entrySet().stream()
                .filter(counter -> counter.getValue() > 0)
                .filter(counter ->
                        counter.getKey().matches("rx_(?!packets|bytes|acks|fetch|.*requests).*|tx_.*_discards"))
                .map(counter -> counter.getValue() + " " + counter.getKey())
                .collect(Collectors.joining(", "));
        return drops.isEmpty() ? "" : " Dropped on this device: " + drops + ".";
    }
}
