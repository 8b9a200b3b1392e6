package org.jroce.fabric.run;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jroce.core.units.Time;
import org.jroce.core.units.Units;
import org.jroce.fabric.cable.DropReason;
import org.jroce.fabric.cable.Drops;
import org.jroce.fabric.host.Host;
import org.jroce.fabric.network.Router;
import org.jroce.fabric.result.LinkResult;
import org.jroce.fabric.result.QueueResult;
import org.jroce.fabric.result.SimFinding;
import org.jroce.fabric.traffic.Flow;
import org.jroce.report.Cells;

/** Puts into words where the traffic waited, and what was lost or failed. {@link PauseFindings} covers PFC. */
record Findings(FinishedRun run, List<QueueResult> queues, List<LinkResult> links) {
    /** A shorter queue forms even without congestion, when frames happen to arrive together. */
    private static final double STANDING_QUEUE_BYTES = 2000;

    private static final double HARDLY_PAUSED = 0.05;
    private static final double MUCH_SHALLOWER = 20;
    private static final double FULL = 0.8;
    private static final Comparator<LinkResult> BY_LOAD = Comparator.comparingDouble(LinkResult::utilization);

    List<SimFinding> all() {
        PauseFindings pauses = new PauseFindings(run, links);
        return Stream.of(
                        pauses.deadlock().stream(),
                        pauses.priorityMismatch().stream(),
                        Stream.of(bottleneck()),
                        clearedMarks().stream(),
                        unevenEcmp().stream(),
                        pauses.origin().stream(),
                        pauses.storms(),
                        Stream.of(DropReason.values()).flatMap(reason -> drops(reason).stream()),
                        flows(),
                        warmUp().stream())
                .flatMap(Function.identity())
                .toList();
    }

    /** Prefers a queue that no switch pauses. A paused queue may be deeper, but its cause lies further downstream. */
    private SimFinding bottleneck() {
        List<QueueResult> standing = queues.stream()
                .filter(queue -> queue.meanBytes() >= STANDING_QUEUE_BYTES)
                .toList();
        if (standing.isEmpty()) {
            LinkResult busiest = links.stream().max(BY_LOAD).orElseThrow();
            String text = "No queue stood for long. The busiest link was " + busiest.name() + ", at "
                    + Cells.wholePercent(busiest.utilization()) + ".";
            return new SimFinding("busiest_link", text, List.of(busiest.name()));
        }
        Set<String> hosts = run.network().hosts().stream().map(Host::name).collect(Collectors.toSet());
        QueueResult queue = standing.stream()
                .filter(each -> each.pausedShare() < HARDLY_PAUSED || hosts.contains(each.port()))
                .filter(each -> each.meanBytes() > standing.get(0).meanBytes() / MUCH_SHALLOWER)
                .findFirst()
                .orElse(standing.get(0));
        LinkResult link = requireNonNull(linksByName().get(queue.node() + ">" + queue.port()));
        String text = "The bottleneck was " + queue.name() + ". It held " + Units.formatBytes(queue.meanBytes())
                + " on average and " + Units.formatBytes(queue.maxBytes()) + " at most, on a link that was "
                + Cells.wholePercent(link.utilization()) + " busy"
                + (queue.pausedShare() < HARDLY_PAUSED
                        ? "."
                        : " and " + Cells.wholePercent(queue.pausedShare()) + " paused.");
        boolean hasEcn = run.usedQueues()
                .anyMatch(each ->
                        each.toString().equals(queue.name()) && each.settings().ecn() != null);
        boolean usesDcqcn = run.scenario().hosts().stream().anyMatch(host -> host.dcqcn() != null);
        if (usesDcqcn && queue.marks() == 0) {
            text += hasEcn
                    ? " It marked nothing, so DCQCN never heard of it."
                    : " ECN is off there, so DCQCN never heard of it.";
        }
        return new SimFinding("bottleneck", text, List.of(queue.name()));
    }

    private Optional<SimFinding> clearedMarks() {
        return run.usedQueues()
                .filter(queue -> queue.meter().clearedMarks() > 0)
                .max(Comparator.comparingLong(queue -> queue.meter().clearedMarks()))
                .map(queue -> new SimFinding(
                        "cleared_marks",
                        queue + " cleared " + Cells.count(queue.meter().clearedMarks(), "ECN mark")
                                + " of earlier hops, so no CNP came of them.",
                        List.of(queue.toString())));
    }

