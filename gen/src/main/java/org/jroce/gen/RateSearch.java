package org.jroce.gen;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.host.QpPair;
import org.jroce.fabric.job.Job;
import org.jroce.fabric.result.MessageLatency;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.result.SearchResult;
import org.jroce.fabric.traffic.FlowProgress;
import org.jroce.fabric.traffic.Messages;
import org.jroce.fabric.traffic.PoissonArrivals;
import org.jroce.fabric.traffic.Workload;
import org.jroce.gen.plan.LabPlan;
import org.jspecify.annotations.Nullable;

/**
 * Finds the highest share of a plan's load that the network carries, by halving the range, as RFC 2544 finds a device's
 * throughput. A flow that has no rate of its own offers an equal part of its sender's link at the full load.
 */
final class RateSearch {
    private static final double RESOLUTION = 0.02;
    private static final int MAX_TRIALS = 20;
    private static final double LEAST_FLOW_BPS = 1e5;

    /** A sender that falls behind by this share of a trial has been held back, which RFC 2544 would see as loss. */
    private static final double MAX_LAG = 0.02;

    private final LabPlan plan;
    private final @Nullable Duration latencyBound;
    private final boolean spreadsPackets;
    private final Map<Integer, Long> unpacedFlowsByHost;
    private final List<SearchResult.TrialResult> trials = new ArrayList<>();
    private double passedShare;
    private double failedShare = Double.NaN;

    /** @param latencyBound null to search for no loss */
    RateSearch(LabPlan plan, @Nullable Duration latencyBound) {
        this.plan = plan;
        this.latencyBound = latencyBound;
        List<Workload> traffic = plan.scenario().traffic();
        // Spreading a message's packets makes it take longer at a lower rate, which would turn a latency search round.
        this.spreadsPackets = latencyBound == null || traffic.stream().anyMatch(RateSearch::isProbe);
        this.unpacedFlowsByHost = traffic.stream()
                .filter(workload -> workload instanceof Messages messages && messages.periodNs() == 0)
                .collect(Collectors.groupingBy(workload -> ((Messages) workload).from(), Collectors.counting()));
    }

    /** @throws IllegalArgumentException with the line, if the plan's load cannot be turned down or judged */
    static void check(LabPlan plan, Entry document) {
        if (plan.durationNs() == 0 || plan.scenario().traffic().stream().allMatch(RateSearch::isProbe)) {
            throw document.refuse("needs a duration for each trial of --search, and traffic besides probes");
        }
        for (Workload workload : plan.scenario().traffic()) {
            Entry entry = document.get("traffic").asList().get(workload.common().entry());
            if (workload instanceof Job
                    || (workload instanceof Messages messages && messages.count() != Workload.FOREVER)) {
                throw entry.refuse(
                        "--search sets the rate of flows that go on: give repeat: forever, and no collective");
            }
            if (workload.common().startNs() > plan.scenario().warmupNs()
                    || workload.common().stopNs() < plan.durationNs()) {
                throw entry.refuse("--search needs every flow from the end of the warm-up"
                        + " to the end of the trial: take start and stop out");
            }
            if (workload instanceof Messages messages
                    && plan.hosts()
                            .get(workload.common().op() == QpPair.Op.READ ? messages.to() : messages.from())
                            .runsPerftest()) {
                throw entry.refuse(
                        "--search needs jroce as each flow's requester, since perftest does not tell what it resent");
            }
        }
    }

    private static boolean isProbe(Workload workload) {
        return workload instanceof Messages messages && messages.probe();
    }

    /** The share of the load to try next; empty once the search is over. */
    OptionalDouble nextShare() {
        if (trials.isEmpty()) {
            return OptionalDouble.of(1);
        }
        double share = (passedShare + failedShare) / 2;
        if (passedShare == 0) {
            // A load that is far too high is not halved many times over.
            double carriedShare = trials.get(trials.size() - 1).goodputGbps() * 1e9 / offeredBps(1);
            share = Math.min(share, Math.max(2 * carriedShare, failedShare / 64));
        }
        double leastBps = share
                * plan.scenario().traffic().stream()
                        .filter(workload -> !isProbe(workload))
                        .mapToDouble(this::fullRateBps)
                        .min()
                        .orElseThrow();
        boolean goesOn = failedShare - passedShare > RESOLUTION * failedShare
                && trials.size() < MAX_TRIALS
                && leastBps >= LEAST_FLOW_BPS;
        return goesOn ? OptionalDouble.of(share) : OptionalDouble.empty();
    }

