package org.jroce.fabric.scenario;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jroce.core.units.Time;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.Values;
import org.jroce.fabric.topology.Shapes;
import org.jroce.fabric.topology.Topology;
import org.jroce.report.Cells;

/** The section {@code topology} with {@code kind: rail}. */
final class RailReader {
    static final List<String> KEYS = List.of(
            "servers",
            "nics_per_server",
            "rail_optimised",
            "rail_optimized",
            "hosts_per_leaf",
            "oversubscription",
            "spines",
            "tiers",
            "servers_per_pod",
            "core_oversubscription",
            "planes",
            "server_link",
            "server_delay");

    private static final int DEFAULT_NICS = 8;
    private static final int MAX_NICS = 128;

    /** Half of a switch with 64 ports. */
    private static final int DEFAULT_HOSTS_PER_LEAF = 32;

    private static final int MAX_HOSTS_PER_LEAF = 1024;

    /** 450 GB/s, which is what an H100 can send over NVLink. */
    private static final double DEFAULT_SERVER_BPS = 3.6e12;

    private static final Pattern RATIO = Pattern.compile("(\\d{1,3}(?:\\.\\d{1,3})?)(?:\\h*:\\h*([1-9]\\d{0,2}))?");

    private final Entry section;
    private final int servers;
    private final int nics;
    private final int rails;
    private final int hostsPerLeaf;

    private RailReader(Entry section) {
        this.section = section;
        this.servers = Values.integer(section.get("servers"), 1, Topology.MAX_HOSTS);
        this.nics = section.read("nics_per_server", count -> Values.integer(count, 1, MAX_NICS), DEFAULT_NICS);
        boolean isOptimised =
                Stream.of("rail_optimised", "rail_optimized").allMatch(key -> section.read(key, Values::onOrOff, true));
        this.rails = isOptimised ? nics : 1;
        this.hostsPerLeaf = section.read(
                "hosts_per_leaf",
                count -> Values.integer(count, 1, MAX_HOSTS_PER_LEAF),
                Math.min(DEFAULT_HOSTS_PER_LEAF, servers * nics / rails));
    }

    static Topology read(Entry section, Shapes.Speeds speeds) {
        return new RailReader(section).read(speeds);
    }

    private Topology read(Shapes.Speeds speeds) {
        int hosts = servers * nics;
        if (hosts < 2 || hosts > Topology.MAX_HOSTS) {
            throw section.refuse("has " + Cells.count(hosts, "NIC") + ", and may have from 2 to " + Topology.MAX_HOSTS);
        }
        int planes = section.read("planes", count -> Values.integer(count, 1, Topology.MAX_PLANES), 1);
        Shapes.RailPlane plane =
                plane(uplinks("oversubscription", hostsPerLeaf * speeds.hostBps() / speeds.uplinkBps()));
        long links = planes * (hosts + plane.uplinks());
        if (planes * plane.switches() > Topology.MAX_SWITCHES || links > Topology.MAX_CABLES) {
            throw section.refuse("has " + planes * plane.switches() + " switches and " + links
                    + " links, and may have at most " + Topology.MAX_SWITCHES + " and " + Topology.MAX_CABLES);
        }
        return Shapes.rail(hosts, planes, plane, insideServers(), speeds);
    }

    private Topology.Servers insideServers() {
        long delayNs = section.read("server_delay", TopologyReader::delayNs, Time.MICROSECOND_NS);
        return nics == 1 || section.read("server_link", Values::isOff, false)
                ? Topology.Servers.NONE
                : new Topology.Servers(nics, section.read("server_link", Values::rateBps, DEFAULT_SERVER_BPS), delayNs);
    }

