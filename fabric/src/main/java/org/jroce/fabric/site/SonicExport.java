package org.jroce.fabric.site;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.jroce.core.units.Time;
import org.jroce.core.units.Units;
import org.jroce.core.wire.DscpMap;
import org.jroce.fabric.switching.PortSettings;
import org.jroce.fabric.switching.QueueSettings;

/** Writes a run's switch as SONiC's tables. What the scenario leaves to the simulator, the real switch keeps. */
final class SonicExport {
    /** SONiC numbers a port by its first lane. */
    private static final int LANES_PER_PORT = 4;

    private static final long MIN_WATCHDOG_MS = 100;
    private static final long MAX_DETECTION_MS = 5000;
    private static final long MAX_RESTORATION_MS = 60_000;
    private static final Map<String, String> TABLE_OF_MAP = Map.of(
            "dscp_to_tc_map", "DSCP_TO_TC_MAP",
            "dot1p_to_tc_map", "DOT1P_TO_TC_MAP",
            "tc_to_queue_map", "TC_TO_QUEUE_MAP",
            "tc_to_pg_map", "TC_TO_PRIORITY_GROUP_MAP",
            "pfc_to_queue_map", "MAP_PFC_PRIORITY_TO_QUEUE");

    private final ConfigDb theirs;
    private final PortSides sides;
    private final SonicFragment fragment;
    private final Caveats caveats;
    private final boolean hasTheirPorts;

    /** Ports that get the same settings. */
    private record AlikePorts(RunPort port, SonicPort like, List<String> names, String mapName) {}

    /** @param theirs for its names. It may be empty */
    SonicExport(ConfigDb theirs, Caveats caveats) {
        this.theirs = theirs;
        this.sides = PortSides.of(theirs, new Caveats());
        this.fragment = new SonicFragment(theirs.hasOldReferences());
        this.caveats = caveats;
        this.hasTheirPorts = !sides.host().name.isEmpty();
    }

    String json(RunSettings run) {
        List<String> hosts = namesOf(sides.hosts());
        List<String> uplinks = namesOf(sides.uplinks());
        if (!hasTheirPorts) {
            hosts = madeUpNames(0, run.host().count());
            uplinks = madeUpNames(
                    hosts.size(),
                    run.describesUplinks() ? Math.max(1, run.uplink().count()) : 0);
            caveats.add("The ports' names are made up: " + Caveats.some(hosts) + " lead to hosts"
                    + (uplinks.isEmpty() ? "" : ", and " + Caveats.some(uplinks) + " to switches")
                    + ". For your own ports and profiles, add --export-like config_db.json");
        } else if (sides.portsLeftOut() > 0) {
            caveats.add("The " + sides.portsLeftOut() + " ports that an import leaves out are not named here, but"
                    + " they may share these profiles");
        }
        write(new AlikePorts(run.host(), sides.host(), hosts, "JROCE"));
        if (!uplinks.isEmpty()) {
            write(new AlikePorts(run.uplink(), sides.uplink(), uplinks, "JROCE_UPLINK"));
        }
        writePool(
                run.bufferBytes(),
                hosts.size() * run.host().headroomBytes()
                        + uplinks.size() * run.uplink().headroomBytes());
        return fragment.json();
    }

    private static List<String> namesOf(List<SonicPort> ports) {
        return ports.stream().map(port -> port.name).toList();
    }

    private static List<String> madeUpNames(int first, int count) {
        return IntStream.range(first, first + count)
                .mapToObj(port -> "Ethernet" + LANES_PER_PORT * port)
                .toList();
    }

