package org.jroce.fabric.scenario;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jroce.cc.Algorithm;
import org.jroce.cc.CongestionSettings;
import org.jroce.cc.DcqcnSettings;
import org.jroce.core.units.TimeoutCode;
import org.jroce.core.units.Units;
import org.jroce.core.wire.DscpMap;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.PathMtu;
import org.jroce.core.wire.TrafficClass;
import org.jroce.fabric.cable.PacketPool;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.NumberLists;
import org.jroce.fabric.document.Values;
import org.jroce.fabric.document.YamlReader;
import org.jroce.fabric.host.HostSettings;
import org.jroce.fabric.switching.PortSettings;
import org.jroce.fabric.topology.Paths;
import org.jroce.fabric.topology.Topology;
import org.jroce.transport.delivery.ExtensionSettings;
import org.jroce.transport.engine.PfcSettings;
import org.jroce.transport.qp.NicSettings;
import org.jroce.transport.schedule.SendWindow;

/** The sections {@code nic}, for all hosts, and {@code nics}, for some. */
final class NicReader {
    private static final List<String> KEYS = List.of(
            "mtu",
            "base_rtt",
            "recovery",
            "spray",
            "pfc",
            "storm_watchdog",
            "timeout",
            "retries",
            "window",
            "dscp",
            "weights",
            "receive_rate",
            "receive_buffer");
    private static final int DEFAULT_MTU_BYTES = 1024;
    private static final int DEFAULT_TIMEOUT_CODE = 14;

    private static final int DEFAULT_SPRAY_PORTS = 128;
    private static final int MAX_RETRIES = 7;
    private static final long DEFAULT_RECEIVE_BUFFER_BYTES = 256_000;

    /** A plan is for real hosts, so it starts from the wire's defaults, in the simulator too. */
    private static final Entry ON_REAL_HOSTS =
            YamlReader.readValue("the defaults", "{window: 128, base_rtt: 1ms, dcqcn: {preset: software}}");

    private final Topology topology;
    private final CongestionReader congestion;
    private final List<Entry> byHost;

    /** 0 until a NIC needs it, since it takes a search of the whole network. */
    private long longestRoundTripNs;

    NicReader(Entry root, Nodes nodes) {
        this.topology = nodes.topology();
        this.congestion = new CongestionReader(root);
        List<String> keys = Stream.concat(congestion.keys(), KEYS.stream()).toList();
        congestion.keys().filter(KEYS::contains).forEach(name -> {
            throw new IllegalArgumentException(
                    "--plugin: nic." + name + " is a key already, so the class needs another name");
        });
        Entry forAll = root.section("nic").allowing(keys).without();
        this.byHost = new ArrayList<>(
                Collections.nCopies(topology.hosts(), root.has("hosts") ? ON_REAL_HOSTS.mergedWith(forAll) : forAll));
        root.section("nics").asMapping().forEach((hosts, own) -> {
            Map<Entry, Entry> merged = new HashMap<>();
            for (int host : nodes.hosts(own, hosts)) {
                Entry changes = own.allowing(keys).without();
                byHost.set(host, merged.computeIfAbsent(byHost.get(host), base -> base.mergedWith(changes)));
            }
        });
    }

    int longestFrameBytes() {
        return byHost.stream()
                        .distinct()
                        .mapToInt(nic -> mtuBytes(nic) + longestJethBytes(nic))
                        .max()
                        .orElseThrow()
                + Frame.MAX_OVERHEAD_BYTES;
    }

    private int longestJethBytes(Entry nic) {
        return NicSettings.longestJethBytes(
                CongestionSettings.of(congestion.algorithm(nic), DcqcnSettings.DEFAULT), extension(nic, false));
    }

    /**
     * A NIC takes its lossless priorities, DSCP map and weights from the port that it is plugged into, as with DCBX.
     */
    List<HostSettings> readAll(List<SwitchSettings> switches) {
        List<List<Topology.CableEnd>> ends = topology.ends();
        HostSettings[] hosts = new HostSettings[topology.hosts()];
        // Equal settings are nearly always one object, and to hash them whole would take longer than to read them.
        IdentityHashMap<Entry, IdentityHashMap<PortSettings, HostSettings>> known = new IdentityHashMap<>();
        boolean switchesReorder = switches.stream().anyMatch(each -> each.balancing() != SwitchSettings.Balancing.ECMP);
        for (int node = topology.hosts(); node < topology.nodes(); node++) {
            for (int port = 0; port < ends.get(node).size(); port++) {
                int peer = ends.get(node).get(port).peer();
                PortSettings plugged =
                        switches.get(node - topology.hosts()).ports().get(port);
                if (topology.isHost(peer) && hosts[peer] == null) {
                    hosts[peer] = known.computeIfAbsent(byHost.get(peer), nic -> new IdentityHashMap<>())
                            .computeIfAbsent(plugged, key -> read(byHost.get(peer), plugged, switchesReorder));
                }
            }
        }
        return List.of(hosts);
    }

