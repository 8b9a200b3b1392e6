package org.jroce.fabric.run;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jroce.fabric.cable.DropReason;
import org.jroce.fabric.network.Network;
import org.jroce.fabric.result.CollectiveLog;
import org.jroce.fabric.result.CollectiveResult;
import org.jroce.fabric.result.JobResult;
import org.jroce.fabric.result.LinkResult;
import org.jroce.fabric.result.QueueResult;
import org.jroce.fabric.topology.FlowKey;
import org.jspecify.annotations.Nullable;

/** Works out the results of jobs and collectives, and finds the links that held them up. */
final class CollectiveFigures {
    private final FinishedRun run;
    private final List<CollectiveLog> logs;
    private final Map<String, LinkResult> links = new HashMap<>();
    private final Map<String, Long> dropsByLink = new HashMap<>();
    private final Map<FlowKey, LinkResult> worstLinks = new HashMap<>();

    CollectiveFigures(FinishedRun run, List<QueueResult> queues, List<LinkResult> allLinks) {
        this.run = run;
        this.logs = run.hosts().collectives();
        if (!logs.isEmpty()) {
            allLinks.forEach(link -> links.put(link.name(), link));
            allLinks.forEach(link -> dropsByLink.put(link.name(), link.drops()));
            queues.forEach(queue -> queue.dropsByReason().forEach((reason, drops) -> {
                boolean isAtIngress = Stream.of(DropReason.HEADROOM_FULL, DropReason.NO_ROUTE, DropReason.TTL_EXPIRED)
                        .anyMatch(each -> each.label().equals(reason));
                dropsByLink.merge(isAtIngress ? linkInto(queue) : queue.node() + ">" + queue.port(), drops, Long::sum);
            }));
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
                meanUs(log),
                algbwGBps.orElse(null),
                algbwGBps.map(algbw -> algbw * heading.busFactor()).orElse(null),
                slowest.map(CollectiveLog.BusyQp::rank).orElse(null),
                slowest.map(sender -> nameOf(sender.fromHost()) + ">" + nameOf(sender.toHost()))
                        .orElse(null),
                slowest.map(this::linkOf).orElse(null),
                log.listed().stream().map(this::resultOf).toList());
    }

    private CollectiveResult.IterationResult resultOf(CollectiveLog.Iteration iteration) {
        CollectiveLog.BusyQp slowest = requireNonNull(iteration.slowest());
        return new CollectiveResult.IterationResult(
                iteration.startNs() / 1e3, iteration.timeNs() / 1e3, slowest.rank(), linkOf(slowest));
    }

    private String nameOf(int host) {
        return run.hosts().nameOf(host);
    }

    private @Nullable String linkOf(CollectiveLog.BusyQp sender) {
        FlowKey key = sender.key();
        return key == null
                ? null
                : worstLinks.computeIfAbsent(key, this::worstLinkOf).name();
    }

    /** A link that a switch pauses only waits for one further on. A link that a host pauses is the cause itself. */
    private LinkResult worstLinkOf(FlowKey key) {
        ToDoubleFunction<Network.DirectedLink> load = link -> resultOf(link).utilization()
                + (run.scenario().topology().isHost(link.to()) ? resultOf(link).pausedShare() : 0);
        return resultOf(Collections.max(
                run.network().linksOf(key),
                Comparator.<Network.DirectedLink>comparingLong(link -> dropsByLink.getOrDefault(link.name(), 0L))
                        .thenComparingDouble(load)));
    }

    private LinkResult resultOf(Network.DirectedLink link) {
        return requireNonNull(links.get(link.name()));
    }
}
