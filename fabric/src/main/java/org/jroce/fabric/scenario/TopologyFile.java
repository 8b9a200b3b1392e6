package org.jroce.fabric.scenario;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jroce.core.units.Time;
import org.jroce.fabric.document.ColumnFile;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.Values;
import org.jroce.fabric.result.SimFinding;
import org.jroce.fabric.topology.Topology;
import org.jroce.report.Cells;

/**
 * A topology file of HPCC's ns-3 model or of one of its forks. It has a line of counts, the IDs of the switches, and a
 * line for each link. Node 5 becomes {@code h5} or {@code s5}.
 */
final class TopologyFile {
    private static final int HPCC_COLUMNS = 3;
    private static final int SIMAI_COLUMNS = 6;
    private static final int HPCC_MTU_BYTES = 1000;
    private static final int SIMAI_MTU_BYTES = 9000;
    private static final String FIRST_LINE =
            "'NODES SWITCHES LINKS', or SimAI's 'NODES GPUS_PER_SERVER NVSWITCHES SWITCHES LINKS GPU_TYPE'";

    /** NVSwitches and their links count here, and not towards the limits of a topology. */
    private static final int MAX_COUNT = 1_000_000;

    private final ColumnFile file;
    private final BitSet nvSwitches = new BitSet();
    private final BitSet switches = new BitSet();
    private final BitSet hosts = new BitSet();
    private final BitSet multihomed = new BitSet();

    /** Their ends are still the file's IDs. */
    private final List<Topology.Cable> links = new ArrayList<>();

    private final List<ScheduledFault> losses = new ArrayList<>();
    private final List<SimFinding> notices = new ArrayList<>();
    private int nodes;

    private TopologyFile(ColumnFile file) {
        this.file = file;
    }

    static TopologyReader.NetworkLayout read(Entry name) {
        try (ColumnFile file = new ColumnFile(name)) {
            return new TopologyFile(file).readAll();
        }
    }

    private TopologyReader.NetworkLayout readAll() {
        file.next();
        boolean isSimAi = file.columns() == SIMAI_COLUMNS;
        file.requireColumns(HPCC_COLUMNS, isSimAi ? SIMAI_COLUMNS : HPCC_COLUMNS, FIRST_LINE);
        nodes = (int) file.wholeNumber(0, "NODES", 3, MAX_COUNT);
        int nvSwitchCount = isSimAi ? (int) file.wholeNumber(2, "NVSWITCHES", 0, nodes) : 0;
        int switchCount = (int) file.wholeNumber(isSimAi ? 3 : 1, "SWITCHES", 1, Topology.MAX_SWITCHES);
        int linkCount = (int) file.wholeNumber(isSimAi ? 4 : 2, "LINKS", 2, MAX_COUNT);
        int hostCount = nodes - nvSwitchCount - switchCount;
        if (hostCount < 2 || hostCount > Topology.MAX_HOSTS) {
            throw file.refuse("these counts leave " + Cells.count(Math.max(0, hostCount), "host")
                    + ", and a network may have from 2 to " + Topology.MAX_HOSTS);
        }
        readSwitches(nvSwitchCount, nvSwitchCount + switchCount);
        for (int link = 1; link <= linkCount; link++) {
            file.next();
            file.requireColumns(4, 5, "link " + link + " of " + linkCount + ", as in '0 1 100Gbps 0.001ms 0'");
            readLink();
        }
        if (hosts.cardinality() < 2) {
            throw file.refuse("fewer than two hosts have a link to a switch");
        }
        noteWhatIsLeftOut(hostCount);
        return new TopologyReader.NetworkLayout(
                topology(), losses, notices, isSimAi ? SIMAI_MTU_BYTES : HPCC_MTU_BYTES);
    }

    /** The NVSwitches come first, and the list may run over several lines. */
    private void readSwitches(int nvSwitchCount, int count) {
        int listed = 0;
        while (listed < count) {
            file.next();
            String form = "the IDs of the switches (" + (count - listed) + (listed > 0 ? " more)" : " of them)");
            file.requireColumns(1, count - listed, form);
            for (int column = 0; column < file.columns(); column++) {
                if (!file.isWholeNumber(column)) {
                    file.requireColumns(0, 0, form);
                }
                int id = node(column);
                if (switches.get(id) || nvSwitches.get(id)) {
                    throw file.refuse("switch " + id + " is listed twice, or the first line counts too many switches");
                }
                (listed++ < nvSwitchCount ? nvSwitches : switches).set(id);
            }
        }
    }

    private int node(int column) {
        return (int) file.wholeNumber(column, "node", 0, nodes - 1);
    }

    private void readLink() {
        int a = node(0);
        int b = node(1);
        if (nvSwitches.get(a) || nvSwitches.get(b)) {
            return;
        }
        Topology.Cable link = new Topology.Cable(
                a, b, Values.rateBps(file.entry(2, "rate")), TopologyReader.delayNs(file.entry(3, "delay")));
        double lossRate = file.columns() > 4 ? file.decimal(4, "error rate", 1) : 0;
        if (a == b || !(switches.get(a) || switches.get(b))) {
            throw file.refuse("a link joins a switch to a host or to another switch, and this one joins "
                    + (a == b ? "node " + a + " to itself" : "the hosts " + a + " and " + b));
        }
        int lower = switches.get(a) ? b : a;
        if (hosts.get(lower)) {
            multihomed.set(lower);
            return;
        }
        hosts.set(lower, !switches.get(lower));
        if (links.size() == Topology.MAX_CABLES) {
            throw file.refuse("a network may have at most " + Topology.MAX_CABLES + " links");
        }
        if (lossRate > 0) {
            losses.add(
                    new ScheduledFault.Loss(new ScheduledFault.Span(0, Time.NEVER), List.of(links.size()), lossRate));
        }
        links.add(link);
    }

    private void noteWhatIsLeftOut(int hostCount) {
        if (!nvSwitches.isEmpty()) {
            note("The NVSwitches of " + file.path() + " and their links are left out, since NVLink is not simulated."
                    + " Flows between two GPUs of one server go through the network.");
        }
        if (!multihomed.isEmpty()) {
            note(file.path() + " gives several links to " + Cells.count(multihomed.cardinality(), "host")
                    + ", such as h" + multihomed.nextSetBit(0) + ". A simulated NIC has one port, so each keeps only"
                    + " its first link, and has only that link's rate.");
        }
        if (hosts.cardinality() < hostCount) {
            note(file.path() + " gives no link to " + Cells.count(hostCount - hosts.cardinality(), "host")
                    + ". Such hosts are left out.");
        }
        if (file.next() && file.isWholeNumber(0)) {
            note("The links from " + file.origin() + " on are left out, since the first line does not count them.");
        }
    }

    private void note(String text) {
        notices.add(new SimFinding("left_out", text, List.of()));
    }

    private Topology topology() {
        int[] numbers = new int[nodes];
        int[] ids = IntStream.concat(hosts.stream(), switches.stream()).toArray();
        IntStream.range(0, ids.length).forEach(number -> numbers[ids[number]] = number);
        return new Topology(
                hosts.stream().boxed().toList(),
                switches.stream().mapToObj(id -> "s" + id).toList(),
                links.stream()
                        .map(link -> new Topology.Cable(
                                numbers[link.a()], numbers[link.b()], link.rateBps(), link.delayNs()))
                        .toList(),
                List.of(),
                Topology.Servers.NONE);
    }
}
