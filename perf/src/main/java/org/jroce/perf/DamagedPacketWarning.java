package org.jroce.perf;

import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jroce.verbs.Device;

/**
 * Warns when a waiting server drops damaged packets. A dropped connection request starts no test, so no test's failure
 * would report it.
 */
public final class DamagedPacketWarning {
    public static final Duration INTERVAL = Duration.ofSeconds(1);

    /** The counters of damaged packets. Other drops are normal, such as packets for another process. */
    private static final Set<String> DAMAGE = Set.of(
            "rx_malformed",
            "rx_bad_ip_checksum",
            "rx_icrc_encapsulated",
            "rx_bad_version",
            "rx_bad_pkey",
            "rx_bad_qkey");

    private final Device device;
    private final Consumer<String> notices;
    private final Map<String, Long> atStart;
    private long nextCheckNs = System.nanoTime() + INTERVAL.toNanos();
    private boolean hasWarned;

    public DamagedPacketWarning(Device device, Consumer<String> notices) {
        this.device = device;
        this.notices = notices;
        this.atStart = device.counters();
    }

    /** Reads the counters at most once in each interval, and warns at most once. */
    public void poll() {
        if (hasWarned || System.nanoTime() - nextCheckNs < 0) {
            return;
        }
        nextCheckNs += INTERVAL.toNanos();
        Map<String, Long> counters = CounterSums.since(atStart, device.counters());
        counters.keySet().retainAll(DAMAGE);
        DropReport.describe(counters).ifPresent(drops -> {
            hasWarned = true;
            notices.accept("warning: dropped while waiting for a client: " + drops);
        });
    }
}
