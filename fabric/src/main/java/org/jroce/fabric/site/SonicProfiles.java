package org.jroce.fabric.site;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jroce.fabric.switching.Ecn;
import org.jroce.fabric.switching.QueueSettings;
import org.jroce.fabric.switching.Threshold;
import org.jroce.transport.schedule.Arbiter;

/**
 * Writes the profiles of a port's queues, and gives the references to them. Where the operator has a profile for the
 * same job, it keeps its name and the fields that jroce does not model.
 *
 * @param like the operator's port. Without their files, it is one that has no profiles
 */
record SonicProfiles(RunPort port, SonicPort like, ConfigDb theirs, SonicFragment fragment, Caveats caveats) {
    private static final String LOSSY_POOL = "egress_lossy_pool";
    private static final int MAX_WEIGHT = 100;
    private static final int MIN_DYNAMIC_TH = -8;
    private static final int MAX_DYNAMIC_TH = 7;

    /** Two jumbo frames, as in most of SONiC's own profiles. */
    private static final long XON_BYTES = 18_432;

    Optional<String> wred(int priority) {
        SonicRow own = like.wredProfile(priority);
        Map<String, String> fields = new HashMap<>(own.fields());
        Ecn ecn = port.queue(priority).ecn();
        if (ecn == null) {
            // 'config load' cannot take a profile away from a queue, but it can give it one that does nothing.
            return like.settings.get("queues." + priority + ".ecn") instanceof Map && port.gives(priority, "ecn")
                    ? Optional.of(fragment.define("WRED_PROFILE", "JROCE_NO_ECN", Map.of("ecn", "ecn_none")))
                    : Optional.empty();
        }
        long percent = Math.max(ecn.pmax() > 0 ? 1 : 0, Math.round(100 * ecn.pmax()));
        if (Math.abs(percent - 100 * ecn.pmax()) > 1e-9) {
            caveats.add("SONiC's pmax is a whole percentage. That of queue " + priority + " became " + percent + "%");
        }
        if (!own.text("ecn").matches(SonicPort.MARKS_GREEN)) {
            fields.put("ecn", "ecn_all");
        }
        for (String colour : own.exists() ? List.of("green") : List.of("green", "yellow", "red")) {
            fields.put("wred_" + colour + "_enable", "true");
            fields.put(colour + "_min_threshold", String.valueOf(ecn.kminBytes()));
            fields.put(colour + "_max_threshold", String.valueOf(ecn.kmaxBytes()));
            fields.put(colour + "_drop_probability", String.valueOf(percent));
        }
        return define("WRED_PROFILE", own, "JROCE_ECN", fields);
    }

    Optional<String> scheduler(int priority) {
        if (!port.gives(priority, "weight")) {
            return Optional.empty();
        }
        SonicRow own = like.scheduler(priority);
        Map<String, String> fields = new HashMap<>(own.fields());
        int weight = port.queue(priority).weight();
        if (weight == Arbiter.STRICT) {
            fields.put("type", "STRICT");
            return define("SCHEDULER", own, "jroce_strict", fields);
        }
        int heaviest = port.settings().queues().stream()
                .mapToInt(QueueSettings::weight)
                .max()
                .orElseThrow();
        if (heaviest > MAX_WEIGHT) {
            weight = (int) Math.max(1, Math.round((double) weight * MAX_WEIGHT / heaviest));
            caveats.add("SONiC's weights go up to " + MAX_WEIGHT + ", so the queues' weights are scaled down");
        }
        fields.put("type", own.text("type").equals("WRR") ? "WRR" : "DWRR");
        fields.put("weight", String.valueOf(weight));
        return define("SCHEDULER", own, "jroce_weight_" + weight, fields);
    }

    /** For BUFFER_QUEUE. */
    Optional<String> lossy(int priority) {
        if (port.queue(priority).pfc() != null || !port.gives(priority, "limit")) {
            return Optional.empty();
        }
        Threshold limit = port.queue(priority).limit();
        SonicRow own =
                like.losslessQueues().contains(priority) ? SonicRow.NONE : ofKind(like.egressProfile(priority), limit);
        Map<String, String> fields = new HashMap<>(own.fields());
        fields.putIfAbsent("pool", pool(LOSSY_POOL, "ingress"));
        fields.putIfAbsent("size", "0");
        putThreshold(fields, limit, "limit");
        return define("BUFFER_PROFILE", own, "jroce_lossy_profile", fields);
    }