    private double fullRateBps(Workload workload) {
        if (workload instanceof PoissonArrivals arrivals) {
            return arrivals.load() * plan.linkRateBps(arrivals.from());
        }
        Messages messages = (Messages) workload;
        return messages.periodNs() > 0
                ? 8e9 * messages.sizeBytes() * messages.burst() / messages.periodNs()
                : plan.linkRateBps(messages.from()) / unpacedFlowsByHost.getOrDefault(messages.from(), 1L);
    }

    double offeredBps(double share) {
        return plan.scenario().traffic().stream()
                .mapToDouble(workload -> (isProbe(workload) ? 1 : share) * fullRateBps(workload))
                .sum();
    }

    /** Probes keep their rate. */
    List<Workload> trafficAt(double share) {
        return plan.scenario().traffic().stream()
                .map(workload -> isProbe(workload) ? workload : scaled(workload, share))
                .toList();
    }

    private Workload scaled(Workload workload, double share) {
        if (workload instanceof PoissonArrivals own) {
            return new PoissonArrivals(
                    own.common(), own.from(), own.to(), own.sizes(), share * own.load(), own.maxConnections());
        }
        Messages own = (Messages) workload;
        double rateBps = share * fullRateBps(own);
        return new Messages(
                own.common(),
                own.from(),
                own.to(),
                own.sizeBytes(),
                own.count(),
                own.depth(),
                periodNs(own, share),
                own.burst(),
                spreadsPackets && own.burst() == 1 ? rateBps : Double.POSITIVE_INFINITY,
                false);
    }

    private double periodNs(Messages messages, double share) {
        return 8e9 * messages.sizeBytes() * messages.burst() / (share * fullRateBps(messages));
    }

    /** Records a trial, and returns it with its verdict. */
    SearchResult.TrialResult judge(double share, Result result, List<FlowProgress> flows) {
        MessageLatency latency = result.total().latency();
        Double p99Us = latency == null ? null : latency.p99Us();
        String failure = null;
        if (result.total().failedFlows() > 0) {
            failure = "a flow failed";
        } else if (latencyBound == null && result.retransmittedPackets() > 0) {
            failure = "packets were lost";
        } else if (IntStream.range(0, flows.size())
                .anyMatch(flow -> lags(plan.scenario().traffic().get(flow), flows.get(flow), share))) {
            failure = "the senders could not keep up";
        } else if (latencyBound != null && (p99Us == null || p99Us > latencyBound.toNanos() / 1e3)) {
            failure = "the latency was too high";
        }
        passedShare = failure == null ? share : passedShare;
        failedShare = failure == null ? failedShare : share;
        trials.add(new SearchResult.TrialResult(
                offeredBps(share) / 1e9, result.total().goodputGbps(), result.retransmittedPackets(), p99Us, failure));
        return trials.get(trials.size() - 1);
    }

    private boolean lags(Workload workload, FlowProgress flow, double share) {
        // The newest message is as old as it takes to send, even when all is well.
        double usualNs = workload instanceof Messages messages
                ? periodNs(messages, messages.probe() ? 1 : share)
                : 8e9 * ((PoissonArrivals) workload).sizes().maxBytes() / (share * fullRateBps(workload));
        return flow.backlog().turnedAway() > 0 || flow.backlog().oldestNs() > usualNs + MAX_LAG * plan.durationNs();
    }

    SearchResult result() {
        return new SearchResult(
                latencyBound == null ? null : latencyBound.toNanos() / 1e3,
                passedShare == 0 ? null : offeredBps(passedShare) / 1e9,
                List.copyOf(trials));
    }
}
