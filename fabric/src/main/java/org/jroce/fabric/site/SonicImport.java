package org.jroce.fabric.site;

import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jroce.core.wire.TrafficClass;

/** Makes a scenario's section {@code switch}, and its links, from SONiC's tables. */
final class SonicImport {
    /** Every topology has hosts, while its switches have no names in common. */
    private static final String HOST_PORTS = "ports.h*.";

    private final ConfigDb db;
    private final Caveats caveats;
    private final PortSides sides;

    SonicImport(ConfigDb db, Caveats caveats) {
        this.db = db;
        this.caveats = caveats;
        this.sides = PortSides.of(db, caveats);
    }

    /** By dotted keys. */
    Map<String, Object> topology() {
        Map<String, Object> keys = new LinkedHashMap<>();
        SonicPort host = sides.host();
        SonicPort uplink = sides.uplink();
        if (host.speedMbps() > 0) {
            keys.put("link", SiteText.rate(host.speedMbps()));
        } else {
            caveats.add("The files give no port speed, so the scenario must give topology.link");
        }
        if (uplink.speedMbps() > 0 && uplink.speedMbps() != host.speedMbps()) {
            keys.put("uplink", SiteText.rate(uplink.speedMbps()));
        }
        if (host.cableMetres() > 0) {
            keys.put("cable", length(host));
        }
        if (uplink.cableMetres() > 0 && uplink.cableMetres() != host.cableMetres()) {
            keys.put("uplink_cable", length(uplink));
        }
        return keys;
    }

    private static String length(SonicPort port) {
        return BigDecimal.valueOf(port.cableMetres()).stripTrailingZeros().toPlainString() + "m";
    }

    /** By dotted keys: the settings of an uplink, and then those in which a host's port differs. */
    Map<String, Object> switchSection() {
        Map<String, Object> keys = new LinkedHashMap<>();
        SharedPool pool = SharedPool.of(db, sides.host());
        if (pool.row().exists()) {
            keys.put("buffer", SiteText.size(pool.bufferBytes(sides.headroomBytes())));
        }
        pool.explain(db, sides.headroomBytes(), caveats);
        Map<String, Object> common = sides.uplink().settings;
        keys.putAll(common);
        Map<String, Object> ofHosts = new TreeMap<>(sides.host().settings);
        common.keySet().forEach(key -> defaultOf(key).ifPresent(value -> ofHosts.putIfAbsent(key, value)));
        ofHosts.forEach((key, value) -> {
            if (!value.equals(common.get(key))) {
                keys.put(HOST_PORTS + key, value);
            }
        });
        remarkOnTheRest();
        return keys;
    }

    /** What undoes a setting of the uplinks for a host's port that lacks it. Empty if there is no need. */
    private Optional<Object> defaultOf(String key) {
        String[] parts = key.split("\\.", -1);
        int number = parts.length > 1 ? Integer.parseInt(parts[1]) : 0;
        boolean isLossless = sides.host().losslessQueues().contains(number);
        return Optional.ofNullable(
                switch (parts[parts.length == 3 ? 2 : 0]) {
                    case "dscp" -> number / 8;
                    case "trust" -> "dscp";
                    case "watchdog", "pfc", "ecn" -> false;
                    case "weight" -> number >= TrafficClass.FIRST_STRICT_PRIORITY ? "strict" : (Object) 1L;
                    case "headroom" -> isLossless ? "auto" : null;
                    case "xoff" -> isLossless ? SiteText.alpha(-3) : null;
                    case "limit" -> isLossless ? null : SiteText.alpha(0);
                    default -> null;
                });
    }

    private void remarkOnTheRest() {
        if (db.portsOf("PORT_QOS_MAP").isEmpty()) {
            caveats.add("The files bind no port in PORT_QOS_MAP, so a queue is lossless only if its BUFFER_PG is");
        }
        if (!db.rows("WRED_PROFILE").isEmpty() && db.rows("QUEUE").isEmpty()) {
            caveats.add("No QUEUE names a WRED_PROFILE, so the profiles are left out");
        }
        if (!db.rows("BUFFER_PROFILE").isEmpty()) {
            caveats.add("Not modelled in BUFFER_PROFILE: the reserved size, the ingress limit of lossy frames, and the"
                    + " egress limit of lossless ones");
        }
        if (!db.has("PFC_WD")
                && db.row("DEVICE_METADATA", "localhost")
                        .text("default_pfcwd_status")
                        .equals("enable")) {
            caveats.add("default_pfcwd_status starts a watchdog whose times are not in the files. Set switch.watchdog");
        }
        if (!db.unreadTables().isEmpty()) {
            caveats.add("These tables are not modelled: " + String.join(", ", db.unreadTables()));
        }
    }
}
