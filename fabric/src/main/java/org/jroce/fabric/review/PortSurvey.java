package org.jroce.fabric.review;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jroce.fabric.review.PortGroup.SwitchProfile;
import org.jroce.fabric.scenario.Scenario;
import org.jroce.fabric.scenario.SwitchSettings;
import org.jroce.fabric.switching.PortSettings;
import org.jroce.fabric.topology.Topology;

/**
 * Sorts a network's switch ports into groups. The readers give equal settings as one object, so this compares them by
 * identity, which is much quicker than by value.
 */
final class PortSurvey {
    private final Scenario scenario;
    private final Topology topology;
    private final List<List<Topology.CableEnd>> ends;
    private final List<SwitchProfile> profiles = new ArrayList<>();
    private final IdentityHashMap<Object, Integer> ids = new IdentityHashMap<>();

    /** For each cable, the number of its port at end A and then that at end B. */
    private final int[] portNumbers;

    private record GroupKey(int settings, double rateBps, long delayNs, int owner, int peerSettings, int peerOwner) {}

    private PortSurvey(Scenario scenario) {
        this.scenario = scenario;
        this.topology = scenario.topology();
        this.ends = topology.ends();
        this.portNumbers = new int[2 * topology.cables().size()];
        Map<SwitchProfile, SwitchProfile> known = new HashMap<>();
        for (int node = topology.hosts(); node < topology.nodes(); node++) {
            profiles.add(known.computeIfAbsent(profileOf(node), profile -> profile));
            for (int port = 0; port < ends.get(node).size(); port++) {
                portNumbers[indexOf(ends.get(node).get(port).cable(), node)] = port;
            }
        }
    }

    static List<PortGroup> of(Scenario scenario) {
        return new PortSurvey(scenario).groups();
    }

    /** For a long list of few objects. */
    static <T> List<T> distinct(List<T> settings) {
        Set<T> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        return settings.stream().filter(seen::add).distinct().toList();
    }

    private SwitchProfile profileOf(int node) {
        SwitchSettings own = settingsOf(node);
        return new SwitchProfile(
                own.bufferBytes()
                        - own.ports().stream()
                                .mapToLong(PortSettings::headroomBytes)
                                .sum(),
                own.balancing(),
                (int) ends.get(node).stream()
                        .filter(end -> !topology.isHost(end.peer()))
                        .count(),
                ends.get(node).stream()
                        .map(end -> topology.cables().get(end.cable()).rateBps())
                        .sorted(Comparator.reverseOrder())
                        .toList(),
                distinct(own.ports()));
    }

    private List<PortGroup> groups() {
        Map<GroupKey, PortGroup> groups = new LinkedHashMap<>();
        for (int node = topology.hosts(); node < topology.nodes(); node++) {
            SwitchProfile owner = profiles.get(node - topology.hosts());
            for (Topology.CableEnd end : ends.get(node)) {
                Topology.Cable cable = topology.cables().get(end.cable());
                PortSettings own = portAt(node, end.cable());
                boolean toHost = topology.isHost(end.peer());
                GroupKey key = new GroupKey(
                        idOf(own),
                        cable.rateBps(),
                        cable.delayNs(),
                        idOf(owner),
                        idOf(toHost ? scenario.hosts().get(end.peer()) : portAt(end.peer(), end.cable())),
                        toHost ? -1 : idOf(profiles.get(end.peer() - topology.hosts())));
                groups.computeIfAbsent(
                                key,
                                absent -> new PortGroup(
                                        own, cable.rateBps(), cable.delayNs(), owner, peerOf(end), new ArrayList<>()))
                        .names()
                        .add(topology.nameOf(node) + ">" + end.name());
            }
        }
        return List.copyOf(groups.values());
    }

    private PortGroup.FarEnd peerOf(Topology.CableEnd end) {
        return topology.isHost(end.peer())
                ? new PortGroup.FarNic(scenario.hosts().get(end.peer()))
                : new PortGroup.FarPort(portAt(end.peer(), end.cable()), profiles.get(end.peer() - topology.hosts()));
    }

    private PortSettings portAt(int node, int cable) {
        return settingsOf(node).ports().get(portNumbers[indexOf(cable, node)]);
    }

    private SwitchSettings settingsOf(int node) {
        return scenario.switches().get(node - topology.hosts());
    }

    private int indexOf(int cable, int node) {
        return 2 * cable + (topology.cables().get(cable).a() == node ? 0 : 1);
    }

    private int idOf(Object settings) {
        return ids.computeIfAbsent(settings, absent -> ids.size());
    }
}
