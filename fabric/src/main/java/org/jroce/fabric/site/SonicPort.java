package org.jroce.fabric.site;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jroce.core.wire.DscpMap;
import org.jroce.core.wire.TrafficClass;
import org.jroce.fabric.document.Entry;

/**
 * What SONiC's tables say of one port. SONiC numbers traffic classes, queues, priority groups and PFC priorities
 * separately. A scenario has one number for all four, which is that of the queue.
 */
final class SonicPort {
    /** The values of a WRED profile's field {@code ecn} that mark ordinary packets. */
    static final String MARKS_GREEN = "ecn_all|ecn_green.*";

    private static final int MAX_LOG2_ALPHA = 10;
    private static final long MAX_THRESHOLD_BYTES = 1L << 32;

    /** A scenario's threshold must hold the longest frame that it can simulate. */
    private static final long MIN_THRESHOLD_BYTES = 10_000;

    private static final long DEFAULT_WATCHDOG_MS = 200;
    private static final long MAX_WATCHDOG_MS = 3_600_000;

    final String name;
    final Caveats caveats = new Caveats();

    /** By the dotted keys of a scenario's section {@code switch}. */
    final Map<String, Object> settings = new LinkedHashMap<>();

    private final ConfigDb db;
    private final SonicRow qos;
    private long headroomBytes;

    SonicPort(ConfigDb db, String name) {
        this.db = db;
        this.name = name;
        this.qos = db.row("PORT_QOS_MAP", name);
        Set<Integer> lossless = losslessQueues();
        SiteText.priorities().forEach(queue -> readQueue(queue, lossless));
        readClassification();
        readWatchdog();
    }

    /** 0 if it is not known. */
    long speedMbps() {
        return db.row("PORT", name).numberOr("speed", 1, 10_000_000, 0);
    }

    /** 0 if it is not known. */
    double cableMetres() {
        SonicRow lengths = db.firstRow("CABLE_LENGTH");
        String text = lengths.text(name);
        if (!text.matches("(\\d{1,7}(\\.\\d{1,3})? ?m?)?")) {
            throw lengths.refuse(name + " must be a length such as 5m, not " + Entry.quote(text));
        }
        return text.isEmpty() ? 0 : Double.parseDouble(text.replace("m", ""));
    }

    /** Of all its lossless queues, as far as the tables give it. */
    long headroomBytes() {
        return headroomBytes;
    }

    SonicRow qos() {
        return qos;
    }

    /** The map that a field of PORT_QOS_MAP names, for this port or for all. */
    SonicRow map(String field, String table) {
        SonicRow binding = qos.has(field) ? qos : db.row("PORT_QOS_MAP", "global");
        // Tables that bind nothing to any port are a part of a configuration, whose only map is surely in use.
        return !binding.has(field)
                        && db.portsOf("PORT_QOS_MAP").isEmpty()
                        && db.rows(table).size() == 1
                ? db.firstRow(table)
                : follow(binding, field, table);
    }

    SonicRow wredProfile(int queue) {
        return follow(db.row("QUEUE", name, queue), "wred_profile", "WRED_PROFILE");
    }

    SonicRow scheduler(int queue) {
        return follow(db.row("QUEUE", name, queue), "scheduler", "SCHEDULER");
    }

    SonicRow ingressProfile(int queue) {
        return follow(db.row("BUFFER_PG", name, groupOf(queue)), "profile", "BUFFER_PROFILE");
    }

    SonicRow egressProfile(int queue) {
        return follow(db.row("BUFFER_QUEUE", name, queue), "profile", "BUFFER_PROFILE");
    }

    private SonicRow follow(SonicRow from, String field, String table) {
        String target = from.reference(field);
        SonicRow row = db.row(table, target);
        if (!target.isEmpty() && !row.exists()) {
            caveats.add(from.table() + " names " + table + "|" + target + ", which is in none of the files");
        }
        return row;
    }

    /** The priority group that counts a queue's frames as they come in. */
    int groupOf(int queue) {
        SonicRow groups = map("tc_to_pg_map", "TC_TO_PRIORITY_GROUP_MAP");
        int trafficClass = IntStream.concat(IntStream.of(queue), IntStream.range(0, 16))
                .filter(each -> queueOf(each) == queue)
                .findFirst()
                .orElse(queue);
        return groups.mapped(trafficClass, queue);
    }

    private int queueOf(int trafficClass) {
        return map("tc_to_queue_map", "TC_TO_QUEUE_MAP").mapped(trafficClass, trafficClass);
    }

