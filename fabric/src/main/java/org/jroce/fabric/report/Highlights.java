package org.jroce.fabric.report;

import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jroce.fabric.result.FlowNames;
import org.jroce.fabric.result.FlowResult;
import org.jroce.fabric.result.LinkResult;
import org.jroce.fabric.result.QueueResult;
import org.jroce.fabric.result.Result;
import org.jroce.report.Cells;

/** The flows, tenants, queues and links that a run's findings are about. The page brings them forward. */
final class Highlights {
    /** A flow whose NIC was paused for less of the time lost little by it. */
    private static final double MUCH_PAUSED = 0.05;

    private final Result result;
    private final FlowNames<FlowResult> flowNames;
    private final Set<String> places = new HashSet<>();
    private final Set<String> flows = new HashSet<>();
    private final Set<String> tenants = new HashSet<>();
    private final List<Victim> victims;

    /** A flow that was paused because of a queue which it does not pass. */
    private record Victim(FlowResult flow, LinkResult link, QueueResult bottleneck) {}

    Highlights(Result result) {
        this.result = result;
        this.flowNames = FlowNames.in(result);
        this.victims = bottleneck().map(this::victimsOf).orElse(List.of());
        result.findings().forEach(finding -> places.addAll(finding.places()));
        // A flow may have the name of a link, and a finding may give one of several flows of that name.
        result.findings().stream()
                .filter(finding -> finding.kind().matches(".*_flows|overload|priority_mismatch"))
                .forEach(finding -> flows.addAll(finding.places()));
        result.queues().stream()
                .filter(queue -> places.contains(queue.name()))
                .forEach(queue -> places.add(linkOf(queue)));
        pausedLinks().stream().limit(1).forEach(link -> places.add(link.name()));
        victims.stream().limit(1).forEach(victim -> {
            flows.add(flowNames.of(victim.flow));
            tenants.add(victim.flow.tenant());
            places.add(victim.link.name());
        });
    }

    static String linkOf(QueueResult queue) {
        return queue.node() + ">" + queue.port();
    }

    private Optional<QueueResult> bottleneck() {
        return result.findings().stream()
                .filter(finding -> finding.kind().equals("bottleneck"))
                .flatMap(finding -> result.queues().stream()
                        .filter(queue -> finding.places().contains(queue.name())))
                .findFirst();
    }

    /** The results hold no paths, so only a queue in front of a receiver is known not to be on a flow's way. */
    private List<Victim> victimsOf(QueueResult queue) {
        if (result.flows().stream().noneMatch(flow -> flow.to().equals(queue.port()))) {
            return List.of();
        }
        Map<String, LinkResult> bySender = new HashMap<>();
        pausedLinks().stream()
                .filter(link -> link.pausedShare() >= MUCH_PAUSED)
                .forEach(link -> bySender.putIfAbsent(link.from(), link));
        return result.flows().stream()
                .filter(flow -> flow.priority() == queue.priority() && flow.completionUs() == null)
                .filter(flow -> !flow.to().equals(queue.port()) && !flow.to().equals("any"))
                .flatMap(flow -> Optional.ofNullable(bySender.get(flow.from())).stream()
                        .map(link -> new Victim(flow, link, queue)))
                .sorted(Comparator.comparingDouble(victim -> -victim.link.pausedShare()))
                .toList();
    }

    /** Names the victim that was paused longest, if there is one. */
    Optional<String> victimText() {
        return victims.stream()
                .findFirst()
                .map(victim -> "The flow " + flowNames.of(victim.flow)
                        + (result.tenants().size() > 1 ? " of the tenant " + victim.flow.tenant() : "")
                        + " does not pass " + victim.bottleneck.name() + ", yet its link " + victim.link.name()
                        + " was paused for " + pausedTime(victim.link) + " of the " + Cells.time(measuredUs())
                        + " that were measured (" + Cells.wholePercent(victim.link.pausedShare()) + "). It got "
                        + Cells.rate(victim.flow.goodputGbps()) + "."
                        + (victims.size() > 1
                                ? " Pauses held " + Cells.count(victims.size() - 1, "more such flow") + "."
                                : ""));
    }

    /** The victim that was paused longest, by the name of its link. */
    Map<String, String> victimByLink() {
        return victims.stream()
                .limit(1)
                .collect(Collectors.toMap(victim -> victim.link.name(), victim -> flowNames.of(victim.flow)));
    }

    /** For the legend of the victim's line, and empty for any other flow. */
    String noteOn(FlowResult flow) {
        return victims.stream()
                .limit(1)
                .filter(victim -> flowNames.of(victim.flow).equals(flowNames.of(flow)))
                .map(victim -> noteOn(victim.link))
                .findFirst()
                .orElse("");
    }

    String noteOn(LinkResult link) {
        return link.pausedShare() > 0 && hasPlace(link.name())
                ? "paused " + pausedTime(link) + " (" + Cells.wholePercent(link.pausedShare()) + ")"
                : "";
    }

    /** The longest paused first. */
    List<LinkResult> pausedLinks() {
        return result.links().stream()
                .filter(link -> link.pausedShare() > 0)
                .sorted(Comparator.comparingDouble(LinkResult::pausedShare).reversed())
                .toList();
    }

    String pausedTime(LinkResult link) {
        return Cells.time(link.pausedShare() * measuredUs());
    }

    private double measuredUs() {
        return result.simulatedUs() - result.warmupUs();
    }

    /** A queue or a link. */
    boolean hasPlace(String name) {
        return places.contains(name);
    }

    boolean has(FlowResult flow) {
        return flows.contains(flowNames.of(flow));
    }

    boolean hasTenant(String name) {
        return result.tenants().size() > 1 && tenants.contains(name);
    }
}