    /** Spines and cores have twice as many ports as a leaf has hosts, where the numbers allow it. */
    private Shapes.RailPlane plane(int uplinksPerLeaf) {
        int leaves = leavesFor(servers);
        int ports = 2 * Math.max(hostsPerLeaf, uplinksPerLeaf);
        if (section.read("tiers", count -> Values.integer(count, 2, 3), 2) == 2) {
            Stream.of("servers_per_pod", "core_oversubscription")
                    .filter(section::has)
                    .forEach(key -> {
                        throw section.get(key).conflict("needs tiers: 3");
                    });
            int spines = spines(uplinksPerLeaf, leaves, ports);
            return new Shapes.RailPlane(rails, hostsPerLeaf, leaves, leaves, uplinksPerLeaf, spines, 0, 0);
        }
        int leavesPerPod = section.read(
                "servers_per_pod", this::leavesPerPod, Math.max(1, Math.min(ports, leaves) / 2 / rails) * rails);
        int spines = spines(uplinksPerLeaf, leavesPerPod, ports / 2);
        int uplinksPerSpine = uplinks("core_oversubscription", (double) leavesPerPod * uplinksPerLeaf / spines);
        int cores = fewestSwitches(uplinksPerSpine, (leaves + leavesPerPod - 1) / leavesPerPod, ports);
        return new Shapes.RailPlane(
                rails, hostsPerLeaf, leaves, leavesPerPod, uplinksPerLeaf, spines, uplinksPerSpine, cores);
    }

    private int leavesFor(int someServers) {
        int hostsPerSet = hostsPerLeaf * rails;
        return (someServers * nics + hostsPerSet - 1) / hostsPerSet * rails;
    }

    private int leavesPerPod(Entry serversPerPod) {
        int count = Values.integer(serversPerPod, 1, servers);
        if (count * nics % (hostsPerLeaf * rails) != 0) {
            throw serversPerPod.conflict(
                    count + " servers do not fill whole leaves of " + hostsPerLeaf + " hosts; see hosts_per_leaf");
        }
        return leavesFor(count);
    }

    private int spines(int uplinksPerLeaf, int leaves, int ports) {
        int spines = section.read(
                "spines",
                count -> Values.integer(count, 1, Topology.MAX_SWITCHES),
                fewestSwitches(uplinksPerLeaf, leaves, ports));
        if (uplinksPerLeaf % spines != 0) {
            throw section.get("spines").conflict("must divide the " + uplinksPerLeaf + " uplinks of a leaf");
        }
        return spines;
    }

    /** Each lower switch has as many links to each upper one. */
    private static int fewestSwitches(int uplinksEach, int lowerSwitches, int ports) {
        return IntStream.rangeClosed(1, uplinksEach)
                .filter(count -> uplinksEach % count == 0 && (long) lowerSwitches * uplinksEach / count <= ports)
                .findFirst()
                .orElse(uplinksEach);
    }

    /** @param enough how many uplinks would carry all that can come from below */
    private int uplinks(String key, double enough) {
        double uplinks = enough / section.read(key, RailReader::ratio, 1.0);
        if (uplinks > Topology.MAX_CABLES) {
            throw section.refuse("has more than " + Topology.MAX_CABLES + " links");
        }
        if (section.has(key) && (Math.abs(uplinks - Math.rint(uplinks)) > 0.01 * uplinks)) {
            throw section.get(key)
                    .conflict(String.format(
                            Locale.ROOT,
                            "would give a switch %.2f uplinks. It needs a whole number, as with %.3g:1",
                            uplinks,
                            enough / Math.ceil(uplinks)));
        }
        return (int) (section.has(key) ? Math.rint(uplinks) : Math.ceil(uplinks));
    }

    private static double ratio(Entry entry) {
        Matcher ratio = RATIO.matcher(entry.text());
        if (!ratio.matches() || Double.parseDouble(ratio.group(1)) == 0) {
            throw entry.refuse(
                    "must be the rate down to the rate up, such as 2:1 or 2, not " + Entry.quote(entry.text()));
        }
        return Double.parseDouble(ratio.group(1)) / (ratio.group(2) == null ? 1 : Integer.parseInt(ratio.group(2)));
    }
}
