package org.jroce.fabric.site;

import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * A switch's ports, as the two kinds that a scenario can tell apart in any topology. All ports of a side are alike.
 *
 * @param hosts never empty. If the tables name no port, it has a nameless one
 * @param uplinks empty if the tables show none
 */
record PortSides(List<SonicPort> hosts, List<SonicPort> uplinks, int portsLeftOut) {
    /** Hosts are nearer than other switches, and their links are no faster. */
    private static final Comparator<SonicPort> NEAREST_FIRST =
            Comparator.comparingDouble(SonicPort::cableMetres).thenComparingLong(SonicPort::speedMbps);

    static PortSides of(ConfigDb db, Caveats caveats) {
        List<SonicPort> ports =
                portsInUse(db).stream().map(name -> new SonicPort(db, name)).toList();
        List<SonicPort> lossless =
                preferring(ports, port -> !port.losslessQueues().isEmpty());
        Predicate<SonicPort> isUplink = uplinkRule(db, lossless);
        List<SonicPort> hosts =
                commonest(lossless.stream().filter(isUplink.negate()).toList());
        List<SonicPort> uplinks = commonest(lossless.stream().filter(isUplink).toList());
        PortSides sides = new PortSides(hosts, uplinks, ports.size() - hosts.size() - uplinks.size());
        sides.explain(ports, isUplink, caveats);
        return sides;
    }

    SonicPort host() {
        return hosts.get(0);
    }

    /** A host's port, if there is no uplink. */
    SonicPort uplink() {
        return uplinks.isEmpty() ? host() : uplinks.get(0);
    }

    long headroomBytes() {
        return hosts.size() * host().headroomBytes() + uplinks.size() * uplink().headroomBytes();
    }

    private static List<String> portsInUse(ConfigDb db) {
        List<String> named = Stream.of("PORT_QOS_MAP", "BUFFER_PG", "QUEUE", "BUFFER_QUEUE", "PFC_WD", "PORT")
                .map(db::portsOf)
                .filter(ports -> !ports.isEmpty())
                .findFirst()
                .orElseGet(
                        () -> List.copyOf(db.firstRow("CABLE_LENGTH").fields().keySet()));
        return named.isEmpty()
                ? List.of("")
                : preferring(
                        named, port -> db.row("PORT", port).text("admin_status").equals("up"));
    }

    private static <T> List<T> preferring(List<T> all, Predicate<T> isBetter) {
        return all.stream().anyMatch(isBetter) ? all.stream().filter(isBetter).toList() : all;
    }

    /** The first rule that tells some of the ports from the others. */
    private static Predicate<SonicPort> uplinkRule(ConfigDb db, List<SonicPort> ports) {
        Set<String> inVlans = db.rows("VLAN_MEMBER").keySet().stream()
                .map(key -> StringUtils.substringAfter(key, "|"))
                .collect(Collectors.toSet());
        List<SonicPort> twoLinks = groups(ports, port -> List.of(port.cableMetres(), port.speedMbps())).stream()
                .limit(2)
                .map(group -> group.get(0))
                .sorted(NEAREST_FIRST)
                .toList();
        return Stream.<Predicate<SonicPort>>of(
                        PortSides::hasUplinkMap,
                        port -> !leadsToServer(db, port),
                        port -> !inVlans.contains(port.name),
                        port -> NEAREST_FIRST.compare(port, twoLinks.get(twoLinks.size() - 1)) >= 0)
                .filter(rule -> ports.stream().anyMatch(rule) && !ports.stream().allMatch(rule))
                .findFirst()
                .orElse(port -> false);
    }

    /** SONiC's own templates call that map AZURE_UPLINK. */
    private static boolean hasUplinkMap(SonicPort port) {
        return port.qos().reference("tc_to_queue_map").toUpperCase(Locale.ROOT).endsWith("UPLINK");
    }

    /** Whether the tables of these ports alone would show which side is which. */
    boolean isEvident() {
        return hasUplinkMap(uplink())
                || NEAREST_FIRST.compare(host(), uplink()) < 0
                || allOf(host()).equals(allOf(uplink()));
    }

    private static boolean leadsToServer(ConfigDb db, SonicPort port) {
        String neighbour = db.row("DEVICE_NEIGHBOR", port.name).text("name");
        return db.row("DEVICE_NEIGHBOR_METADATA", neighbour).text("type").equals("Server");
    }

    private static List<SonicPort> commonest(List<SonicPort> ports) {
        return groups(ports, PortSides::allOf).stream().findFirst().orElse(List.of());
    }

    /** The largest group first. */
    private static List<List<SonicPort>> groups(List<SonicPort> ports, Function<SonicPort, Object> kind) {
        return ports.stream()
                .collect(Collectors.groupingBy(kind, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .sorted(Comparator.comparingInt(group -> -group.size()))
                .toList();
    }

    private static Map<String, Object> allOf(SonicPort port) {
        Map<String, Object> all = new HashMap<>(port.settings);
        all.put("speed", port.speedMbps());
        all.put("cable", port.cableMetres());
        return all;
    }

    private void explain(List<SonicPort> ports, Predicate<SonicPort> isUplink, Caveats caveats) {
        List<SonicPort> others = ports.stream()
                .filter(port -> !hosts.contains(port) && !uplinks.contains(port))
                .toList();
        if (!uplinks.isEmpty()) {
            caveats.add("Took " + namesOf(hosts) + " as the ports to hosts, and " + namesOf(uplinks)
                    + " as the ports between switches");
        } else if (!others.isEmpty()) {
            caveats.add("Took the settings of " + namesOf(hosts) + " for all ports");
        }
        for (List<SonicPort> group : groups(others, PortSides::allOf)) {
            SonicPort taken = isUplink.test(group.get(0)) ? uplink() : host();
            Map<String, Object> own = allOf(group.get(0));
            Map<String, Object> its = allOf(taken);
            List<String> keys = Stream.concat(own.keySet().stream(), its.keySet().stream())
                    .filter(key -> !Objects.equals(own.get(key), its.get(key)))
                    .map(key -> key.replaceAll("queues\\.\\d\\.|\\.\\d+$", ""))
                    .distinct()
                    .sorted()
                    .toList();
            if (!keys.isEmpty()) {
                caveats.add("Left out " + namesOf(group) + ": unlike " + taken.name + " in " + String.join(", ", keys));
            }
        }
        caveats.addAll(host().caveats);
        caveats.addAll(uplink().caveats);
    }

    private static String namesOf(List<SonicPort> ports) {
        return Caveats.some(ports.stream().map(port -> port.name).toList());
    }
}
