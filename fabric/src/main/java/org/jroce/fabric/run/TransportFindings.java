package org.jroce.fabric.run;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jroce.cc.DcqcnSettings;
import org.jroce.core.observe.Counter;
import org.jroce.core.units.Units;
import org.jroce.fabric.cable.DropReason;
import org.jroce.fabric.host.Host;
import org.jroce.fabric.host.HostSettings;
import org.jroce.fabric.result.LinkResult;
import org.jroce.fabric.result.QueueResult;
import org.jroce.fabric.result.SimFinding;
import org.jroce.fabric.scenario.SwitchSettings;
import org.jroce.report.Cells;

/** Puts into words where the NICs' congestion control or recovery does not suit the network. */
final class TransportFindings {
    /** The rates that these presets' steps of increase were chosen for. {@code connectx} serves cards of all rates. */
    private static final Map<String, Double> DESIGN_RATES_BPS = Map.of("paper", 40e9, "software", 5e9);

    private static final double MUCH_FASTER = 2;
    private static final double MUCH_SLOWER = 0.1;
    private static final double WELL_USED = 0.9;

    private final FinishedRun run;
    private final List<SimFinding> found;

    TransportFindings(FinishedRun run, List<SimFinding> found) {
        this.run = run;
        this.found = found;
    }

    /** @param marking the link whose queue marked the most packets */
    void addUnsuitedPreset(LinkResult marking) {
        for (Host host : run.network().hosts()) {
            DcqcnSettings dcqcn = host.settings().dcqcn();
            Double designBps = DESIGN_RATES_BPS.get(dcqcn.presetName());
            if (designBps == null || host.count(Counter.RP_CNP_HANDLED) == 0 || !usesPresetSteps(host.settings())) {
                continue;
            }
            double ratio = host.wire().rateBps() / designBps;
            boolean isTooTimid = ratio > MUCH_FASTER && marking.utilization() < WELL_USED;
            if (isTooTimid || (ratio <= MUCH_SLOWER && dcqcn.presetName().equals("paper"))) {
                String text =
                        "DCQCN's preset '" + dcqcn.presetName() + "' is for links of " + Units.formatRate(designBps)
                                + ", and " + host.name() + " has one of "
                                + Units.formatRate(host.wire().rateBps()) + ". "
                                + (isTooTimid
                                        ? "After a cut it recovers too slowly, and " + marking.name() + " was "
                                                + Cells.wholePercent(marking.utilization()) + " busy."
                                        : "Its steps of increase are too large there.")
                                + " Try nic.dcqcn: {ai_rate: " + rateToType(dcqcn.aiRateBps() * ratio) + ", hai_rate: "
                                + rateToType(dcqcn.haiRateBps() * ratio) + "}, or the preset connectx.";
                found.add(new SimFinding("dcqcn_preset", text, List.of(host.name(), marking.name())));
                return;
            }
        }
    }

    private static boolean usesPresetSteps(HostSettings nic) {
        return nic.algorithm().isNamed("dcqcn")
                && nic.dcqcn().aiRateBps()
                        == DcqcnSettings.preset(nic.dcqcn().presetName()).aiRateBps();
    }

    private static String rateToType(double rateBps) {
        return Units.formatRate(rateBps).replace(" ", "").replace("/s", "ps");
    }

    void addReordering() {
        long early = run.count(Counter.OUT_OF_SEQUENCE) + run.count(Counter.EARLY_RESPONSE);
        boolean spreads =
                run.scenario().switches().stream().anyMatch(each -> each.balancing() != SwitchSettings.Balancing.ECMP);
        if (spreads
                && early > 0
                && run.scenario().hosts().stream()
                        .anyMatch(nic -> !nic.extension().isSelective())) {
            add(
                    "reordering",
                    "Go-Back-N threw away " + Cells.count(early, "packet") + " that came before their turn."
                            + " This balancing lets packets overtake each other, so it needs nic.recovery: selective.");
        }
    }

    void addDisagreement() {
        long refused = run.count(Counter.EXT_WANTED) - run.count(Counter.EXT_AGREED);
        if (refused > 0) {
            add(
                    "recovery_mismatch",
                    Cells.count(refused, "connection") + " used Go-Back-N, because only one end has"
                            + " recovery: selective.");
        }
    }

    void addTrims(List<QueueResult> queues) {
        long trims = queues.stream().mapToLong(QueueResult::trims).sum();
        if (trims > 0) {
            String place = Collections.max(queues, Comparator.comparingLong(QueueResult::trims))
                    .name();
            String text =
                    "The fabric trimmed " + Cells.count(trims, "packet") + " to their headers, most at " + place + ".";
            found.add(new SimFinding("trims", text, List.of(place)));
        } else if (run.usedQueues()
                .anyMatch(queue ->
                        queue.settings().trims() && queue.meter().drops().of(DropReason.QUEUE_FULL) > 0)) {
            add(
                    "trims",
                    "A queue that may trim dropped instead. Only packets of nic.recovery: selective can be trimmed.");
        }
    }

    /** The simulator usually computes the base RTT itself, so the user would not otherwise learn it. */
    void addBaseRtt() {
        List<Long> used = run.scenario().hosts().stream()
                .map(HostSettings::baseRttNs)
                .distinct()
                .toList();
        if (used.size() == 1 && run.scenario().hosts().get(0).longestJethBytes() > 0) {
            add("base_rtt", "Windows and timeouts followed from a base RTT of " + Units.formatTime(used.get(0)) + ".");
        }
    }

    private void add(String kind, String text) {
        found.add(new SimFinding(kind, text, List.of()));
    }
}