    /** For BUFFER_PG. */
    Optional<String> lossless(int priority) {
        QueueSettings.Pfc pfc = port.queue(priority).pfc();
        if (pfc == null) {
            return Optional.empty();
        }
        if (Stream.of("xoff", "headroom", "xon", "xon_offset").noneMatch(key -> port.gives(priority, key))) {
            caveats.add("The scenario gives no xoff or headroom, so the switch keeps its own lossless profiles");
            return Optional.empty();
        }
        boolean wasLossless = like.losslessQueues().contains(priority);
        SonicRow own = wasLossless ? ofKind(like.ingressProfile(priority), pfc.xoff()) : SonicRow.NONE;
        Map<String, String> fields = new HashMap<>(own.fields());
        putThreshold(fields, pfc.xoff(), "xoff");
        if (port.gives(priority, "xon") || port.gives(priority, "xon_offset")) {
            fields.put("xon_offset", String.valueOf(pfc.xonGapBytes()));
        }
        SonicRow defaults = theirs.firstRow("DEFAULT_LOSSLESS_BUFFER_PARAMETER");
        if (port.gives(priority, "headroom")) {
            putHeadroom(fields, own, pfc.headroomBytes());
        } else if (fields.equals(Map.of("dynamic_th", defaults.text("default_dynamic_th")))) {
            fragment.put(defaults.table(), defaults.key(), defaults.fields());
            return Optional.of("NULL");
        } else if (!own.has("xoff")) {
            fields.put("headroom_type", "dynamic");
            fields.putIfAbsent("size", "0");
            caveats.add("'headroom: auto' became 'headroom_type: dynamic', which needs SONiC's dynamic buffer model."
                    + " For any other switch, give the headroom");
        }
        fields.putIfAbsent("pool", pool(SharedPool.INGRESS, "egress"));
        return define("BUFFER_PROFILE", own, "jroce_lossless_profile", fields);
    }

    /** A profile's size includes its headroom, unless that comes from a shared pool. */
    private static void putHeadroom(Map<String, String> fields, SonicRow own, long headroomBytes) {
        long sizeBytes = own.bytes("size");
        if (own.bytes("xoff") == 0) {
            fields.putIfAbsent("xon", String.valueOf(XON_BYTES));
            sizeBytes = XON_BYTES + headroomBytes;
        } else if (sizeBytes >= own.bytes("xoff")) {
            sizeBytes += headroomBytes - own.bytes("xoff");
        }
        fields.put("xoff", String.valueOf(headroomBytes));
        fields.put("size", String.valueOf(sizeBytes));
        fields.replace("headroom_type", "static");
    }

    /** A profile cannot change between a static and a dynamic threshold. */
    private static SonicRow ofKind(SonicRow profile, Threshold threshold) {
        return profile.has(threshold.alpha() > 0 ? "static_th" : "dynamic_th") ? SonicRow.NONE : profile;
    }

    private void putThreshold(Map<String, String> fields, Threshold threshold, String key) {
        if (threshold.alpha() == 0) {
            fields.put("static_th", String.valueOf(threshold.staticBytes()));
            return;
        }
        long nearest = Math.round(Math.log(threshold.alpha()) / Math.log(2));
        int log2 = (int) Math.max(MIN_DYNAMIC_TH, Math.min(nearest, MAX_DYNAMIC_TH));
        if (Math.scalb(1.0, log2) != threshold.alpha()) {
            caveats.add("SONiC's alpha is a power of two from 1/256 to 128. The " + key + " alpha of "
                    + (float) threshold.alpha() + " became "
                    + SiteText.alpha(log2).get("alpha"));
        }
        fields.put("dynamic_th", String.valueOf(log2));
    }

    /** The pool of SONiC's usual name, or else the operator's first one for this direction. */
    private String pool(String usualName, String otherType) {
        String name = theirs.row("BUFFER_POOL", usualName).exists()
                ? usualName
                : theirs.rows("BUFFER_POOL").values().stream()
                        .filter(pool -> !pool.text("type").equals(otherType))
                        .map(SonicRow::key)
                        .findFirst()
                        .orElse(usualName);
        if (!theirs.row("BUFFER_POOL", name).exists()) {
            caveats.add("The profiles use a pool of SONiC's usual name, " + name + ". Check that your switch has it");
        }
        return fragment.reference("BUFFER_POOL", name);
    }

    private Optional<String> define(String table, SonicRow own, String newName, Map<String, String> fields) {
        return Optional.of(fragment.define(table, own.exists() ? own.key() : newName, fields));
    }
}
