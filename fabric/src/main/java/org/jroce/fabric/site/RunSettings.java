package org.jroce.fabric.site;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.Values;
import org.jroce.fabric.host.HostSettings;
import org.jroce.fabric.scenario.Scenario;
import org.jroce.fabric.scenario.SwitchReader;
import org.jroce.fabric.scenario.SwitchSettings;
import org.jroce.fabric.topology.Topology;

/**
 * What an export takes from a scenario: one switch that has hosts, and one NIC.
 *
 * @param bufferBytes 0 if the scenario gives none
 * @param uplink if the switch has none, what one would be like, with a count of 0
 */
record RunSettings(Entry root, long bufferBytes, RunPort host, RunPort uplink, HostSettings nic) {
    private static final Pattern LENGTH = Pattern.compile("(?i)([\\d.]+)\\h*(k?)m(et.*)?");

    static RunSettings of(Entry root, Caveats caveats) {
        Scenario scenario = Scenario.of(root);
        Topology topology = scenario.topology();
        List<List<Topology.CableEnd>> ends = topology.ends();
        int node = ends.get(0).stream()
                .map(Topology.CableEnd::peer)
                .max(Comparator.comparing(
                        peer -> ends.get(peer).stream().anyMatch(end -> !topology.isHost(end.peer()))))
                .orElseThrow();
        SwitchSettings leaf = scenario.switches().get(node - topology.hosts());
        Entry section = SwitchReader.keysOf(root, topology.nameOf(node));
        Entry links = root.section("topology");
        long cableMetres = links.read("cable", RunSettings::metres, 0L);
        long uplinkMetres = links.read("uplink_cable", RunSettings::metres, cableMetres);
        Map<Boolean, RunPort> byLeadsToHost = new HashMap<>();
        for (int port = 0; port < ends.get(node).size(); port++) {
            Topology.CableEnd end = ends.get(node).get(port);
            boolean isHost = topology.isHost(end.peer());
            RunPort first = byLeadsToHost.getOrDefault(
                    isHost,
                    new RunPort(
                            leaf.ports().get(port),
                            SwitchReader.keysOfPort(section, end.name()),
                            topology.cables().get(end.cable()).rateBps(),
                            isHost ? cableMetres : uplinkMetres,
                            0));
            byLeadsToHost.put(
                    isHost,
                    new RunPort(
                            first.settings(), first.keys(), first.rateBps(), first.cableMetres(), first.count() + 1));
        }
        RunPort host = requireNonNull(byLeadsToHost.get(true));
        RunPort uplink = byLeadsToHost.computeIfAbsent(
                false,
                none -> unusedUplink(section, links.read("uplink", Values::rateBps, host.rateBps()), uplinkMetres));
        explainChoice(root, topology.nameOf(node), topology.nameOf(0), caveats);
        if (scenario.switches().stream().anyMatch(each -> each.balancing() != SwitchSettings.Balancing.ECMP)) {
            caveats.add("switch.balancing is left out: spraying, flowlets and adaptive routing depend on the vendor");
        }
        return new RunSettings(
                root,
                section.has("buffer") ? leaf.bufferBytes() : 0,
                host,
                uplink,
                scenario.hosts().get(0));
    }

    private static RunPort unusedUplink(Entry section, double rateBps, long cableMetres) {
        return new RunPort(SwitchReader.readPort(section, rateBps), section, rateBps, cableMetres, 0);
    }

    /** 0 for a cable that is given as a delay. */
    private static long metres(Entry cable) {
        Matcher length = LENGTH.matcher(cable.text());
        return length.matches()
                ? (long) Math.ceil(
                        Double.parseDouble(length.group(1)) * (length.group(2).isEmpty() ? 1 : 1000))
                : 0;
    }

    private static void explainChoice(Entry root, String leaf, String host, Caveats caveats) {
        if (!root.section("switches").asMapping().isEmpty()) {
            caveats.add("The scenario has several kinds of switch. These settings are those of " + leaf);
        }
        if (!SwitchReader.keysOf(root, leaf)
                .section("ports")
                .without("h*")
                .asMapping()
                .isEmpty()) {
            caveats.add("The scenario sets single ports. These settings are those of the first port to a host, and"
                    + " of the first to a switch");
        }
        if (!root.section("nics").asMapping().isEmpty()) {
            caveats.add("The scenario has several kinds of NIC. These settings are those of " + host);
        }
    }

    /** Whether the scenario says anything of ports between switches, even if it has none. */
    boolean describesUplinks() {
        return uplink.count() > 0
                || root.section("switch").section("ports").has("h*")
                || root.section("topology").has("uplink")
                || root.section("topology").has("uplink_cable");
    }

    boolean nicGives(String key) {
        return root.section("nic").has(key)
                || root.section("nics").asMapping().values().stream().anyMatch(own -> own.has(key));
    }
}