    private Optional<SimFinding> unevenEcmp() {
        Map<String, LinkResult> byName = linksByName();
        return run.network().routers().stream()
                .flatMap(Router::equalWays)
                .map(ports -> ports.stream()
                        .map(port -> requireNonNull(byName.get(port.toString())))
                        .sorted(BY_LOAD.reversed())
                        .toList())
                .filter(ways -> ways.get(0).utilization() > FULL
                        && spread(ways) > ways.get(0).utilization() / 2)
                .max(Comparator.comparingDouble(Findings::spread))
                .map(ways -> unevenEcmp(ways.size(), ways.get(0), last(ways)));
    }

    private static SimFinding unevenEcmp(int ways, LinkResult busiest, LinkResult idlest) {
        String text = "ECMP was uneven at " + busiest.from() + ". Of " + ways + " equal ways, " + busiest.name()
                + " was " + Cells.wholePercent(busiest.utilization()) + " busy, and " + idlest.name() + " "
                + Cells.wholePercent(idlest.utilization()) + ".";
        return new SimFinding("uneven_ecmp", text, List.of(busiest.name(), idlest.name()));
    }

    private static double spread(List<LinkResult> ways) {
        return ways.get(0).utilization() - last(ways).utilization();
    }

    private static LinkResult last(List<LinkResult> ways) {
        return ways.get(ways.size() - 1);
    }

    private Optional<SimFinding> drops(DropReason reason) {
        Map<String, Drops> places = run.dropsByPlace();
        long total =
                places.values().stream().mapToLong(drops -> drops.of(reason)).sum();
        return places.entrySet().stream()
                .filter(place -> place.getValue().of(reason) > 0)
                .max(Comparator.comparingLong(place -> place.getValue().of(reason)))
                .map(worst -> {
                    long there = worst.getValue().of(reason);
                    String text = "The fabric dropped " + Cells.count(total, "frame") + " because " + reason.meaning()
                            + ", " + (there == total ? "all" : Cells.wholePercent((double) there / total)) + " at "
                            + worst.getKey() + ".";
                    return new SimFinding("drops", text, List.of(worst.getKey()));
                });
    }

    private Stream<SimFinding> flows() {
        return Stream.of(
                        about(
                                "failed_flows",
                                flow -> flow.failure() != null,
                                flow -> " failed, such as " + flow.name() + ": " + flow.failure()),
                        about(
                                "stalled_flows",
                                run::hasStalled,
                                flow -> " had stalled by the end, such as " + flow.name() + ", for "
                                        + Units.formatTime(flow.stalledNs(run.nowNs()))
                                        + " or more. Its waiting messages count in the latency with their age"),
                        about(
                                "unfinished_flows",
                                flow -> flow.failure() == null
                                        && !flow.label().endless()
                                        && flow.finishedNs() == Time.NEVER,
                                flow -> " had not finished after " + Units.formatTime(run.nowNs()) + ", such as "
                                        + flow.name()),
                        about(
                                "overload",
                                flow -> flow.turnedAway() > 0,
                                flow -> " had too many messages under way, and left some out: " + flow.turnedAway()
                                        + " of " + flow.name()))
                .flatMap(Optional::stream);
    }

    private Optional<SimFinding> about(String kind, Predicate<Flow> applies, Function<Flow, String> words) {
        List<Flow> flows = run.cluster().flows().stream().filter(applies).toList();
        return flows.stream()
                .findFirst()
                .map(first -> new SimFinding(
                        kind, Cells.count(flows.size(), "flow") + words.apply(first) + ".", List.of(first.name())));
    }

    private Optional<SimFinding> warmUp() {
        return run.measuredFromNs() == run.scenario().warmupNs()
                ? Optional.empty()
                : Optional.of(new SimFinding(
                        "warmup", "The traffic ended during the warm-up, so the figures cover all of it.", List.of()));
    }

    private Map<String, LinkResult> linksByName() {
        return links.stream().collect(Collectors.toMap(LinkResult::name, link -> link, (one, other) -> one));
    }
}
