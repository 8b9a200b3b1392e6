package org.jroce.fabric.review;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jroce.core.wire.DscpMap;
import org.jroce.fabric.host.Marking;
import org.jroce.fabric.scenario.SwitchSettings;
import org.jroce.fabric.switching.PortSettings;

/** Whether traffic is lossless from end to end. A pause names a priority, so both ends of a cable must agree on it. */
final class LosslessRules {
    private final NetworkUse use;
    private final Remarks remarks;

    /** The data that is lossless at some port. */
    private final List<Marking> losslessSomewhere;

    /** A class of traffic, as the two ends of a cable see it. */
    private record Crossing(CableSide sender, CableSide port, boolean fromNic, boolean isTagged) {
        boolean disagrees() {
            return sender.isLossless != port.isLossless || (sender.isLossless && sender.priority != port.priority);
        }
    }

    /** @param byTag whether the priority comes from the VLAN tag, or from the lack of one */
    private record CableSide(int priority, boolean isLossless, boolean byTag) {
        static CableSide of(int priority, int losslessPriorities, boolean byTag) {
            return new CableSide(priority, (losslessPriorities >> priority & 1) != 0, byTag);
        }

        /** A switch keeps the priority that a frame got at the port that it came in by. */
        static CableSide of(Marking marking, PortSettings in, PortSettings out) {
            return of(in.priorityOf(marking.dscp(), marking.vlan()), out.losslessPriorities(), in.trustsVlan());
        }
    }

    LosslessRules(NetworkUse use, List<PortGroup> groups, Remarks remarks) {
        this.use = use;
        this.remarks = remarks;
        this.losslessSomewhere = use.dataMarkings().stream()
                .filter(marking -> groups.stream().anyMatch(ports -> sideOf(ports, marking).isLossless))
                .toList();
    }

    void check(PortGroup ports) {
        Map<Crossing, SortedSet<Integer>> dscpsByCrossing = new LinkedHashMap<>();
        for (Marking marking : markingsToCheck(ports)) {
            boolean isUsed = use.markings().contains(marking);
            crossings(ports, marking)
                    .filter(crossing ->
                            crossing.disagrees() && (isUsed || !(crossing.sender.byTag || crossing.port.byTag)))
                    .forEach(crossing -> dscpsByCrossing
                            .computeIfAbsent(crossing, absent -> new TreeSet<>())
                            .add(marking.dscp()));
        }
        dscpsByCrossing.forEach((crossing, dscps) -> {
            if (crossing.sender.priority == crossing.port.priority) {
                remarks.add("pfc_mismatch", ports, describePfc(crossing));
            } else {
                remarks.add("dscp_mismatch", ports, describeMaps(crossing, List.copyOf(dscps)));
            }
        });
        if (use.hasGoBackN()) {
            use.dataMarkings().forEach(marking -> checkLossy(ports, marking));
            checkOrder(ports);
        }
    }

    /** Those in use, and the DSCPs that somebody has taken the trouble to map. */
    private Set<Marking> markingsToCheck(PortGroup ports) {
        List<DscpMap> maps = new ArrayList<>(List.of(ports.settings().dscpMap()));
        if (ports.peer() instanceof PortGroup.FarNic far) {
            maps.add(far.nic().dscpMap());
        } else if (ports.peer() instanceof PortGroup.FarPort far) {
            far.owner().portSettings().forEach(in -> maps.add(in.dscpMap()));
        }
        Set<Marking> markings = new LinkedHashSet<>(use.markings());
        maps.forEach(map -> map.exceptions().keySet().forEach(dscp -> markings.add(new Marking(dscp, null, 0))));
        return markings;
    }

    private static CableSide sideOf(PortGroup ports, Marking marking) {
        return CableSide.of(marking, ports.settings(), ports.settings());
    }

    private static Stream<Crossing> crossings(PortGroup ports, Marking marking) {
        CableSide own = sideOf(ports, marking);
        boolean isTagged = marking.vlan() != null;
        if (ports.peer() instanceof PortGroup.FarPort far) {
            return far.owner().portSettings().stream()
                    .map(in -> new Crossing(CableSide.of(marking, in, far.settings()), own, false, isTagged));
        }
        PortGroup.FarNic far = (PortGroup.FarNic) ports.peer();
        CableSide nic =
                CableSide.of(marking.priority(far.nic().dscpMap()), far.nic().pfcPriorities(), isTagged);
        return Stream.of(new Crossing(nic, own, true, isTagged));
    }

