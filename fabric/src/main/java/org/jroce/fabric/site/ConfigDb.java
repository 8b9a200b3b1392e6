package org.jroce.fabric.site;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jroce.fabric.document.Entry;

/** The tables of SONiC's configuration database, from any number of files. Each port and queue has its own row. */
final class ConfigDb {
    /** Their keys are lists of ports and a range of queues or priority groups. */
    private static final List<String> QUEUE_TABLES = List.of("QUEUE", "BUFFER_PG", "BUFFER_QUEUE");

    private static final List<String> PORT_TABLES = List.of("PORT_QOS_MAP", "PFC_WD");
    private static final List<String> OTHER_TABLES = List.of(
            "PORT",
            "CABLE_LENGTH",
            "DSCP_TO_TC_MAP",
            "DOT1P_TO_TC_MAP",
            "TC_TO_QUEUE_MAP",
            "TC_TO_PRIORITY_GROUP_MAP",
            "MAP_PFC_PRIORITY_TO_QUEUE",
            "WRED_PROFILE",
            "SCHEDULER",
            "BUFFER_POOL",
            "BUFFER_PROFILE",
            "DEFAULT_LOSSLESS_BUFFER_PARAMETER");

    /** These only tell which ports lead to hosts, and what else to remark on. */
    private static final List<String> HINT_TABLES =
            List.of("DEVICE_METADATA", "DEVICE_NEIGHBOR", "DEVICE_NEIGHBOR_METADATA", "VLAN_MEMBER");

    /** The names of tables that bear on how frames are queued or spread. Routing and management do not. */
    private static final Pattern ABOUT_QUEUEING =
            Pattern.compile(".*(QOS|BUFFER|PFC|WRED|LOSSLESS|TC_TO|TO_TC|TO_FC|POLICER|TRIMMING|_HASH|^ARS).*");

    private final Map<String, Map<String, SonicRow>> tables = new LinkedHashMap<>();
    private final Set<String> unreadTables = new TreeSet<>();

    /** Returns whether the JSON has any table of settings. */
    boolean add(String file, JsonNode root) {
        boolean hasSettings = false;
        for (Map.Entry<String, JsonNode> member : root.properties()) {
            // A dump of the database itself has no nesting, but keys such as PORT|Ethernet0.
            String[] tableAndKey = member.getKey().split("\\|", 2);
            String table = tableAndKey[0];
            JsonNode value = member.getValue();
            boolean isSettings =
                    Stream.of(QUEUE_TABLES, PORT_TABLES, OTHER_TABLES).anyMatch(names -> names.contains(table));
            hasSettings |= isSettings;
            if (!isSettings && !HINT_TABLES.contains(table)) {
                if (ABOUT_QUEUEING.matcher(table).matches() && !table.startsWith("FLEX_COUNTER") && !value.isEmpty()) {
                    unreadTables.add(table);
                }
            } else if (tableAndKey.length == 2) {
                add(file, table, tableAndKey[1], value.path("value").isObject() ? value.path("value") : value);
            } else {
                tables.computeIfAbsent(table, name -> new LinkedHashMap<>());
                membersOf(file, table, value).forEach(row -> add(file, table, row.getKey(), row.getValue()));
            }
        }
        return hasSettings;
    }

    private void add(String file, String table, String key, JsonNode value) {
        Map<String, String> fields = new LinkedHashMap<>();
        membersOf(file, table + "|" + key, value)
                .forEach(field -> fields.put(field.getKey(), textOf(field.getValue())));
        SonicRow row = new SonicRow(file, table, key, fields);
        Map<String, SonicRow> rows = tables.computeIfAbsent(table, name -> new LinkedHashMap<>());
        singleKeysOf(row).forEach(single -> rows.merge(single, row, SonicRow::updatedBy));
    }

    private static Set<Map.Entry<String, JsonNode>> membersOf(String file, String name, JsonNode node) {
        if (!node.isObject() && !node.isNull()) {
            throw new IllegalArgumentException(
                    file + ": " + Entry.quote(name) + " must be a JSON object, as in {\"name\": ...}");
        }
        return node.properties();
    }

    private static String textOf(JsonNode value) {
        if (value.isArray()) {
            List<String> items = new ArrayList<>();
            value.forEach(item -> items.add(item.asText()));
            return SiteText.commas(items);
        }
        return value.isNull() ? "" : value.asText().strip();
    }

    private static Stream<String> singleKeysOf(SonicRow row) {
        if (!QUEUE_TABLES.contains(row.table())) {
            return PORT_TABLES.contains(row.table()) ? portsIn(row.key()) : Stream.of(row.key());
        }
        // A chassis puts the names of its line card and its chip before the port.
        String[] parts = row.key().split("\\|", -1);
        Set<Integer> queues = SiteText.numbers(parts[parts.length - 1])
                .filter(numbers -> parts.length > 1 && !numbers.isEmpty())
                .orElseThrow(() -> row.refuse("the key must be ports and queues, as in Ethernet0|3-4"));
        return portsIn(parts[parts.length - 2]).flatMap(port -> queues.stream().map(queue -> port + "|" + queue));
    }

    private static Stream<String> portsIn(String list) {
        return Stream.of(StringUtils.split(list, ',')).map(String::strip);
    }

    boolean isEmpty() {
        return tables.isEmpty();
    }

    boolean has(String table) {
        return tables.containsKey(table);
    }

    Map<String, SonicRow> rows(String table) {
        return tables.getOrDefault(table, Map.of());
    }

    SonicRow row(String table, String key) {
        return rows(table).getOrDefault(key, SonicRow.NONE);
    }

    SonicRow row(String table, String port, int queue) {
        return row(table, port + "|" + queue);
    }

    /** For a table that has one row, whatever its name. */
    SonicRow firstRow(String table) {
        return rows(table).values().stream().findFirst().orElse(SonicRow.NONE);
    }

    /** The ports that a table has rows for. */
    List<String> portsOf(String table) {
        return rows(table).keySet().stream()
                .map(key -> StringUtils.substringBefore(key, "|"))
                .filter(port -> !port.equalsIgnoreCase("global") && !port.equals("CPU"))
                .distinct()
                .toList();
    }

    /** Whether references are written as {@code [TABLE|name]}, as SONiC did until its release 202111. */
    boolean hasOldReferences() {
        return Stream.of("PORT_QOS_MAP", "QUEUE", "BUFFER_PROFILE")
                .flatMap(table -> rows(table).values().stream())
                .flatMap(row -> row.fields().values().stream())
                .anyMatch(value -> value.startsWith("[") && value.contains("|"));
    }

    Set<String> unreadTables() {
        return unreadTables;
    }
}
