package org.jroce.gen;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jroce.core.units.Time;
import org.jroce.core.wire.TrafficClass;
import org.jroce.fabric.traffic.FlowProgress;
import org.jroce.fabric.traffic.FlowShape;
import org.jroce.fabric.traffic.Messages;
import org.jroce.fabric.traffic.Workload;
import org.jroce.gen.plan.LabPlan;
import org.jroce.gen.protocol.FlowCensus;
import org.jroce.gen.protocol.HostJob;
import org.jroce.gen.protocol.Order;
import org.jroce.gen.protocol.PerftestRun;
import org.jroce.perf.plan.RunLength;
import org.jspecify.annotations.Nullable;

/** The perftest programs of one connection: one if the other end is an agent, and otherwise a server and a client. */
final class PerftestFlow {
    /** A hundred days, which is the longest run. */
    private static final int ENDLESS_SECONDS = 8_640_000;

    private static final Pattern ROW = Pattern.compile("\\d+\\s+\\d+\\s+[\\d.]+\\s+(\\d+\\.\\d+)\\s+(\\d+\\.\\d+).*");
    private static final int QUOTED_LINES = 3;

    final PerftestRun run;

    private final LabPlan plan;
    private final Workload workload;
    private final RemoteHost requester;
    private final RemoteHost responder;
    private PerftestHost.@Nullable ShellJob server;
    private PerftestHost.@Nullable ShellJob listening;
    private PerftestHost.@Nullable ShellJob client;
    private boolean isAbandoned;

    PerftestFlow(int flow, int receiver, FlowCensus census, int port, LabPlan plan, Lab lab) {
        FlowShape shape = census.shapes().get(flow);
        this.plan = plan;
        this.workload = census.partOf(flow).workload();
        this.requester = lab.hosts.get(shape.requester(receiver));
        this.responder = lab.hosts.get(shape.responder(receiver));
        this.run =
                new PerftestRun(flow, receiver, shape, port, FlowCensus.connectionsOf(shape), length(shape.common()));
    }

    private RunLength length(Workload.Common common) {
        if (requester instanceof PerftestHost
                && workload instanceof Messages messages
                && messages.count() != Workload.FOREVER) {
            return RunLength.counted(messages.count());
        }
        if (!isBetweenPerftests()) {
            return new RunLength(RunLength.Limit.TIMED, 1, ENDLESS_SECONDS, 0);
        }
        int seconds = (int) ((plan.endOf(common) - common.startNs()) / Time.SECOND_NS);
        long warmupSeconds = Math.max(0, plan.scenario().warmupNs() - common.startNs()) / Time.SECOND_NS;
        return new RunLength(RunLength.Limit.TIMED, 1, seconds, (int) Math.min(warmupSeconds, (seconds - 1) / 2));
    }

    boolean isBetweenPerftests() {
        return requester instanceof PerftestHost && responder instanceof PerftestHost;
    }

    boolean meets(RemoteHost agent) {
        return requester.equals(agent) || responder.equals(agent);
    }

    /** Starts all but a client that would begin to send at once. The agents are listening by now. */
    void prepare(List<HostJob.LabHost> hosts) {
        if (responder instanceof PerftestHost host) {
            server = host.start(arguments(host, hosts));
            listening = isBetweenPerftests() ? host.awaitListener(run.port()) : null;
        } else {
            startClient(hosts);
        }
    }

    boolean isReady() {
        return listening == null || listening.status != null || failure().isPresent();
    }

    /** Does nothing if it has been started already. */
    void startClient(List<HostJob.LabHost> hosts) {
        if (client == null
                && requester instanceof PerftestHost host
                && failure().isEmpty()) {
            List<String> arguments = arguments(host, hosts);
            Messages messages = (Messages) workload;
            arguments.addAll(List.of("-t", String.valueOf(messages.depth()), "-N"));
            if (messages.periodNs() > 0) {
                double gbps = 8.0 * messages.sizeBytes() * messages.burst() / messages.periodNs();
                arguments.addAll(List.of(
                        "--rate_limit_type=SW",
                        "--burst_size=" + messages.burst(),
                        String.format(Locale.ROOT, "--rate_limit=%.9f", gbps)));
            }
            arguments.add(requireNonNull(hosts.get(responder.number).address()));
            client = host.start(arguments);
        }
    }

