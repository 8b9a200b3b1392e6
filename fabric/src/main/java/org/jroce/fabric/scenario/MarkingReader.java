package org.jroce.fabric.scenario;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.jroce.core.wire.DscpMap;
import org.jroce.core.wire.TrafficClass;
import org.jroce.core.wire.Vlan;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.Values;
import org.jroce.fabric.host.HostSettings;
import org.jroce.fabric.host.Marking;

/** The keys {@code priority}, {@code dscp}, {@code vlan} and {@code source_port} of an entry of traffic. */
final class MarkingReader {
    private static final int DEFAULT_PRIORITY = 3;

    private final Nodes nodes;
    private final List<HostSettings> nics;
    private final List<DscpMap> distinctMaps;

    MarkingReader(Nodes nodes, List<HostSettings> nics) {
        this.nodes = nodes;
        this.nics = nics;
        this.distinctMaps = nics.stream().map(HostSettings::dscpMap).distinct().toList();
    }

    Marking read(Entry entry) {
        return read(entry, DEFAULT_PRIORITY);
    }

    /** @param defaultPriority for an entry that gives neither a priority nor a DSCP */
    Marking read(Entry entry, int defaultPriority) {
        List<DscpMap> maps = mapsOfSenders(entry);
        Optional<Integer> dscp = entry.find("dscp").map(value -> Values.integer(value, 0, DscpMap.DSCPS - 1));
        int priority = entry.read(
                "priority",
                value -> Values.integer(value, 0, TrafficClass.PRIORITIES - 1),
                dscp.map(maps.get(0)::priorityOf).orElse(defaultPriority));
        Vlan vlan = entry.find("vlan")
                .map(id -> new Vlan(Values.integer(id, 0, 4094), priority))
                .orElse(null);
        if (vlan == null && dscp.isPresent() && entry.has("priority")) {
            maps.forEach(map -> requirePriority(entry.get("priority"), priority, map.priorityOf(dscp.get())));
        }
        return new Marking(
                dscp.orElseGet(() -> dscpFor(entry, priority, maps)),
                vlan,
                entry.read("source_port", port -> port.is("auto") ? 0 : Values.integer(port, 1, 65_535), 0));
    }

    /** Each distinct one. An entry that does not name its senders may have any host among them. */
    private List<DscpMap> mapsOfSenders(Entry entry) {
        Optional<Entry> senders = entry.find("from").or(() -> entry.find("hosts"));
        if (distinctMaps.size() == 1 || senders.isEmpty()) {
            return distinctMaps;
        }
        return nodes.hosts(senders.get()).stream()
                .map(host -> nics.get(host).dscpMap())
                .distinct()
                .toList();
    }

    private static void requirePriority(Entry place, int given, int ofDscp) {
        if (given != ofDscp) {
            throw place.conflict("without a VLAN it follows from the DSCP, and is " + ofDscp);
        }
    }

    private static int dscpFor(Entry entry, int priority, List<DscpMap> maps) {
        OptionalInt agreed = maps.get(0)
                .dscpsOf(priority)
                .filter(dscp -> maps.stream().allMatch(map -> map.priorityOf(dscp) == priority))
                .findFirst();
        if (agreed.isPresent() || entry.has("vlan")) { // A tag carries the priority, whatever the DSCP is.
            return agreed.orElse(DscpMap.usualDscpOf(priority));
        }
        throw entry.find("priority")
                .orElse(entry)
                .conflict("no DSCP has priority " + priority + " at "
                        + (maps.size() == 1 ? "its senders' NICs" : "all its senders' NICs, whose maps differ")
                        + ". Give the traffic a dscp or another priority, or map one in switch.dscp or nic.dscp");
    }
}
