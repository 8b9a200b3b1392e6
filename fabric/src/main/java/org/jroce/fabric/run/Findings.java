package org.jroce.fabric.run;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jroce.cc.Algorithm;
import org.jroce.core.units.Units;
import org.jroce.fabric.cable.DropReason;
import org.jroce.fabric.cable.Drops;
import org.jroce.fabric.host.Host;
import org.jroce.fabric.host.HostSettings;
import org.jroce.fabric.network.Router;
import org.jroce.fabric.result.LinkResult;
import org.jroce.fabric.result.QueueResult;
import org.jroce.fabric.result.SimFinding;
import org.jroce.fabric.switching.SwitchPort;
import org.jroce.report.Cells;

/**
 * Puts into words where the traffic waited, and what was lost. {@link PauseFindings} covers PFC, and
 * {@link TransportFindings} the NICs.
 */
final class Findings {
    /** A shorter queue forms even without congestion, when frames happen to arrive together. */
    private static final double STANDING_QUEUE_BYTES = 2000;

    private static final double HARDLY_PAUSED = 0.05;
    private static final double MUCH_SHALLOWER = 20;
    private static final double FULL = 0.8;
    private static final Comparator<LinkResult> BY_LOAD = Comparator.comparingDouble(LinkResult::utilization);

    private final FinishedRun run;
    private final List<QueueResult> queues;
    private final List<LinkResult> links;
    private final Map<String, LinkResult> linksByName = new HashMap<>();
    private final List<SimFinding> found = new ArrayList<>();

    Findings(FinishedRun run, List<QueueResult> queues, List<LinkResult> links) {
        this.run = run;
        this.queues = queues;
        this.links = links;
        links.forEach(link -> linksByName.putIfAbsent(link.name(), link));
    }

    List<SimFinding> all() {
        PauseFindings pauses = new PauseFindings(run, links, found);
        pauses.addDeadlock();
        pauses.addPriorityMismatch();
        new FaultFindings(run, linksByName, found).addAll();
        addBottleneck();
        addClearedMarks();
        addUnevenEcmp();
        pauses.addOrigin();
        pauses.addStorms();
        Map<String, Drops> places = run.dropsByPlace();
        Stream.of(DropReason.values()).forEach(reason -> addDrops(reason, places));
        TransportFindings transport = new TransportFindings(run, found);
        queues.stream()
                .max(Comparator.comparingLong(QueueResult::marks))
                .map(queue -> linksByName.get(queue.node() + ">" + queue.port()))
                .ifPresent(transport::addUnsuitedPreset);
        transport.addTrims(queues);
        transport.addReordering();
        transport.addDisagreement();
        transport.addBaseRtt();
        return found;
    }

    private void add(String kind, String text, String... places) {
        found.add(new SimFinding(kind, text, List.of(places)));
    }

    /** Prefers a queue that no switch pauses. A paused queue may be deeper, but its cause lies further downstream. */
    private void addBottleneck() {
        List<QueueResult> standing = queues.stream()
                .filter(queue -> queue.meanBytes() >= STANDING_QUEUE_BYTES)
                .toList();
        if (standing.isEmpty()) {
            LinkResult busiest = links.stream().max(BY_LOAD).orElseThrow();
            String text = "No queue stood for long. The busiest link was " + busiest.name() + ", at "
                    + Cells.wholePercent(busiest.utilization()) + ".";
            add("busiest_link", text, busiest.name());
            return;
        }
        Set<String> hosts = run.network().hosts().stream().map(Host::name).collect(Collectors.toSet());
        QueueResult queue = standing.stream()
                .filter(each -> each.pausedShare() < HARDLY_PAUSED || hosts.contains(each.port()))
                .filter(each -> each.meanBytes() > standing.get(0).meanBytes() / MUCH_SHALLOWER)
                .findFirst()
                .orElse(standing.get(0));
        LinkResult link = requireNonNull(linksByName.get(queue.node() + ">" + queue.port()));
        String text = "The bottleneck was " + queue.name() + ". It held " + Units.formatBytes(queue.meanBytes())
                + " on average and " + Units.formatBytes(queue.maxBytes()) + " at most, on a link that was "
                + Cells.wholePercent(link.utilization()) + " busy"
                + (queue.pausedShare() < HARDLY_PAUSED
                        ? "."
                        : " and " + Cells.wholePercent(queue.pausedShare()) + " paused.");
        boolean hasEcn = run.usedQueues()
                .anyMatch(each ->
                        each.toString().equals(queue.name()) && each.settings().ecn() != null);
        Optional<String> listener = run.scenario().hosts().stream()
                .map(HostSettings::algorithm)
                .filter(Algorithm::usesEcn)
                .map(Algorithm::title)
                .findFirst();
        if (listener.isPresent() && queue.marks() == 0) {
            text += (hasEcn ? " It marked nothing, so " : " ECN is off there, so ") + listener.get()
                    + " never heard of it.";
        }
        add("bottleneck", text, queue.name());
    }

    private void addClearedMarks() {
        run.usedQueues()
                .filter(queue -> queue.meter().clearedMarks() > 0)
                .max(Comparator.comparingLong(queue -> queue.meter().clearedMarks()))
                .ifPresent(queue -> {
                    String marks = Cells.count(queue.meter().clearedMarks(), "ECN mark");
                    String text = queue + " cleared " + marks + " of earlier hops, so no CNP came of them.";
                    add("cleared_marks", text, queue.toString());
                });
    }

    /** The most and the least loaded of the links among which ECMP chooses. */
    private record EcmpGroup(int size, LinkResult busiest, LinkResult idlest) {
        double spread() {
            return busiest.utilization() - idlest.utilization();
        }
    }

    private void addUnevenEcmp() {
        run.network().routers().stream()
                .flatMap(Router::equalWays)
                .map(this::groupOf)
                .filter(group -> group.busiest.utilization() > FULL && group.spread() > group.busiest.utilization() / 2)
                .max(Comparator.comparingDouble(EcmpGroup::spread))
                .ifPresent(group -> {
                    String text = "ECMP was uneven at " + group.busiest.from() + ". Of " + group.size + " equal ways, "
                            + group.busiest.name() + " was " + Cells.wholePercent(group.busiest.utilization())
                            + " busy, and " + group.idlest.name() + " " + Cells.wholePercent(group.idlest.utilization())
                            + ".";
                    add("uneven_ecmp", text, group.busiest.name(), group.idlest.name());
                });
    }

    private EcmpGroup groupOf(List<SwitchPort> ports) {
        List<LinkResult> ways = ports.stream()
                .map(port -> requireNonNull(linksByName.get(port.toString())))
                .sorted(BY_LOAD.reversed())
                .toList();
        return new EcmpGroup(ways.size(), ways.get(0), ways.get(ways.size() - 1));
    }

    private void addDrops(DropReason reason, Map<String, Drops> places) {
        Map<String, Long> drops = new LinkedHashMap<>();
        places.forEach((place, all) -> drops.put(place, all.of(reason)));
        long total = drops.values().stream().mapToLong(Long::longValue).sum();
        if (total > 0) {
            Map.Entry<String, Long> worst = Collections.max(drops.entrySet(), Map.Entry.comparingByValue());
            String share = worst.getValue() == total ? "all" : Cells.wholePercent((double) worst.getValue() / total);
            String text = "The fabric dropped " + Cells.count(total, "frame") + " because " + reason.meaning() + ", "
                    + share + " at " + worst.getKey() + ".";
            add("drops", text, worst.getKey());
        }
    }
}
