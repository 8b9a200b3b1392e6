package org.jroce.fabric.run;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jroce.core.observe.Counter;
import org.jroce.core.units.Time;
import org.jroce.core.units.Units;
import org.jroce.core.wire.DscpMap;
import org.jroce.fabric.host.Host;
import org.jroce.fabric.host.Marking;
import org.jroce.fabric.result.LinkResult;
import org.jroce.fabric.result.SimFinding;
import org.jroce.fabric.switching.EgressQueue;
import org.jroce.fabric.switching.PortSettings;
import org.jroce.fabric.switching.QueueMeter;
import org.jroce.fabric.switching.Switch;
import org.jroce.fabric.switching.SwitchPort;
import org.jroce.fabric.traffic.Flow;
import org.jroce.fabric.watch.DeadlockWatch;
import org.jroce.report.Cells;

/** Puts into words where pauses began and how far they went, and any deadlock or storm. */
record PauseFindings(FinishedRun run, List<LinkResult> links, List<SimFinding> found) {
    void addDeadlock() {
        DeadlockWatch watch = run.sampler().deadlocks();
        watch.first().ifPresent(deadlock -> {
            List<String> cycle =
                    deadlock.cycle().stream().map(EgressQueue::toString).toList();
            String text = "A PFC deadlock formed " + run.when(deadlock.sinceNs())
                    + ". Each of these queues waited for the next, and the last for the first: "
                    + String.join(", ", cycle) + ". "
                    + (watch.stillHolds(deadlock) ? "It still held at the end." : "It was broken later.");
            found.add(new SimFinding("deadlock", text, cycle));
        });
    }

    /** A pause names a priority, so it holds a flow only if the NIC and the switch agree on the flow's. */
    void addPriorityMismatch() {
        Map<String, PortSettings> portsByPeer = new HashMap<>();
        run.network().ports().forEach(port -> portsByPeer.put(port.name(), port.settings()));
        Map<String, DscpMap> dscpMaps = run.dscpMaps();
        for (Flow flow : run.cluster().flows()) {
            Marking marking = flow.common().marking();
            PortSettings port = requireNonNull(portsByPeer.get(flow.label().from()));
            int atNic =
                    marking.priority(requireNonNull(dscpMaps.get(flow.label().from())));
            int atSwitch = port.priorityOf(marking.dscp(), marking.vlan());
            if (atSwitch != atNic && (port.losslessPriorities() & (1 << atSwitch | 1 << atNic)) != 0) {
                String text = "The NIC sends " + flow.name() + " at priority " + atNic
                        + ", but its switch queues it at " + atSwitch
                        + ". No pause that is meant for it holds it, so it is not lossless.";
                found.add(new SimFinding("priority_mismatch", text, List.of(flow.name())));
                return;
            }
        }
    }

    void addOrigin() {
        Optional<Switch.FirstXoff> atSwitch = run.network().switches().stream()
                .flatMap(each -> each.firstXoff().stream())
                .min(Comparator.comparingLong(Switch.FirstXoff::timeNs));
        long switchNs = atSwitch.map(Switch.FirstXoff::timeNs).orElse(Time.NEVER);
        run.network().hosts().stream()
                .filter(host -> host.firstPauseNs() < switchNs)
                .min(Comparator.comparingLong(Host::firstPauseNs))
                .map(this::began)
                .or(() -> atSwitch.map(this::began))
                .ifPresent(found::add);
    }

    private SimFinding began(Host host) {
        String what = "the NIC of " + host.name() + " could not keep up with what it received";
        return began(host.firstPauseNs(), what, host.name());
    }

    private SimFinding began(Switch.FirstXoff first) {
        SwitchPort port = first.port();
        String what = "switch " + port.owner().name() + " paused priority " + first.priority() + " of " + port.name();
        EgressQueue cause = first.cause();
        return cause == null
                ? began(first.timeNs(), what + " for want of buffer", port.toString())
                : began(first.timeNs(), what + ", whose frames were waiting in " + cause, cause.toString());
    }

    private SimFinding began(long timeNs, String when, String place) {
        List<LinkResult> paused =
                links.stream().filter(link -> link.pausedShare() > 0).toList();
        String reach = paused.stream()
                .max(Comparator.comparingDouble(LinkResult::pausedShare))
                .map(worst -> "They reached " + Cells.count(paused.size(), "link") + ", and held " + worst.name()
                        + " for " + Cells.wholePercent(worst.pausedShare()) + " of the time.")
                .orElse("No link was held " + (run.measuredFromNs() > 0 ? "after the warm-up." : "by them."));
        String text = "The pauses began " + run.when(timeNs) + ", when " + when + ". " + reach;
        return new SimFinding("pauses", text, List.of(place));
    }

    void addStorms() {
        List<EgressQueue> shut = run.usedQueues()
                .filter(queue -> queue.meter().storms() > 0)
                .sorted(Comparator.comparingLong(queue -> queue.meter().firstStormNs()))
                .toList();
        if (!shut.isEmpty()) {
            EgressQueue first = shut.get(0);
            QueueMeter meter = first.meter();
            String text = "The watchdog shut " + first + " " + run.when(meter.firstStormNs())
                    + (meter.storms() > 1 ? ", " + meter.storms() + " times in all" : "")
                    + (meter.lastRestoredNs() == Time.NEVER
                            ? ", and never opened it again."
                            : ", and last opened it again " + run.when(meter.lastRestoredNs()) + ".")
                    + (shut.size() > 1 ? " It also shut " + Cells.count(shut.size() - 1, "other queue") + "." : "");
            found.add(new SimFinding(
                    "watchdog", text, shut.stream().map(EgressQueue::toString).toList()));
        }
        for (Host host : run.network().hosts()) {
            if (host.count(Counter.TX_PAUSE_STORM_ERROR_EVENTS) > 0) {
                String text = "The NIC of " + host.name() + " stopped its own pauses after "
                        + Units.formatTime(host.settings().stormNs()) + ", and let its frames be dropped.";
                found.add(new SimFinding("nic_watchdog", text, List.of(host.name())));
                return;
            }
        }
    }
}
