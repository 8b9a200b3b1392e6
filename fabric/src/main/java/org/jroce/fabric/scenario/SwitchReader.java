package org.jroce.fabric.scenario;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jroce.core.units.Time;
import org.jroce.core.units.Units;
import org.jroce.fabric.cable.Wire;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.Values;
import org.jroce.fabric.switching.PortSettings;
import org.jroce.fabric.topology.Topology;

/** The sections {@code switch}, for all switches, and {@code switches}, for those whose names match. */
public final class SwitchReader {
    private static final long DEFAULT_BUFFER_BYTES = 12_000_000;
    private static final long MAX_BUFFER_BYTES = 1L << 32;
    private static final long DEFAULT_FLOWLET_GAP_NS = 50 * Time.MICROSECOND_NS;
    private static final String[] OWN_KEYS = {"buffer", "balancing", "flowlet_gap", "ports"};

    private final Entry section;
    private final int longestFrameBytes;

    /** Most ports have the same settings, so each distinct kind is read only once. */
    private final Map<List<Object>, PortSettings> known = new HashMap<>();

    /** A port, before it has settings. */
    public record PortSpec(String name, double rateBps, long delayNs) {}

    public SwitchReader(Entry section, int longestFrameBytes) {
        this.section = section.allowing(
                Stream.concat(Stream.of(OWN_KEYS), PortReader.KEYS.stream()).toList());
        this.longestFrameBytes = longestFrameBytes;
    }

    static List<SwitchSettings> readAll(Entry root, Topology topology, int longestFrameBytes) {
        Entry exceptions = root.section("switches");
        requireEachToMatch(exceptions, topology.switches(), "switch");
        List<List<Topology.CableEnd>> ends = topology.ends();
        Map<List<String>, SwitchReader> readers = new LinkedHashMap<>();
        List<SwitchSettings> switches = new ArrayList<>();
        Map<String, Set<String>> portsByPattern = new HashMap<>();
        Set<String> allPorts = new LinkedHashSet<>();
        for (int node = topology.hosts(); node < topology.nodes(); node++) {
            List<PortSpec> specs = ends.get(node).stream()
                    .map(end -> new PortSpec(
                            end.name(),
                            topology.cables().get(end.cable()).rateBps(),
                            topology.cables().get(end.cable()).delayNs()))
                    .toList();
            List<String> patterns = matching(exceptions, topology.nameOf(node));
            List<String> names = specs.stream().map(PortSpec::name).toList();
            allPorts.addAll(names);
            for (String pattern : patterns) {
                if (!names.isEmpty()) {
                    portsByPattern
                            .computeIfAbsent(pattern, key -> new LinkedHashSet<>())
                            .addAll(names);
                }
            }
            SwitchReader reader = readers.computeIfAbsent(
                    patterns,
                    key -> new SwitchReader(merge(root.section("switch"), exceptions, key), longestFrameBytes));
            switches.add(reader.read(topology.nameOf(node), specs));
        }
        requireEachToMatch(root.section("switch").section("ports"), allPorts, "port");
        portsByPattern.forEach(
                (pattern, ports) -> requireEachToMatch(exceptions.get(pattern).section("ports"), ports, "port"));
        return switches;
    }

    public SwitchSettings read(String name, List<PortSpec> specs) {
        long bufferBytes = section.read(
                "buffer", entry -> Values.bytes(entry, longestFrameBytes, MAX_BUFFER_BYTES), DEFAULT_BUFFER_BYTES);
        List<PortSettings> ports = specs.stream().map(this::read).toList();
        long headroomBytes =
                ports.stream().mapToLong(PortSettings::headroomBytes).sum();
        if (headroomBytes + longestFrameBytes > bufferBytes) {
            throw section.section("buffer")
                    .conflict("the headroom of " + name + " takes " + Units.formatBytes(headroomBytes)
                            + ", which leaves nothing of a buffer of " + Units.formatBytes(bufferBytes));
        }
        String balancing = section.read(
                "balancing", entry -> Values.oneOf(entry, List.of("ecmp", "spray", "flowlet", "adaptive")), "ecmp");
        return new SwitchSettings(
                bufferBytes,
                SwitchSettings.Balancing.valueOf(balancing.toUpperCase(Locale.ROOT)),
                section.read("flowlet_gap", entry -> Values.timeNs(entry, 1), DEFAULT_FLOWLET_GAP_NS),
                ports);
    }

    private PortSettings read(PortSpec spec) {
        Entry exceptions = section.section("ports");
        List<String> patterns = matching(exceptions, spec.name);
        long headroomBytes = Wire.headroomBytes(spec.rateBps, spec.delayNs, longestFrameBytes);
        return known.computeIfAbsent(
                List.of(patterns, spec.rateBps, headroomBytes),
                key -> new PortReader(spec.rateBps, headroomBytes, longestFrameBytes)
                        .read(merge(section.without(OWN_KEYS), exceptions, patterns)));
    }

    /** The section {@code switch}, with the changes that {@code switches} has for this one. */
    public static Entry keysOf(Entry root, String switchName) {
        Entry exceptions = root.section("switches");
        return merge(root.section("switch"), exceptions, matching(exceptions, switchName));
    }

    /** A switch's keys, with the changes that {@code ports} has for this one. */
    public static Entry keysOfPort(Entry ofSwitch, String portName) {
        Entry exceptions = ofSwitch.section("ports");
        return merge(ofSwitch.without(OWN_KEYS), exceptions, matching(exceptions, portName));
    }

    /** A port outside any network. With no cable and no frames, its automatic headroom is 0. */
    public static PortSettings readPort(Entry ofSwitch, double rateBps) {
        return new PortReader(rateBps, 0, 0).read(ofSwitch.without(OWN_KEYS));
    }

    private static Entry merge(Entry base, Entry exceptions, List<String> patterns) {
        return patterns.stream()
                .map(pattern -> exceptions.get(pattern).without())
                .reduce(base.without(), Entry::mergedWith);
    }

    private static List<String> matching(Entry exceptions, String name) {
        return exceptions.asMapping().keySet().stream()
                .filter(pattern -> matches(pattern, name))
                .toList();
    }

    /** A pattern is a name, or the start of one and a star. A name also stands for the parallel links to it. */
    static boolean matches(String pattern, String name) {
        if (pattern.endsWith("*")) {
            return name.startsWith(pattern.substring(0, pattern.length() - 1));
        }
        return name.equals(pattern) || name.startsWith(pattern + "/") || pattern.equals(name + "/1");
    }

    public static void requireEachToMatch(Entry exceptions, Collection<String> names, String what) {
        exceptions.asMapping().forEach((pattern, entry) -> {
            if (names.stream().noneMatch(name -> matches(pattern, name))) {
                throw entry.refuse("no " + what + " has this name" + Entry.choices(pattern, names));
            }
        });
    }
}
