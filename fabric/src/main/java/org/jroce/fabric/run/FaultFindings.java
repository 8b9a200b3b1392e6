package org.jroce.fabric.run;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jroce.core.units.Time;
import org.jroce.core.units.Units;
import org.jroce.fabric.cable.DropReason;
import org.jroce.fabric.cable.Wire;
import org.jroce.fabric.network.Network;
import org.jroce.fabric.result.LinkResult;
import org.jroce.fabric.result.SimFinding;
import org.jroce.fabric.scenario.ScheduledFault;
import org.jroce.fabric.switching.Switch;
import org.jroce.report.Cells;

/** Puts into words the links that flapped or ran slow and the switches that died, and what that cost. */
record FaultFindings(FinishedRun run, Map<String, LinkResult> linksByName, List<SimFinding> found) {
    private static final int MOST_SWITCHES_NAMED = 4;

    void addAll() {
        for (ScheduledFault fault : run.scenario().faults()) {
            if (fault.span().fromNs() >= run.nowNs()) {
                continue;
            }
            if (fault instanceof ScheduledFault.SlowLink slow) {
                add(slow);
            } else if (fault instanceof ScheduledFault.LinkFlap flap) {
                add(flap);
            } else if (fault instanceof ScheduledFault.SwitchDown down) {
                add(down);
            }
        }
    }

    private void add(ScheduledFault.SlowLink slow) {
        Network.DirectedLink busiest = directionsOf(slow.cables())
                .max(Comparator.comparingDouble(this::utilizationOf))
                .orElseThrow();
        double ownBps = busiest.wire().rateBps();
        String text = nameOf(slow.cables()) + " ran slow " + during(slow.span()) + ". " + busiest.name() + " ran at "
                + Units.formatRate(slow.rateBps(ownBps)) + " instead of " + Units.formatRate(ownBps)
                + ", and was busy for " + Cells.wholePercent(utilizationOf(busiest)) + " of the measured time.";
        found.add(new SimFinding("slow_link", text, List.of(busiest.name())));
    }

    private void add(ScheduledFault.LinkFlap flap) {
        long lengthNs =
                Math.min(flap.span().untilNs(), run.nowNs()) - flap.span().fromNs();
        long outages = (lengthNs + flap.periodNs() - 1) / flap.periodNs();
        String text = nameOf(flap.cables()) + " flapped " + during(flap.span()) + ": " + Cells.count(outages, "outage")
                + " of " + Units.formatTime(flap.downNs()) + ", one every " + Units.formatTime(flap.periodNs())
                + ". That lost " + Cells.count(lostOn(flap.cables()), "frame") + "." + rerouting(flap.rerouteNs());
        List<String> places = directionsOf(flap.cables().subList(0, 1))
                .map(Network.DirectedLink::name)
                .toList();
        found.add(new SimFinding("link_flap", text, places));
    }

    private void add(ScheduledFault.SwitchDown down) {
        List<Switch> dead =
                down.switches().stream().map(run.network().switches()::get).toList();
        List<String> names = dead.stream().map(Switch::name).toList();
        long queued = run.usedQueues()
                .filter(queue -> dead.contains(queue.port().owner()))
                .mapToLong(queue -> queue.meter().drops().of(DropReason.SWITCH_DOWN))
                .sum();
        String subject = names.size() > MOST_SWITCHES_NAMED
                ? names.size() + " switches were"
                : names.size() > 1
                        ? "The switches " + String.join(", ", names) + " were"
                        : "The switch " + names.get(0) + " was";
        String text = subject + " down " + during(down.span()) + ". That lost " + Cells.count(queued, "frame")
                + " in the buffer, and " + Cells.count(lostOn(down.cables())) + " on the dead links."
                + rerouting(down.rerouteNs());
        found.add(new SimFinding("switch_down", text, names));
    }

    private String during(ScheduledFault.Span span) {
        String start = span.fromNs() == 0 ? "from the start" : "starting " + run.when(span.fromNs());
        if (span.untilNs() < run.nowNs()) {
            return "for " + Units.formatTime(span.untilNs() - span.fromNs()) + ", " + start;
        }
        return span.fromNs() == 0 ? "for the whole run" : "until the end, " + start;
    }

    private static String rerouting(long rerouteNs) {
        if (rerouteNs == Time.NEVER) {
            return " The routes never changed.";
        }
        return rerouteNs == 0 ? "" : " The routes took " + Units.formatTime(rerouteNs) + " to change.";
    }

    private String nameOf(List<Integer> cables) {
        return cables.size() > 1
                ? cables.size() + " links"
                : "The link "
                        + directionsOf(cables).findFirst().orElseThrow().name().replace(">", " - ");
    }

    private long lostOn(List<Integer> cables) {
        return directionsOf(cables)
                .mapToLong(direction -> direction.wire().drops().of(DropReason.LINK_DOWN))
                .sum();
    }

    private double utilizationOf(Network.DirectedLink direction) {
        return requireNonNull(linksByName.get(direction.name())).utilization();
    }

    private Stream<Network.DirectedLink> directionsOf(List<Integer> cables) {
        Set<Wire> wires = cables.stream()
                .flatMap(cable -> run.network().wiresOf(cable).stream())
                .collect(Collectors.toSet());
        return run.network().links().stream().filter(direction -> wires.contains(direction.wire()));
    }
}
