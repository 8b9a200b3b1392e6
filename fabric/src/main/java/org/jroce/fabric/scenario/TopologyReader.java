package org.jroce.fabric.scenario;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jroce.core.units.Time;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.Values;
import org.jroce.fabric.result.SimFinding;
import org.jroce.fabric.topology.Shapes;
import org.jroce.fabric.topology.Topology;

/** The section {@code topology}. */
final class TopologyReader {
    private static final List<String> KINDS = List.of("star", "leaf-spine", "fat-tree", "rail", "custom", "ns3");
    private static final List<String> COMMON_KEYS =
            List.of("kind", "link", "uplink", "delay", "cable", "uplink_cable", "links", "routes");
    private static final long DEFAULT_DELAY_NS = Time.MICROSECOND_NS;
    private static final int MAX_K = 40;
    private static final int MAX_LEAVES = 1024;
    private static final Pattern LENGTH = Pattern.compile("(\\d{1,8}(?:\\.\\d{1,9})?)\\h*(m|km)");

    /** In fibre and in copper alike, to within a few percent. */
    private static final double DELAY_NS_PER_METRE = 5;

    /**
     * A topology, and what else a topology file says.
     *
     * @param losses of its links that have an error rate
     * @param notices of what was left out
     * @param mtuBytes that of the file's own simulator; 0 for none
     */
    record NetworkLayout(Topology topology, List<ScheduledFault> losses, List<SimFinding> notices, int mtuBytes) {}

    private TopologyReader() {}

    static NetworkLayout read(Entry section) {
        List<String> ownKeys = Stream.concat(
                        Stream.of("hosts", "leaves", "parallel", "k", "switches", "file"), RailReader.KEYS.stream())
                .toList();
        String kind = Values.oneOf(allowing(section, ownKeys).get("kind"), KINDS);
        if (kind.equals("ns3")) {
            NetworkLayout file = TopologyFile.read(
                    section.allowing(List.of("kind", "file", "links", "routes")).get("file"));
            return new NetworkLayout(
                    amended(file.topology(), section, section.listOf("links")),
                    file.losses,
                    file.notices,
                    file.mtuBytes);
        }
        Topology shape = switch (kind) {
            case "star" -> Shapes.star(hosts(allowing(section, List.of("hosts"))), speeds(section));
            case "leaf-spine" -> leafSpine(section);
            case "fat-tree" -> fatTree(allowing(section, List.of("k")));
            case "rail" -> RailReader.read(allowing(section, RailReader.KEYS), speeds(section));
            default -> custom(allowing(section, List.of("hosts", "switches")));
        };
        List<Entry> changes = kind.equals("custom") ? List.of() : section.listOf("links");
        return new NetworkLayout(amended(shape, section, changes), List.of(), List.of(), 0);
    }

    /** With these links changed, and with the section's routes. */
    private static Topology amended(Topology shape, Entry section, List<Entry> changes) {
        Nodes nodes = new Nodes(shape);
        List<Topology.Cable> cables = new ArrayList<>(shape.cables());
        for (Entry link : changes) {
            for (int number : nodes.cables(link, endsOf(link))) {
                cables.set(number, changed(cables.get(number), link));
            }
        }
        List<Topology.StaticRoute> routes = new ArrayList<>();
        section.listOf("routes").forEach(route -> routes.addAll(routes(route, nodes)));
        return new Topology(
                shape.hostIds(), shape.switches(), List.copyOf(cables), List.copyOf(routes), shape.servers());
    }

    private static Entry allowing(Entry section, List<String> keys) {
        return section.allowing(
                Stream.concat(COMMON_KEYS.stream(), keys.stream()).toList());
    }

    private static int hosts(Entry section) {
        return Values.integer(section.get("hosts"), 2, Topology.MAX_HOSTS);
    }

    private static Shapes.Speeds speeds(Entry section) {
        double linkBps = Values.rateBps(section.get("link"));
        long delayNs = delayNs(section, DEFAULT_DELAY_NS);
        return new Shapes.Speeds(
                linkBps,
                section.read("uplink", Values::rateBps, linkBps),
                delayNs,
                section.read("uplink_cable", TopologyReader::lengthOrDelayNs, delayNs));
    }

    /** A length comes from a site's own settings, so it counts for more than a scenario's delay. */
    private static long delayNs(Entry section, long otherwiseNs) {
        return section.read(
                "cable",
                TopologyReader::lengthOrDelayNs,
                section.read("delay", TopologyReader::lengthOrDelayNs, otherwiseNs));
    }

    private static long lengthOrDelayNs(Entry entry) {
        Matcher length = LENGTH.matcher(entry.text().toLowerCase(Locale.ROOT).replaceFirst("met(er|re)s?$", "m"));
        if (length.matches()) {
            double metres =
                    Double.parseDouble(length.group(1)) * (length.group(2).equals("km") ? 1000 : 1);
            return requireShort(entry, Math.round(metres * DELAY_NS_PER_METRE));
        }
        if (!entry.text().matches("(?i)0|.*\\d\\h*[nuµμm]?s.*") && !entry.key().endsWith("delay")) {
            throw entry.refuse(
                    Entry.quote(entry.text()) + " is not a length such as 5m or 2km, or a delay such as 25ns");
        }
        return delayNs(entry);
    }

