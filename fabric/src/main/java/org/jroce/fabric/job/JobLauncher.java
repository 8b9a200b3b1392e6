package org.jroce.fabric.job;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jroce.fabric.result.CollectiveLog;
import org.jroce.fabric.traffic.Cluster;
import org.jroce.fabric.traffic.Flow;
import org.jroce.fabric.traffic.FlowShape;
import org.jroce.fabric.traffic.Hosts;
import org.jroce.fabric.traffic.SimulatedHosts;
import org.jspecify.annotations.Nullable;

/** Gives each rank of a job its flow, and its connections for each collective. */
final class JobLauncher {
    private final Job job;
    private final Cluster cluster;
    private final Hosts hosts;
    private final List<RankGroup> groups = new ArrayList<>();
    private final List<NetworkShare> sentByRank;

    /**
     * One group of one step.
     *
     * @param edges none for an all-to-all in turns
     */
    private record RankGroup(int step, int number, List<Integer> ranks, List<Edge> edges, CollectiveLog log) {}

    /** What a rank sends over the network. */
    private static final class NetworkShare {
        private final Set<Integer> receivers = new LinkedHashSet<>();
        private boolean hasMoreReceivers;
        private int longestMessageBytes = 1;
        private double iterationBytes;
    }

    JobLauncher(Job job, Cluster cluster) {
        this.job = job;
        this.cluster = cluster;
        this.hosts = cluster.hosts();
        this.sentByRank =
                Stream.generate(NetworkShare::new).limit(job.hosts().size()).toList();
    }

    void launch() {
        IntStream.range(0, job.steps().size()).forEach(this::plan);
        CollectiveLog iterations =
                logOf("", null, 0, List.of(job.hosts().size()), job.hosts().size());
        Rank[] ranks = new Rank[job.hosts().size()];
        List<Integer> inRingOrder = groups.stream()
                .flatMap(group -> group.ranks.stream())
                .distinct()
                .toList();
        inRingOrder.forEach(rank -> ranks[rank] = new Rank(job, rank, cluster, addFlow(rank), iterations));
        groups.forEach(group -> connect(group, ranks));
        for (int rank : inRingOrder) {
            ranks[rank].scheduleStart();
            cluster.whenRunEnds(ranks[rank]::onRunEnded);
        }
    }

    private void plan(int number) {
        JobStep step = job.steps().get(number);
        Collective collective = step.collective();
        if (collective == null) {
            return;
        }
        List<Integer> senders = step.groups().stream()
                .map(group -> group.size() - (collective.isSend() ? 1 : 0))
                .toList();
        CollectiveLog log = logOf(
                step.name(),
                collective,
                step.sizeBytes(),
                senders,
                step.groups().get(0).size());
        int rounds = Collections.frequency(job.order(), number);
        for (int i = 0; i < step.groups().size(); i++) {
            List<Integer> ranks = step.groups().get(i);
            List<Integer> servers =
                    ranks.stream().map(job.hosts()::get).map(hosts::serverOf).toList();
            boolean inTurns = takesTurns(step, ranks);
            List<Edge> edges = inTurns
                    ? List.of()
                    : Algorithms.edgesOf(collective, step.sizeBytes(), servers, () -> roundTripBytes(ranks));
            groups.add(new RankGroup(number, i, ranks, edges, log));
            edges.stream()
                    .filter(edge -> !servers.get(edge.from()).equals(servers.get(edge.to())))
                    .forEach(edge -> count(sentByRank.get(ranks.get(edge.from())), edge, ranks, rounds));
            if (inTurns) {
                countTurns(step, ranks, servers, rounds);
            }
        }
    }

    /** The first rank and the one in the middle are usually as far apart as any. */
    private long roundTripBytes(List<Integer> ranks) {
        int first = job.hosts().get(ranks.get(0));
        return hosts instanceof SimulatedHosts simulated
                ? simulated.roundTripBytes(job.common(), first, job.hosts().get(ranks.get(ranks.size() / 2)))
                : 0;
    }

    private int peersAtATime(JobStep step) {
        return step.peersAtATime(job.hosts().size(), hosts.planesOf(job.hosts().get(0)));
    }

