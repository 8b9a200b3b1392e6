package org.jroce.perf;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jroce.verbs.Transport;

/** Arithmetic on the counters of a device or a QP. Bytes are counted for each packet, not for each whole message. */
public final class CounterSums {
    private CounterSums() {}

    public static long sum(Map<String, Long> counters, String... names) {
        return Stream.of(names)
                .mapToLong(name -> counters.getOrDefault(name, 0L))
                .sum();
    }

    public static Map<String, Long> since(Map<String, Long> before, Map<String, Long> now) {
        Map<String, Long> difference = new LinkedHashMap<>(now);
        before.forEach((name, value) -> difference.merge(name, -value, Long::sum));
        return difference;
    }

    /** The payload of this end's own requests. */
    public static long completedBytes(Map<String, Long> counters) {
        return sum(counters, "req_completed_bytes");
    }

    /** The payload of the peer's requests. It falls when a UC message loses a packet, because all of it is dropped. */
    public static long servedBytes(Map<String, Long> counters, Transport transport) {
        if (transport == Transport.UC) {
            return sum(counters, "rx_uc_bytes") - sum(counters, "rx_uc_discarded_bytes");
        }
        return sum(counters, "rx_message_bytes", "tx_read_bytes") + Long.BYTES * sum(counters, "rx_atomic_requests");
    }

    public static long bytesBothWays(Map<String, Long> counters, Transport transport) {
        return completedBytes(counters) + servedBytes(counters, transport);
    }
}