    static long delayNs(Entry entry) {
        return requireShort(entry, Values.timeNs(entry, 0));
    }

    private static long requireShort(Entry entry, long delayNs) {
        if (delayNs > 100 * Time.MILLISECOND_NS) {
            throw entry.refuse("must be at most 100 ms");
        }
        return delayNs;
    }

    private static Topology leafSpine(Entry section) {
        allowing(section, List.of("leaves", "spines", "hosts_per_leaf", "hosts", "parallel"));
        int leaves = Values.integer(section.get("leaves"), 1, MAX_LEAVES);
        int spines = Values.integer(section.get("spines"), 1, MAX_LEAVES);
        int parallel = section.read("parallel", entry -> Values.integer(entry, 1, 64), 1);
        boolean hasTotal = section.has("hosts");
        int perLeaf = hasTotal && !section.has("hosts_per_leaf")
                ? hosts(section) / leaves
                : Values.integer(section.get("hosts_per_leaf"), 1, Topology.MAX_HOSTS);
        int hosts = leaves * perLeaf;
        if (hasTotal && hosts != hosts(section)) {
            throw section.get("hosts")
                    .conflict("counts the hosts of all " + leaves + " leaves, which have as many each");
        }
        if (hosts < 2 || hosts > Topology.MAX_HOSTS || hosts + leaves * spines * parallel > Topology.MAX_CABLES) {
            throw section.refuse("has " + hosts + " hosts and " + (hosts + leaves * spines * parallel)
                    + " links, and may have from 2 to " + Topology.MAX_HOSTS + " and at most " + Topology.MAX_CABLES);
        }
        return Shapes.leafSpine(leaves, spines, perLeaf, parallel, speeds(section));
    }

    private static Topology fatTree(Entry section) {
        int k = Values.integer(section.get("k"), 2, MAX_K);
        if (k % 2 != 0) {
            throw section.get("k").refuse("must be even, since half of a switch's ports face up");
        }
        return Shapes.fatTree(k, speeds(section));
    }

    private static Topology custom(Entry section) {
        int hosts = hosts(section);
        Set<String> switches = new LinkedHashSet<>();
        for (Entry name : section.get("switches").asList()) {
            if (name.text().matches("h?\\d+") || !switches.add(Values.name(name))) {
                throw name.refuse(Entry.quote(name.text()) + " is the name of a host or of another switch");
            }
        }
        Entry links = section.get("links");
        if (switches.size() > Topology.MAX_SWITCHES || links.asList().size() > Topology.MAX_CABLES) {
            throw section.refuse(
                    "may have at most " + Topology.MAX_SWITCHES + " switches and " + Topology.MAX_CABLES + " links");
        }
        Nodes nodes = new Nodes(new Topology(hosts, List.copyOf(switches), List.of(), List.of()));
        Shapes.Speeds speeds = speeds(section);
        List<Topology.Cable> cables = new ArrayList<>();
        for (Entry link : links.asList()) {
            int a = nodes.node(link, endsOf(link).get(0));
            int b = nodes.node(link, endsOf(link).get(1));
            if (a == b || Math.max(a, b) < hosts) {
                throw link.refuse("a link joins a switch to a host or to another switch");
            }
            Topology.Cable usual = Math.min(a, b) < hosts
                    ? new Topology.Cable(a, b, speeds.hostBps(), speeds.hostDelayNs())
                    : new Topology.Cable(a, b, speeds.uplinkBps(), speeds.uplinkDelayNs());
            cables.add(changed(usual, link));
        }
        Topology topology = new Topology(hosts, List.copyOf(switches), cables, List.of());
        List<List<Topology.CableEnd>> ends = topology.ends();
        for (int host = 0; host < hosts; host++) {
            if (ends.get(host).isEmpty() || ends.get(host).size() > Topology.MAX_PLANES) {
                throw links.refuse("each host needs one link, or one to each of up to " + Topology.MAX_PLANES
                        + " planes, and h" + host + " has " + ends.get(host).size());
            }
        }
        return topology;
    }

    private static List<String> endsOf(Entry link) {
        return Nodes.twoNames(
                link.isMapping()
                        ? link.allowing(List.of("between", "link", "delay", "cable"))
                                .get("between")
                        : link);
    }

    private static Topology.Cable changed(Topology.Cable cable, Entry link) {
        return link.isMapping()
                ? new Topology.Cable(
                        cable.a(),
                        cable.b(),
                        link.read("link", Values::rateBps, cable.rateBps()),
                        delayNs(link, cable.delayNs()))
                : cable;
    }

    private static List<Topology.StaticRoute> routes(Entry route, Nodes nodes) {
        route.allowing(List.of("at", "to", "via"));
        Topology topology = nodes.topology();
        int at = nodes.node(route.get("at"), route.get("at").text());
        int via = nodes.node(route.get("via"), route.get("via").text());
        if (topology.isHost(at)
                || topology.isHost(via)
                || topology.cablesBetween(at, via).isEmpty()) {
            throw route.refuse("'at' and 'via' must be switches with a link between them");
        }
        return nodes.hosts(route.get("to")).stream()
                .map(host -> new Topology.StaticRoute(at, host, via))
                .toList();
    }
}
