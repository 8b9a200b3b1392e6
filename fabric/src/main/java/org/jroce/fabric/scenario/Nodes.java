package org.jroce.fabric.scenario;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.topology.Topology;

/** Finds the hosts, switches and cables that a scenario names. */
public final class Nodes {
    private static final Pattern RANGE = Pattern.compile("[hH]?(\\d{1,9})(?:\\h*(?:[-–]|\\.\\.)\\h*[hH]?(\\d{1,9}))?");
    private static final Pattern PARALLEL = Pattern.compile("(.*)/([1-9]\\d{0,3})");

    private final Topology topology;
    private final Map<String, Integer> byName = new LinkedHashMap<>();

    public Nodes(Topology topology) {
        this.topology = topology;
        IntStream.range(topology.hosts(), topology.nodes()).forEach(node -> byName.put(topology.nameOf(node), node));
        IntStream.range(0, topology.hosts()).forEach(node -> byName.put(topology.nameOf(node), node));
    }

    Topology topology() {
        return topology;
    }

    /** From {@code 3}, {@code h3}, {@code 0-7}, {@code all}, or a list of those, in the order given. */
    List<Integer> hosts(Entry entry) {
        return hosts(entry, entry.asList().stream().map(Entry::text).collect(Collectors.joining(",")));
    }

    List<Integer> hosts(Entry place, String text) {
        Set<Integer> hosts = new LinkedHashSet<>();
        int last = topology.hosts() - 1;
        for (String part : text.split(",", -1)) {
            Matcher range = RANGE.matcher(part.strip().equalsIgnoreCase("all") ? "0-" + last : part.strip());
            int low = range.matches() ? Integer.parseInt(range.group(1)) : -1;
            int high = low < 0 || range.group(2) == null ? low : Integer.parseInt(range.group(2));
            if (low < 0 || low > high || high > last) {
                throw place.refuse(Entry.quote(part.strip()) + " is not a host from 0 to " + last
                        + ", a range of them such as 0-" + last + ", or all");
            }
            for (int host = low; host <= high; host++) {
                if (!hosts.add(host)) {
                    throw place.refuse("names host " + host + " twice");
                }
            }
        }
        return List.copyOf(hosts);
    }

    /** A host may also be named by its number alone. */
    int node(Entry place, String name) {
        Integer node = byName.getOrDefault(name, byName.get("h" + name));
        if (node == null) {
            throw place.refuse(Entry.quote(name) + " is no host or switch" + Entry.choices(name, byName.keySet()));
        }
        return node;
    }

    static List<String> twoNames(Entry entry) {
        if (entry.asList().size() != 2) {
            throw entry.refuse("needs the two ends of a link, such as [h0, s0]");
        }
        return entry.asList().stream().map(Entry::text).toList();
    }

    /** All the cables between two nodes, or with {@code /2} after the second name only the second of them. */
    public List<Integer> cables(Entry place, List<String> ends) {
        Matcher parallel = PARALLEL.matcher(ends.get(1));
        boolean isOne = !byName.containsKey(ends.get(1)) && parallel.matches();
        List<Integer> cables =
                topology.cablesBetween(node(place, ends.get(0)), node(place, isOne ? parallel.group(1) : ends.get(1)));
        int wanted = isOne ? Integer.parseInt(parallel.group(2)) : 1;
        if (cables.size() < wanted) {
            throw place.refuse("there is no link between " + ends.get(0) + " and " + ends.get(1));
        }
        return isOne ? List.of(cables.get(wanted - 1)) : cables;
    }
}
