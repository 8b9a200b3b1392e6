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
import org.jroce.fabric.document.Values;
import org.jroce.fabric.topology.Topology;

/** Finds the hosts, switches and cables that a scenario names. */
public final class Nodes {
    private static final Pattern RANGE = Pattern.compile("[hH]?(\\d{1,9})(?:\\h*(?:[-–]|\\.\\.)\\h*[hH]?(\\d{1,9}))?");
    private static final Pattern PARALLEL = Pattern.compile("(.*)/([1-9]\\d{0,3})");

    private final Topology topology;
    private final Map<String, Integer> byName = new LinkedHashMap<>();

    private final List<String> hostNames;

    public Nodes(Topology topology) {
        this(topology, List.of());
    }

    /** @param hostNames what a plan calls its hosts */
    Nodes(Topology topology, List<String> hostNames) {
        this.topology = topology;
        this.hostNames = hostNames.subList(0, Math.min(hostNames.size(), topology.hosts()));
        IntStream.range(topology.hosts(), topology.nodes()).forEach(node -> byName.put(topology.nameOf(node), node));
        IntStream.range(0, topology.hosts()).forEach(node -> byName.put(topology.nameOf(node), node));
    }

    /** From a plan's section {@code hosts}. A host that has no name is h0, h1 and so on. */
    public static List<String> hostNames(Entry root) {
        Entry section = root.section("hosts");
        if (root.has("hosts") && section.items() == null) {
            throw section.refuse(
                    "needs a list of real hosts, such as [lab1, lab2]. A number of hosts belongs in topology");
        }
        Set<String> names = new LinkedHashSet<>();
        for (Entry host : root.listOf("hosts")) {
            String name = host.isMapping() ? host.read("name", Values::name, "h" + names.size()) : Values.name(host);
            if (name.matches("-.*|\\d+|(?i:all)|.*,.*")) {
                throw host.refuse(Entry.quote(name)
                        + " cannot name a host. A name must not be a number or"
                        + " 'all', contain a comma, or begin with a dash");
            }
            if (!names.add(name)) {
                throw host.refuse("there are two hosts called " + Entry.quote(name));
            }
        }
        return List.copyOf(names);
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
        int first = topology.idOf(0);
        int last = topology.idOf(topology.hosts() - 1);
        for (String part : text.split(",", -1)) {
            Matcher range = RANGE.matcher(asNumbers(place, part.strip()));
            int low = range.matches() ? Integer.parseInt(range.group(1)) : -1;
            int high = low < 0 || range.group(2) == null ? low : Integer.parseInt(range.group(2));
            if (low < 0 || low > high || high > last) {
                throw place.refuse(Entry.quote(part.strip()) + " is not a host from " + first + " to " + last
                        + ", a range of them such as " + first + "-" + last + ", or all");
            }
            for (int host = hostOf(place, low); host <= hostOf(place, high); host++) {
                if (!hosts.add(host)) {
                    throw place.refuse("names host " + topology.idOf(host) + " twice");
                }
            }
        }
        return List.copyOf(hosts);
    }

    private int hostOf(Entry place, int id) {
        int host = topology.hostOf(id);
        if (host < 0) {
            throw place.refuse(topology.whyNoHost(id));
        }
        return host;
    }

    private String asNumbers(Entry place, String part) {
        if (hostNames.contains(part)) {
            return String.valueOf(topology.idOf(hostNames.indexOf(part)));
        }
        boolean isAmbiguous = part.matches("[hH]\\d.*")
                && IntStream.range(0, hostNames.size())
                        .anyMatch(host -> hostNames.get(host).matches("h\\d+")
                                && !hostNames.get(host).equals("h" + host));
        if (isAmbiguous || (!hostNames.isEmpty() && !RANGE.matcher(part).matches() && !part.equalsIgnoreCase("all"))) {
            throw place.refuse(Entry.quote(part) + " is no host's name, and no number or range of numbers"
                    + Entry.choices(part, hostNames));
        }
        return part.equalsIgnoreCase("all") ? topology.idOf(0) + "-" + topology.idOf(topology.hosts() - 1) : part;
    }

    /** A host, or a switch of a topology file, may also be named by its number alone. */
    int node(Entry place, String name) {
        Integer node = byName.getOrDefault(name, byName.getOrDefault("h" + name, byName.get("s" + name)));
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