    private static String describePfc(Crossing crossing) {
        int priority = crossing.port.priority;
        String cure = crossing.fromNic && crossing.port.isLossless
                ? "Add " + priority + " to nic.pfc, or leave that key out."
                : "Set switch.queues." + priority + ".pfc to true" + (crossing.fromNic ? "." : " at both ends.");
        return "priority " + priority + " is " + losslessAt(crossing, "", "") + " " + cure;
    }

    private static String describeMaps(Crossing crossing, List<Integer> dscps) {
        CableSide sender = crossing.sender;
        CableSide port = crossing.port;
        String subject =
                (crossing.isTagged ? "tagged traffic with " : "traffic with ") + Remarks.numbered("DSCP", dscps);
        String fault = sender.isLossless && port.isLossless
                ? " has priority " + sender.priority + " at " + senderOf(crossing) + " and " + port.priority
                        + " at this port. Its pauses name the wrong priority, so the headroom overflows."
                : " is "
                        + losslessAt(
                                crossing, " (priority " + sender.priority + ")", " (priority " + port.priority + ")");
        return subject + fault + " " + cureOfMaps(crossing);
    }

    private static String losslessAt(Crossing crossing, String aboutSender, String aboutPort) {
        String sender = senderOf(crossing) + aboutSender;
        return crossing.sender.isLossless
                ? "lossless at " + sender + " and not at this port" + aboutPort
                        + ". The switch drops it when a queue fills, and sends no pause."
                : "lossless at this port" + aboutPort + " and not at " + sender
                        + ". No pause holds it, so the headroom overflows.";
    }

    private static String senderOf(Crossing crossing) {
        return crossing.fromNic ? "the NIC" : "the switch before";
    }

    private static String cureOfMaps(Crossing crossing) {
        if (crossing.port.byTag && !crossing.isTagged) {
            return "Set switch.trust to dscp, or give the traffic a vlan.";
        }
        if (crossing.port.byTag != crossing.sender.byTag) {
            return crossing.fromNic ? "Set switch.trust to vlan." : "Give both switches the same trust.";
        }
        int atSender = crossing.sender.priority;
        int atPort = crossing.port.priority;
        if (!crossing.fromNic) {
            return "Map it to " + (crossing.port.isLossless ? atPort : atSender) + " in the dscp of both switches.";
        }
        String atNic = atPort + " in nic.dscp";
        String atSwitch = atSender + " in switch.dscp";
        // The cure that keeps it lossless comes first.
        return "Map it to " + (crossing.port.isLossless ? atNic + ", or to " + atSwitch : atSwitch + ", or to " + atNic)
                + ".";
    }

    /** A network without any PFC is lossy by design, so that is no finding. */
    private void checkLossy(PortGroup ports, Marking marking) {
        CableSide own = sideOf(ports, marking);
        int lossless = ports.settings().losslessPriorities();
        boolean isElsewhere = losslessSomewhere.contains(marking);
        if (own.isLossless
                || (lossless == 0 && !isElsewhere)
                || crossings(ports, marking).anyMatch(Crossing::disagrees)) {
            return;
        }
        int other = Integer.numberOfTrailingZeros(lossless);
        int dscpOfOther = ports.settings().priorityOfDscp().indexOf(other);
        String ofOthers = own.byTag && marking.vlan() == null
                ? ", or give the traffic a vlan."
                : dscpOfOther < 0 || own.byTag
                        ? ", or give the traffic priority " + other + "."
                        : ", or give the traffic dscp " + dscpOfOther + ".";
        remarks.add(
                "lossy_traffic",
                ports,
                "traffic with DSCP " + marking.dscp() + " is in the lossy queue " + own.priority + ", although "
                        + (isElsewhere ? "it is lossless at other ports" : "queue " + other + " is lossless")
                        + ". After each drop, Go-Back-N sends all later packets again. Set switch.queues."
                        + own.priority + ".pfc to true" + (isElsewhere ? " here too." : ofOthers));
    }

    /** Go-Back-N takes a packet that is early for a loss. */
    private void checkOrder(PortGroup ports) {
        SwitchSettings.Balancing balancing = ports.owner().balancing();
        boolean isPerPacket =
                balancing == SwitchSettings.Balancing.SPRAY || balancing == SwitchSettings.Balancing.ADAPTIVE;
        if (isPerPacket
                && ports.peer() instanceof PortGroup.FarPort
                && ports.owner().linksToSwitches() > 1) {
            remarks.add(
                    "reordering",
                    ports,
                    "the switch chooses a way for each packet, and Go-Back-N takes every packet out of order for a"
                            + " loss. Set nic.recovery to selective, or switch.balancing to ecmp.");
        }
    }
}
