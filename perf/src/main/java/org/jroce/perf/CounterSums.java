package org.jroce.perf;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jroce.verbs.Device;
import org.jroce.verbs.Transport;

/** Arithmetic on the counters of a device or a QP. Bytes are counted for each packet, not for each whole message. */
public final class CounterSums {
    /** Every device on an interface counts each of these events. */
    private static final Set<String> OF_THE_INTERFACE = Set.of(
            "link_downed",
            "rx_pause_ctrl_phy",
            "rx_pause_ignored",
            "rx_pause_duration",
            "cm_rx_messages",
            "cm_ignored");

    /** These events belong to no QP. Nor do the drops on entry. */
    private static final Pattern OF_NO_QP = Pattern.compile("(fault|offload|xdp|[rt]x_pause)_.*|link_downed");

    private CounterSums() {}

    /** One test's part of the counters of a device that it shares: those of its QPs, and those that no QP has. */
    public static Map<String, Long> ofOneTest(Map<String, Long> ofDevice, Map<String, Long> ofQps) {
        Map<String, Long> part = new LinkedHashMap<>(ofDevice);
        part.replaceAll((name, value) ->
                DropReport.isDrop(name) || OF_NO_QP.matcher(name).matches() ? value : ofQps.getOrDefault(name, 0L));
        return part;
    }

    /** The counters of several engines on one interface, as if they were one. */
    public static Map<String, Long> total(List<Map<String, Long>> ofEngines) {
        Map<String, Long> total = new LinkedHashMap<>();
        ofEngines.forEach(counters -> counters.forEach(
                (name, value) -> total.merge(name, value, OF_THE_INTERFACE.contains(name) ? Long::max : Long::sum)));
        return total;
    }

    public static Map<String, Long> ofDevices(List<Device> devices) {
        return total(devices.stream().map(Device::counters).toList());
    }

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