    private List<String> arguments(PerftestHost host, List<HostJob.LabHost> hosts) {
        RunLength length = run.length();
        String line = run.test().testName() + " -s " + run.shape().maxMessageBytes() + " " + length
                + (length.limit() == RunLength.Limit.TIMED ? " -f " + length.marginSeconds() : "")
                + " -q " + run.queuePairs()
                + " -m "
                + Math.min(
                        hosts.get(requester.number).pathMtuBytes(),
                        hosts.get(responder.number).pathMtuBytes())
                + " -u " + hosts.get(host.number).timeoutCode()
                + " --tclass=" + TrafficClass.of(run.shape().common().marking().dscp(), TrafficClass.ECT_0)
                + (requireNonNull(host.plan.address()).contains(":") ? " --ipv6 --ipv6-addr" : "")
                + " -F -p " + run.port();
        return new ArrayList<>(List.of(line.split(" ")));
    }

    /** An agent that waits for this perftest is told, once, if it will not come. */
    void abandonIfFailed() {
        failure().filter(reason -> !isAbandoned).ifPresent(reason -> {
            isAbandoned = true;
            Stream.of(requester, responder)
                    .filter(AgentHost.class::isInstance)
                    .forEach(agent -> ((AgentHost) agent).tell(new Order.Abandon(run.port(), reason)));
        });
    }

    /** The client knows more of what went wrong, so it comes first. */
    Optional<String> failure() {
        return failureOf(requester, client).or(() -> failureOf(responder, server));
    }

    private Optional<String> failureOf(RemoteHost host, PerftestHost.@Nullable ShellJob job) {
        if (!host.works()) {
            return Optional.of(host.plan.name() + " has failed");
        }
        if (job == null || job.status == null || (job.status == 0 && isBetweenPerftests())) {
            return Optional.empty();
        }
        List<String> lines =
                job.lastLines.stream().filter(line -> !line.matches("[-*]+")).toList();
        return Optional.of(host.plan.name() + "'s perftest ended with status " + job.status + ": "
                + String.join(" / ", lines.subList(Math.max(0, lines.size() - QUOTED_LINES), lines.size())));
    }

    /** Between two perftests, the client ends by itself and prints its table. */
    void stopClient() {
        if (client != null && requester instanceof PerftestHost host && !isBetweenPerftests()) {
            host.kill(client);
        }
    }

    boolean isClientRunning() {
        return client != null && client.status == null && requester.works();
    }

    /**
     * Between two perftests, all that is known is the average in the client's table.
     *
     * @param endNs when the whole run ended
     */
    Optional<FlowProgress> progress(long endNs) {
        if (client == null || !isBetweenPerftests()) {
            return Optional.empty();
        }
        double unitBytes = client.lastLines.stream().anyMatch(line -> line.contains("[Gb/sec]")) ? 1e9 / 8 : 1 << 20;
        return client.lastLines.stream()
                .map(ROW::matcher)
                .filter(Matcher::matches)
                // The bandwidth has two decimals, and the millions of messages a second have six.
                .map(row -> run.shape().maxMessageBytes() < unitBytes / 100
                        ? Double.parseDouble(row.group(2)) * 1e6 * run.shape().maxMessageBytes()
                        : Double.parseDouble(row.group(1)) * unitBytes)
                .filter(bytesPerSecond -> bytesPerSecond > 0)
                .map(bytesPerSecond -> progressAt(bytesPerSecond / 1e9, endNs))
                .findFirst();
    }

    private FlowProgress progressAt(double bytesPerNs, long endNs) {
        Workload.Common common = workload.common();
        if (run.length().limit() == RunLength.Limit.COUNTED) {
            long bytes = run.length().iterations() * run.shape().maxMessageBytes();
            return FlowProgress.ofBytes(bytes, bytes, common.startNs(), common.startNs() + (long) (bytes / bytesPerNs));
        }
        long untilNs = Math.min(endNs, common.stopNs());
        long fromNs = untilNs > plan.scenario().warmupNs()
                ? Math.max(common.startNs(), plan.scenario().warmupNs())
                : common.startNs();
        return FlowProgress.ofBytes(
                (long) (bytesPerNs * (untilNs - common.startNs())),
                (long) (bytesPerNs * (untilNs - fromNs)),
                fromNs,
                common.stopNs() <= endNs ? common.stopNs() : Time.NEVER);
    }
}