    private void write(AlikePorts side) {
        RunPort port = side.port;
        SonicProfiles profiles = new SonicProfiles(port, side.like, theirs, fragment, caveats);
        boolean keepsMaps = canKeepMaps(side);
        if (port.givesAny("pfc") || port.keys().has("dscp") || port.keys().has("trust")) {
            Map<String, String> qos = keepsMaps ? theirMaps(side.like) : newMaps(side);
            side.names.forEach(name -> fragment.put("PORT_QOS_MAP", name, qos));
        }
        if (port.givesAny("ecn")) {
            fragment.table("QUEUE"); // Even when it is empty, it tells an import that no queue marks.
        }
        Map<Integer, String> lossless = new TreeMap<>();
        Map<Integer, String> lossy = new TreeMap<>();
        for (int priority : SiteText.priorities()) {
            Map<String, String> queue = new HashMap<>();
            profiles.wred(priority).ifPresent(name -> queue.put("wred_profile", name));
            profiles.scheduler(priority).ifPresent(name -> queue.put("scheduler", name));
            side.names.forEach(name -> fragment.put("QUEUE", name + "|" + priority, queue));
            profiles.lossless(priority)
                    .ifPresent(name -> lossless.put(keepsMaps ? side.like.groupOf(priority) : priority, name));
            profiles.lossy(priority).ifPresent(name -> lossy.put(priority, name));
        }
        bind("BUFFER_PG", side, lossless);
        bind("BUFFER_QUEUE", side, lossy);
        writeWatchdog(side);
        writeLinks(side);
        if (port.settings().clearsMarks() || port.settings().queues().stream().anyMatch(QueueSettings::trims)) {
            caveats.add("trim and clear_ecn are left out");
        }
    }

    private boolean canKeepMaps(AlikePorts side) {
        PortSettings settings = side.port.settings();
        List<Integer> queues = side.like.queueOfDscp();
        return side.like.qos().exists()
                && side.like.losslessQueues().equals(Set.copyOf(side.port.lossless()))
                && side.like.settings.containsKey("trust") == settings.trustsVlan()
                && settings.priorityOfDscp().equals(queues.isEmpty() ? DscpMap.DEFAULT.priorities() : queues)
                && (side.like != sides.uplink() || sides.isEvident());
    }

    private Map<String, String> theirMaps(SonicPort like) {
        Map<String, String> qos = new HashMap<>(like.qos().fields());
        qos.keySet().retainAll(List.of("pfc_enable", "pfcwd_sw_enable"));
        TABLE_OF_MAP.forEach((field, table) -> {
            SonicRow map = like.map(field, table);
            if (!map.fields().isEmpty()) {
                qos.put(field, fragment.define(table, map.key(), map.fields()));
            }
        });
        return qos;
    }

    /** In these maps a traffic class, its queue and its PFC priority have one number. */
    private Map<String, String> newMaps(AlikePorts side) {
        PortSettings settings = side.port.settings();
        List<Integer> lossless = side.port.lossless();
        Map<String, List<Integer>> maps = Map.of(
                settings.trustsVlan() ? "dot1p_to_tc_map" : "dscp_to_tc_map",
                settings.trustsVlan() ? SiteText.priorities() : settings.priorityOfDscp(),
                "tc_to_queue_map",
                SiteText.priorities(),
                "pfc_to_queue_map",
                SiteText.priorities(),
                "tc_to_pg_map",
                SiteText.priorities().stream()
                        .map(each -> lossless.contains(each) ? each : lossyGroup(lossless))
                        .toList());
        Map<String, String> qos = new HashMap<>();
        maps.forEach((field, values) -> {
            Map<String, String> map = new HashMap<>();
            IntStream.range(0, values.size()).forEach(i -> map.put(String.valueOf(i), String.valueOf(values.get(i))));
            qos.put(field, fragment.define(requireNonNull(TABLE_OF_MAP.get(field)), side.mapName, map));
        });
        if (side.port.givesAny("pfc")) {
            qos.put("pfc_enable", SiteText.commas(lossless));
        }
        if (settings.watchdog() != null) {
            qos.put("pfcwd_sw_enable", SiteText.commas(lossless));
        }
        return qos;
    }

    private static int lossyGroup(List<Integer> lossless) {
        return SiteText.priorities().stream()
                .filter(each -> !lossless.contains(each))
                .findFirst()
                .orElse(0);
    }

    /** SONiC refuses ranges that overlap, so a range ends where one of the operator's does. */
    private void bind(String table, AlikePorts side, Map<Integer, String> profiles) {
        IntFunction<String> theirRange = number -> StringUtils.substringAfterLast(
                theirs.row(table, side.like.name, number).key(), "|");
        IntPredicate continues = number -> profiles.containsKey(number)
                && Objects.equals(profiles.get(number), profiles.get(number - 1))
                && theirRange.apply(number).equals(theirRange.apply(number - 1));
        profiles.forEach((first, profile) -> {
            if (continues.test(first)) {
                return;
            }
            int last = IntStream.iterate(first + 1, continues, next -> next + 1)
                    .max()
                    .orElse(first);
            String range = last == first ? String.valueOf(first) : first + "-" + last;
            side.names.forEach(name -> fragment.put(table, name + "|" + range, Map.of("profile", profile)));
            if (!theirRange.apply(first).isEmpty() && !theirRange.apply(first).equals(range)) {
                caveats.add("Delete the ports' " + table + " entries for " + theirRange.apply(first)
                        + " first: these split them, and 'config load' deletes nothing");
            }
        });
    }

