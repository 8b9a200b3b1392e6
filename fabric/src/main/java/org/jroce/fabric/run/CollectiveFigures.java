package org.jroce.fabric.run;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.jroce.core.units.Time;
import org.jroce.fabric.cable.DropReason;
import org.jroce.fabric.network.Network;
import org.jroce.fabric.result.CollectiveLog;
import org.jroce.fabric.result.CollectiveResult;
import org.jroce.fabric.result.JobResult;
import org.jroce.fabric.result.LinkResult;
import org.jroce.fabric.result.QueueResult;
import org.jroce.fabric.scenario.SwitchSettings;
import org.jroce.fabric.topology.FlowKey;
import org.jroce.fabric.topology.Topology;
import org.jspecify.annotations.Nullable;

/** Works out the results of jobs and collectives, and finds the links that held them up. */
final class CollectiveFigures {
    /** A link that carries this many times the mean has had more than its share of the QPs. */
    private static final double OVERLOADED = 1.5;

    private final FinishedRun run;
    private final List<CollectiveLog> logs;
    private final Map<String, LinkResult> links = new HashMap<>();
    private final Map<String, Long> dropsByLink = new HashMap<>();
    private final Map<FlowKey, Network.DirectedLink> worstLinks = new HashMap<>();

    CollectiveFigures(FinishedRun run, List<QueueResult> queues, List<LinkResult> allLinks) {
        this.run = run;
        this.logs = run.hosts().collectives();
        if (!logs.isEmpty()) {
            allLinks.forEach(link -> links.put(link.name(), link));
            allLinks.forEach(link -> dropsByLink.put(link.name(), link.drops()));
            for (QueueResult queue : queues) {
                Map<String, Long> drops = new HashMap<>(queue.dropsByReason());
                drops.remove(DropReason.NO_ROUTE.label()); // The link that is missing lies somewhere further on.
                drops.forEach((reason, frames) -> dropsByLink.merge(
                        reason.equals(DropReason.HEADROOM_FULL.label())
                                ? linkInto(queue)
                                : queue.node() + ">" + queue.port(),
                        frames,
                        Long::sum));
            }
        }
    }

    /** A port's name is its peer's, and then the number of a parallel link. */
    private static String linkInto(QueueResult queue) {
        String peer = StringUtils.substringBefore(queue.port(), "/");
        return peer + ">" + queue.node() + queue.port().substring(peer.length());
    }

    List<JobResult> jobs() {
        return logs.stream()
                .filter(log -> log.heading().collective() == null)
                .map(log -> new JobResult(
                        log.heading().name(),
                        log.heading().tenant(),
                        log.heading().ranks(),
                        log.finished(),
                        meanUs(log),
                        log.listed().stream().map(each -> each.timeNs() / 1e3).toList()))
                .toList();
    }

    List<CollectiveResult> collectives() {
        return logs.stream()
                .filter(log -> log.heading().collective() != null)
                .map(this::resultOf)
                .toList();
    }

    private static @Nullable Double meanUs(CollectiveLog log) {
        Double meanNs = log.meanNs();
        return meanNs == null ? null : meanNs / 1e3;
    }

    private CollectiveResult resultOf(CollectiveLog log) {
        CollectiveLog.Heading heading = log.heading();
        Optional<Double> algbwGBps = Optional.ofNullable(log.meanNs()).map(ns -> heading.sizeBytes() / Math.max(1, ns));
        Optional<CollectiveLog.BusyQp> slowest = log.slowest().map(CollectiveLog.Iteration::slowest);
        return new CollectiveResult(
                heading.name(),
                heading.tenant(),
                requireNonNull(heading.collective()),
                heading.ranks(),
                log.groups(),
                heading.sizeBytes(),
                log.finished(),
                slowest.filter(qp -> qp.busyNs() == Time.NEVER).isPresent(),
                meanUs(log),
                algbwGBps.orElse(null),
                algbwGBps.map(algbw -> algbw * heading.busFactor()).orElse(null),
                slowest.map(this::rankOf).orElse(null),
                slowest.map(sender -> nameOf(sender.fromHost()) + ">" + nameOf(sender.toHost()))
                        .orElse(null),
                slowest.map(this::linkOf).orElse(null),
                slowest.flatMap(this::worstLinkOf).map(this::adviceOn).orElse(null),
                log.listed().stream().map(this::resultOf).toList());
    }

    private CollectiveResult.IterationResult resultOf(CollectiveLog.Iteration iteration) {
        CollectiveLog.BusyQp slowest = requireNonNull(iteration.slowest());
        return new CollectiveResult.IterationResult(
                iteration.startNs() / 1e3, iteration.timeNs() / 1e3, rankOf(slowest), linkOf(slowest));
    }

    private String nameOf(int host) {
        return run.hosts().nameOf(host);
    }

    private @Nullable String linkOf(CollectiveLog.BusyQp qp) {
        return worstLinkOf(qp).map(Network.DirectedLink::name).orElse(null);
    }

    /** If the trouble is on the receiver's own link, its sender is only a victim. */
    private int rankOf(CollectiveLog.BusyQp qp) {
        return worstLinkOf(qp).filter(link -> link.to() == qp.toHost()).isPresent() ? qp.toRank() : qp.rank();
    }

    /** A link that a switch pauses only waits for one further on. A link that a host pauses is the cause itself. */
    private Optional<Network.DirectedLink> worstLinkOf(CollectiveLog.BusyQp qp) {
        Comparator<Network.DirectedLink> byTrouble = Comparator.<Network.DirectedLink, Boolean>comparing(
                        link -> link.wire().isDown())
                .thenComparingLong(link -> dropsByLink.getOrDefault(link.name(), 0L))
                .thenComparingDouble(link -> resultOf(link).utilization()
                        + (link.to() == qp.toHost() ? resultOf(link).pausedShare() : 0));
        return Optional.ofNullable(qp.key())
                .map(key -> worstLinks.computeIfAbsent(
                        key, flow -> Collections.max(run.network().linksOf(flow), byTrouble)));
    }

    private @Nullable String adviceOn(Network.DirectedLink link) {
        Topology topology = run.scenario().topology();
        if (topology.isHost(Math.min(link.from(), link.to()))
                || run.scenario().switches().get(link.from() - topology.hosts()).balancing()
                        != SwitchSettings.Balancing.ECMP) {
            return null;
        }
        double meanBytes = run.network().links().stream()
                .filter(other -> other.from() == link.from() && !topology.isHost(other.to()))
                .mapToLong(other -> other.wire().sentLineBytes())
                .average()
                .orElseThrow();
        double ratio = link.wire().sentLineBytes() / Math.max(1, meanBytes);
        return ratio < OVERLOADED
                ? null
                : String.format(
                        Locale.ROOT,
                        "%s carried %.1f times the mean of the links from %s to other switches. If ECMP put too many"
                                + " QPs on it, more qps or spraying would spread them.",
                        link.name(),
                        ratio,
                        topology.nameOf(link.from()));
    }

    private LinkResult resultOf(Network.DirectedLink link) {
        return requireNonNull(links.get(link.name()));
    }
}