    private HostSettings read(Entry nic, PortSettings port, boolean switchesReorder) {
        int losslessPriorities = port.losslessPriorities();
        Algorithm algorithm = congestion.algorithm(nic);
        ExtensionSettings extension = extension(nic, switchesReorder);
        long baseRttNs = nic.read("base_rtt", time -> time.is("auto") ? 0 : Values.timeNs(time, 1), 0L);
        boolean needsBaseRtt = algorithm.readsSetup() || extension.isSelective();
        return new HostSettings(
                mtuBytes(nic),
                algorithm,
                CongestionReader.dcqcn(nic),
                extension,
                baseRttNs == 0 && needsBaseRtt ? longestRoundTripNs() : baseRttNs,
                nic.read("pfc", pfc -> Values.isOn(pfc) ? losslessPriorities : priorities(pfc), losslessPriorities),
                nic.read("storm_watchdog", NicReader::timeNsOrOff, PfcSettings.DEFAULT_STORM_NS),
                nic.read("timeout", NicReader::timeoutCode, DEFAULT_TIMEOUT_CODE),
                nic.read("retries", retries -> Values.integer(retries, 0, MAX_RETRIES), MAX_RETRIES),
                nic.read("window", size -> Values.isOff(size) ? 0 : Values.integer(size, 0, SendWindow.MAX_PACKETS), 0),
                nic.read("receive_rate", Values::rateBps, Double.POSITIVE_INFINITY),
                nic.read(
                        "receive_buffer",
                        size -> Values.bytes(size, 4L * Frame.MAX_BYTES, 1L << 30),
                        DEFAULT_RECEIVE_BUFFER_BYTES),
                nic.read("dscp", exceptions -> new DscpMap(PortReader.priorityOfDscp(exceptions)), port.dscpMap()),
                nic.read("weights", NicReader::weights, port.weightsForNic()));
    }

    private static ExtensionSettings extension(Entry nic, boolean switchesReorder) {
        boolean isSelective = nic.read("recovery", name -> Values.read(name, ExtensionSettings::isSelective), false);
        int sprayPorts = nic.read("spray", NicReader::sprayPorts, 1);
        if (sprayPorts > 1 && !isSelective) {
            throw nic.get("spray").conflict("spraying reorders packets, so it needs recovery: selective");
        }
        return new ExtensionSettings(isSelective, sprayPorts, switchesReorder || sprayPorts > 1);
    }

    private static int sprayPorts(Entry spray) {
        if (Values.isOff(spray) || spray.is("0", "1")) {
            return 1;
        }
        return Values.isOn(spray) ? DEFAULT_SPRAY_PORTS : Values.integer(spray, 1, ExtensionSettings.MAX_SPRAY_PORTS);
    }

    /** For a full packet and its feedback. */
    private long longestRoundTripNs() {
        if (longestRoundTripNs == 0) {
            longestRoundTripNs = new Paths(topology)
                    .longestRoundTripNs(
                            Frame.lineBytesOf(longestFrameBytes()), Frame.lineBytesOf(Frame.MAX_OVERHEAD_BYTES));
        }
        return longestRoundTripNs;
    }

    private static Map<Integer, Integer> weights(Entry section) {
        if (section.is("strict")) {
            return Map.of();
        }
        Map<Integer, Integer> weights = new TreeMap<>();
        section.asMapping()
                .forEach((priority, weight) -> weights.put(
                        Values.integer(
                                new Entry(weight.origin(), weight.key(), priority, null, Map.of()),
                                0,
                                TrafficClass.PRIORITIES - 1),
                        PortReader.weight(weight)));
        return weights;
    }

    private static long timeNsOrOff(Entry time) {
        return Values.isOff(time) ? 0 : Values.timeNs(time, 1);
    }

    private static int mtuBytes(Entry nic) {
        return nic.read("mtu", mtu -> Values.read(mtu, NicReader::payloadBytes), DEFAULT_MTU_BYTES);
    }

    /** The ns-3 models use whole thousands. Other sizes are refused, because 1500 is more likely a link's MTU. */
    private static int payloadBytes(String text) {
        int bytes = (int) Math.min(Units.parseBytes(text), Integer.MAX_VALUE);
        if (bytes > 0 && bytes <= PacketPool.MAX_SIMULATED_MTU_BYTES && bytes % 1000 == 0) {
            return bytes;
        }
        try {
            return PathMtu.require(bytes);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    e.getMessage() + ". A simulation also takes 1000, 2000 and so on to 9000", e);
        }
    }

    private static int priorities(Entry entry) {
        return Values.isOff(entry)
                ? 0
                : NumberLists.read(entry, TrafficClass.PRIORITIES - 1).stream()
                        .mapToInt(priority -> 1 << priority)
                        .reduce(0, (some, more) -> some | more);
    }

    private static int timeoutCode(Entry entry) {
        long timeoutNs = timeNsOrOff(entry);
        return timeoutNs == 0 ? 0 : TimeoutCode.atLeast(timeoutNs);
    }
}
