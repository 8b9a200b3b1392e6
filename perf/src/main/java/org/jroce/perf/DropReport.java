package org.jroce.perf;

import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Says what a NIC has dropped, from its counters by name. */
public final class DropReport {
    /** The counters of drops on input and in the kernel, with an explanation where the name is not enough. */
    private static final Map<String, String> MEANINGS = new TreeMap<>(Map.ofEntries(
            Map.entry("rx_not_roce", ""),
            Map.entry("rx_truncated", ""),
            Map.entry("rx_malformed", ""),
            Map.entry("rx_bad_ip_checksum", ""),
            Map.entry("rx_icrc_encapsulated", " (a bad ICRC)"),
            Map.entry("rx_bad_version", ""),
            Map.entry("rx_bad_pkey", " (another P_Key than 0xffff)"),
            Map.entry("rx_bad_qkey", ""),
            Map.entry("rx_unknown_qp", ""),
            Map.entry("rx_wrong_service", " (another of RC, UC and UD)"),
            Map.entry("rx_qp_not_ready", ""),
            Map.entry("rx_wrong_address", " (another address, VLAN or RoCE version)"),
            Map.entry("rx_ring_overflow", ""),
            Map.entry("tx_link_down_discards", ""),
            Map.entry("tx_oversize_discards", ""),
            Map.entry("tx_refused_discards", "")));

    /** The counters of valid packets that a responder discarded. Duplicates are left out, as they lose no data. */
    private static final Map<String, String> AT_RESPONDER = new TreeMap<>(Map.of(
            "out_of_sequence", "",
            "out_of_buffer", " (no receive request)",
            "resp_invalid_request", "",
            "resp_remote_access_errors", "",
            "resp_operation_errors", "",
            "rx_uc_discarded_bytes", ""));

    private DropReport() {}

    /** Warns if no {@code --fault} rule matched, so that the run is not mistaken for one that survived faults. */
    public static Optional<String> unusedFaultsWarning(Map<String, Long> counters) {
        return counters.entrySet().stream().anyMatch(each -> each.getKey().startsWith("fault_") && each.getValue() > 0)
                ? Optional.empty()
                : Optional.of("warning: --fault struck no packet");
    }

    /** Warns if a peer was left on standard RoCE, so that the run is not mistaken for one with jroce's extension. */
    public static Optional<String> unagreedExtensionWarning(Map<String, Long> counters) {
        long wanted = counters.getOrDefault("ext_wanted", 0L);
        long missing = wanted - counters.getOrDefault("ext_agreed", 0L);
        return missing <= 0 || counters.getOrDefault("rx_packets", 0L) == 0
                ? Optional.empty()
                : Optional.of("warning: the peer did not agree to jroce's extension on " + missing + " of " + wanted
                        + " connections. Selective repeat needs jroce with --recovery selective at both ends;"
                        + " otherwise Go-Back-N runs. A peer that is not jroce gives --cc round-trip times, but no"
                        + " ECN echo and no telemetry");
    }

    static boolean isDrop(String counter) {
        return MEANINGS.containsKey(counter);
    }

    /** Such as "240 rx_icrc_encapsulated (a bad ICRC)". Empty if there are none. */
    public static Optional<String> describe(Map<String, Long> counters) {
        return describe(MEANINGS, counters);
    }

    /** The same for the packets that reached a QP's responder. */
    public static Optional<String> describeAtResponder(Map<String, Long> counters) {
        return describe(AT_RESPONDER, counters);
    }

    private static Optional<String> describe(Map<String, String> meanings, Map<String, Long> counters) {
        return meanings.entrySet().stream()
                .filter(drop -> counters.getOrDefault(drop.getKey(), 0L) > 0)
                .map(drop -> counters.get(drop.getKey()) + " " + drop.getKey() + drop.getValue())
                .reduce((first, second) -> first + ", " + second);
    }
}