    Set<Integer> losslessQueues() {
        Set<Integer> queues = new TreeSet<>();
        if (db.portsOf("PORT_QOS_MAP").isEmpty()
                && !db.row("PORT_QOS_MAP", "global").has("pfc_enable")) {
            SiteText.priorities().stream().filter(this::hasLosslessGroup).forEach(queues::add);
            return queues;
        }
        SonicRow pauses = map("pfc_to_queue_map", "MAP_PFC_PRIORITY_TO_QUEUE");
        for (int priority : (qos.exists() ? qos : db.row("PORT_QOS_MAP", "global")).priorities("pfc_enable")) {
            int queue = pauses.mapped(priority, priority);
            queues.add(queue);
            if (queue != priority) {
                caveats.add(pauses + " pauses queue " + queue + " for priority " + priority
                        + ". In jroce both have the queue's number");
            }
        }
        return queues;
    }

    private boolean hasLosslessGroup(int queue) {
        SonicRow profile = ingressProfile(queue);
        return profile.bytes("xoff") > 0
                || profile.text("headroom_type").equals("dynamic")
                || db.row("BUFFER_PG", name, groupOf(queue)).text("profile").equals("NULL");
    }

    /** Empty if the port has no such map. SONiC gives a DSCP that its map leaves out the traffic class 0. */
    List<Integer> queueOfDscp() {
        SonicRow classes = map("dscp_to_tc_map", "DSCP_TO_TC_MAP");
        List<Integer> queues = new ArrayList<>();
        for (int dscp = 0; dscp < DscpMap.DSCPS && classes.exists(); dscp++) {
            int queue = queueOf(classes.mapped(dscp, 0));
            if (queue >= TrafficClass.PRIORITIES) {
                caveats.add(classes + " leads DSCP " + dscp + " to queue " + queue + ". jroce has 8, and took 0");
            }
            queues.add(queue < TrafficClass.PRIORITIES ? queue : 0);
        }
        return queues;
    }

    private void readClassification() {
        SonicRow tags = map("dot1p_to_tc_map", "DOT1P_TO_TC_MAP");
        List<Integer> queues = queueOfDscp();
        if (tags.exists() && (queues.isEmpty() || (qos.has("dot1p_to_tc_map") && !qos.has("dscp_to_tc_map")))) {
            settings.put("trust", "vlan");
            if (SiteText.priorities().stream().anyMatch(tag -> queueOf(tags.mapped(tag, 0)) != tag)) {
                caveats.add(tags + " is not modelled: a VLAN tag's priority is taken as the queue");
            }
            return;
        }
        if (tags.exists()) {
            caveats.add(tags + " is not modelled, since the ports also have a DSCP map");
        } else if (queues.isEmpty()) {
            caveats.add("The ports have no DSCP_TO_TC_MAP, so the queue is taken to be DSCP / 8");
            return;
        }
        new DscpMap(queues).exceptions().forEach((dscp, queue) -> settings.put("dscp." + dscp, queue));
    }

    /** What is off is written too, so that it stays off when these settings are laid over another scenario's. */
    private void readQueue(int queue, Set<Integer> lossless) {
        String prefix = "queues." + queue + ".";
        if (qos.fields().containsKey("pfc_enable") || !lossless.isEmpty()) {
            settings.put(prefix + "pfc", lossless.contains(queue));
        }
        if (db.has("QUEUE")) {
            settings.put(prefix + "ecn", ecn(wredProfile(queue)));
        }
        if (lossless.contains(queue)) {
            readIngress(prefix, ingressProfile(queue));
        } else {
            threshold(egressProfile(queue)).ifPresent(limit -> settings.put(prefix + "limit", limit));
        }
        SonicRow scheduler = scheduler(queue);
        if (scheduler.has("type") || scheduler.has("weight")) {
            boolean isStrict = scheduler.text("type").equalsIgnoreCase("STRICT");
            settings.put(
                    prefix + "weight", isStrict ? "strict" : Math.max(1, scheduler.numberOr("weight", 0, 9999, 1)));
        }
        for (SonicRow shaper : List.of(scheduler, follow(qos, "scheduler", "SCHEDULER"))) {
            if (shaper.bytes("pir") > 0 || shaper.bytes("cir") > 0) {
                caveats.add("The rates (cir, pir) of " + shaper + " are not modelled");
            }
        }
        if (egressProfile(queue).text("packet_discard_action").equals("trim")) {
            caveats.add(egressProfile(queue) + " trims packets. They are dropped here, unless you set trim");
        }
    }

