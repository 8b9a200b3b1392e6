package org.jroce.perf;

import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jroce.verbs.Device;

/**
 * Tells the user of a waiting server that damaged packets are coming. A connection request that is dropped starts no
 * test, so no failure would ever name it.
 */
public final class BadRequests {
    public static final Duration INTERVAL = Duration.ofSeconds(1);

    /** The other drops are everyday ones, such as the packets of another process or of the last client. */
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
    private long nextLookNs = System.nanoTime() + INTERVAL.toNanos();
    private boolean hasTold;

    public BadRequests(Device device, Consumer<String> notices) {
        this.device = device;
        this.notices = notices;
        this.atStart = device.counters();
    }

    /** It may be called often, and speaks once. */
    public void look() {
        if (hasTold || System.nanoTime() - nextLookNs < 0) {
            return;
        }
        nextLookNs += INTERVAL.toNanos();
        Map<String, Long> counters = CounterSums.since(atStart, device.counters());
        counters.keySet().retainAll(DAMAGE);
        DropReport.describe(counters).ifPresent(drops -> {
            hasTold = true;
            notices.accept("warning: dropped while waiting for a client: " + drops);
        });
    }
}