    private void writeWatchdog(AlikePorts side) {
        PortSettings.WatchdogTimes times = side.port.settings().watchdog();
        if (times == null) {
            if (side.like.settings.containsKey("watchdog")) {
                caveats.add("The run had no PFC watchdog. 'pfcwd stop' turns yours off");
            }
            return;
        }
        Map<String, String> fields = Map.of(
                "action", "drop",
                "detection_time", milliseconds(times.detectionNs(), MAX_DETECTION_MS),
                "restoration_time", milliseconds(times.restorationNs(), MAX_RESTORATION_MS));
        side.names.forEach(name -> fragment.put("PFC_WD", name, fields));
        // The switch must poll at least as often as either time.
        SonicRow global = theirs.row("PFC_WD", "GLOBAL");
        long shortestMs = Math.min(times.detectionNs(), times.restorationNs()) / Time.MILLISECOND_NS;
        if (global.numberOr("POLL_INTERVAL", 0, Long.MAX_VALUE, Long.MAX_VALUE) > shortestMs) {
            fragment.put("PFC_WD", "GLOBAL", Map.of("POLL_INTERVAL", String.valueOf(MIN_WATCHDOG_MS)));
        }
    }

    private String milliseconds(long ns, long maxMs) {
        long ms = Math.max(MIN_WATCHDOG_MS, Math.min(Math.round((double) ns / Time.MILLISECOND_NS), maxMs));
        if (ms * Time.MILLISECOND_NS != ns) {
            caveats.add("SONiC's watchdog takes whole times from " + MIN_WATCHDOG_MS + " to " + maxMs + " ms. "
                    + Units.formatTime(ns) + " became " + ms + " ms");
        }
        return String.valueOf(ms);
    }

    /** The speed of a real port is written only if the operator's files have one. */
    private void writeLinks(AlikePorts side) {
        long mbps = Math.max(1, Math.round(side.port.rateBps() / 1e6));
        boolean knowsSpeed = side.like.speedMbps() > 0;
        if (knowsSpeed && side.like.speedMbps() != mbps) {
            caveats.add("This changes the speed of " + Caveats.some(side.names) + " to " + SiteText.rate(mbps));
        }
        SonicRow lengths = theirs.firstRow("CABLE_LENGTH");
        for (String name : side.names) {
            if (knowsSpeed || !hasTheirPorts) {
                fragment.put("PORT", name, Map.of("speed", String.valueOf(mbps)));
            }
            if (side.port.cableMetres() > 0) {
                fragment.put(
                        "CABLE_LENGTH",
                        lengths.exists() ? lengths.key() : "AZURE",
                        Map.of(name, side.port.cableMetres() + "m"));
            }
        }
    }

    private void writePool(long bufferBytes, long headroomBytes) {
        if (bufferBytes == 0) {
            return;
        }
        SharedPool pool = SharedPool.of(theirs, sides.host());
        long sizeBytes = pool.sizeBytes(bufferBytes, headroomBytes);
        if (sizeBytes <= 0) {
            caveats.add("The buffer is left out: the headroom of the switch's ports would leave nothing of it");
            return;
        }
        Map<String, String> fields =
                new HashMap<>(pool.row().exists() ? pool.row().fields() : Map.of("type", "ingress", "mode", "dynamic"));
        fields.put("size", String.valueOf(sizeBytes));
        fragment.put("BUFFER_POOL", pool.row().exists() ? pool.row().key() : SharedPool.INGRESS, fields);
        if (pool.twin().exists()) {
            fragment.put("BUFFER_POOL", pool.twin().key(), pool.twin().fields());
            fragment.put("BUFFER_POOL", pool.twin().key(), Map.of("size", String.valueOf(sizeBytes)));
        }
        if (sizeBytes != pool.row().bytes("size")) {
            caveats.add("The pool's size follows from switch.buffer. Check that your switch has that much memory");
        }
    }
}