    private boolean takesTurns(JobStep step, List<Integer> ranks) {
        return step.collective() == Collective.ALL_TO_ALL && peersAtATime(step) < ranks.size() - 1;
    }

    private void count(NetworkShare sent, Edge edge, List<Integer> ranks, int rounds) {
        sent.receivers.add(job.hosts().get(ranks.get(edge.to())));
        sent.longestMessageBytes = Math.max(sent.longestMessageBytes, edge.chunkBytes());
        sent.iterationBytes += (double) edge.chunkBytes() * edge.chunks() * rounds;
    }

    private void countTurns(JobStep step, List<Integer> ranks, List<Integer> servers, int rounds) {
        Map<Integer, Long> ranksByServer =
                servers.stream().collect(Collectors.groupingBy(server -> server, Collectors.counting()));
        for (int place = 0; place < ranks.size(); place++) {
            long peers = ranks.size() - ranksByServer.getOrDefault(servers.get(place), 0L);
            NetworkShare sent = sentByRank.get(ranks.get(place));
            sent.hasMoreReceivers = true;
            sent.iterationBytes += (double) Algorithms.shareBytes(step.sizeBytes(), ranks.size()) * peers * rounds;
        }
    }

    /** A real host sees only its own rank, and so logs nothing. Nor does a lone collective need a log as a job. */
    private CollectiveLog logOf(
            String stepName, @Nullable Collective collective, long sizeBytes, List<Integer> senders, int ranks) {
        if (!(hosts instanceof SimulatedHosts simulated)
                || (collective == null && job.order().size() == 1)) {
            return CollectiveLog.NONE;
        }
        CollectiveLog log = new CollectiveLog(
                new CollectiveLog.Heading(
                        (job.common().name() + " " + stepName).strip(),
                        job.common().tenant(),
                        collective == null ? null : collective.label(),
                        ranks,
                        sizeBytes,
                        collective == null ? 0 : collective.busFactor(ranks)),
                senders);
        simulated.collectives().add(log);
        return log;
    }

    private Flow addFlow(int rank) {
        int host = job.hosts().get(rank);
        NetworkShare sent = sentByRank.get(rank);
        List<Integer> to = List.copyOf(sent.receivers);
        return cluster.add(
                new FlowShape(job.common(), host, to, EdgeConnection.DEPTH, sent.longestMessageBytes, false),
                new Flow.Label(
                        hosts.nameOf(host),
                        to.size() == 1 && !sent.hasMoreReceivers ? hosts.nameOf(to.get(0)) : "any",
                        false,
                        job.isEndless(),
                        job.isEndless() ? 0 : sent.iterationBytes * job.repeat(),
                        false));
    }

    private void connect(RankGroup group, Rank[] ranks) {
        JobStep step = job.steps().get(group.step);
        List<RankPart> parts = new ArrayList<>();
        for (int rank : group.ranks) {
            RankPart part = takesTurns(step, group.ranks)
                    ? new AllToAllInTurns(ranks[rank], step, group.number, parts, group.log, peersAtATime(step))
                    : new RankPart(ranks[rank], step, group.number, parts, group.log);
            ranks[rank].parts[group.step] = part;
            parts.add(part);
        }
        for (RankPart part : parts) {
            if (part instanceof AllToAllInTurns turns) {
                turns.connectAhead();
            }
        }
        List<EdgeConnection> connections = new ArrayList<>();
        for (Edge edge : group.edges) {
            EdgeConnection connection = new EdgeConnection(edge, parts.get(edge.from()), parts.get(edge.to()), 0);
            connections.add(connection);
            parts.get(edge.from()).connections.add(connection);
            // Stored scenarios of rings owe the order of their first events, and so their results, to this place.
            parts.get(edge.from()).rank.scheduleStart();
            parts.get(edge.to()).chunksExpected += edge.chunks();
        }
        for (int i = 0; i < connections.size(); i++) {
            group.edges.get(i).inputs().stream().map(connections::get).forEach(connections.get(i)::passOnFrom);
        }
    }
}