    /** A packet is green unless a policer or a map colours it, so only the green thresholds count. */
    private Object ecn(SonicRow wred) {
        if (!wred.text("ecn").matches(MARKS_GREEN)) {
            if (wred.text("wred_green_enable").equalsIgnoreCase("true")) {
                caveats.add(wred + " drops early instead of marking. That is not modelled");
            }
            return false;
        }
        if (!wred.has("green_min_threshold") || !wred.has("green_max_threshold")) {
            caveats.add(wred + " lacks its green thresholds, so its queues mark nothing here");
            return false;
        }
        long maxBytes = wred.number("green_max_threshold", 0, MAX_THRESHOLD_BYTES);
        Map<String, Object> ecn = new LinkedHashMap<>();
        ecn.put("kmin", SiteText.size(wred.number("green_min_threshold", 0, maxBytes)));
        ecn.put("kmax", SiteText.size(maxBytes));
        ecn.put("pmax", wred.numberOr("green_drop_probability", 0, 100, 100) + "%");
        return ecn;
    }

    private void readIngress(String prefix, SonicRow profile) {
        SonicRow defaults = db.firstRow("DEFAULT_LOSSLESS_BUFFER_PARAMETER");
        Optional<Object> xoff = threshold(profile).or(() -> alpha(defaults, "default_dynamic_th"));
        xoff.ifPresent(value -> settings.put(prefix + "xoff", value));
        long xonBytes = profile.bytes("xon");
        if (profile.bytes("xon_offset") > 0) {
            settings.put(prefix + "xon_offset", SiteText.size(profile.bytes("xon_offset")));
        } else if (xonBytes > 0 && !profile.has("dynamic_th") && xonBytes <= profile.bytes("static_th")) {
            settings.put(prefix + "xon_offset", SiteText.size(profile.bytes("static_th") - xonBytes));
        } else if (xonBytes > 0) {
            caveats.add("The xon of " + profile + " is not modelled: a port resumes two frames below its threshold");
        }
        if (profile.bytes("xoff") > 0) {
            settings.put(prefix + "headroom", SiteText.size(profile.bytes("xoff")));
            headroomBytes += profile.bytes("xoff");
        } else if (xoff.isPresent()) {
            caveats.add("The switch works out its own headroom, which is not in the files. jroce's 'auto' is used");
        } else {
            caveats.add("A lossless queue has no BUFFER_PG profile, so it has jroce's threshold and headroom."
                    + " A running switch adds these profiles: import the output of 'show runningconfiguration all'");
        }
    }

    private Optional<Object> threshold(SonicRow profile) {
        if (profile.has("dynamic_th") || !profile.has("static_th")) {
            return alpha(profile, "dynamic_th");
        }
        long bytes = Math.max(MIN_THRESHOLD_BYTES, Math.min(profile.bytes("static_th"), MAX_THRESHOLD_BYTES));
        if (bytes != profile.bytes("static_th")) {
            caveats.add("The static_th of " + profile + " is out of jroce's range. Took " + SiteText.size(bytes));
        }
        return Optional.of(SiteText.size(bytes));
    }

    private static Optional<Object> alpha(SonicRow row, String field) {
        return row.has(field)
                ? Optional.of(SiteText.alpha(row.number(field, 1 - MAX_LOG2_ALPHA, MAX_LOG2_ALPHA)))
                : Optional.empty();
    }

    private void readWatchdog() {
        SonicRow watchdog = db.row("PFC_WD", name);
        if (!watchdog.exists()) {
            return;
        }
        if (watchdog.has("action") && !watchdog.text("action").equals("drop")) {
            caveats.add("PFC_WD's action " + watchdog.text("action") + " is not modelled, so the watchdog is off");
            return;
        }
        Map<String, Object> times = new LinkedHashMap<>();
        for (String time : List.of("detection", "restoration")) {
            times.put(time, watchdog.numberOr(time + "_time", 1, MAX_WATCHDOG_MS, DEFAULT_WATCHDOG_MS) + "ms");
        }
        settings.put("watchdog", times);
        if (qos.has("pfcwd_sw_enable")
                && !qos.priorities("pfcwd_sw_enable").containsAll(qos.priorities("pfc_enable"))) {
            caveats.add("pfcwd_sw_enable is not modelled: the watchdog watches every lossless queue");
        }
    }
}
