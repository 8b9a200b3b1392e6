package org.jroce.fabric.traffic;

import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jroce.core.observe.Counter;
import org.jroce.core.units.Time;
import org.jspecify.annotations.Nullable;

/** One row of the results: what one sender got through, and how long its messages took. */
public final class Flow {

    private final Label label;
    private final Workload.Common common;
    private final FlowConnections connections;

    private final Latencies latencies = new Latencies();

    private long measuredFromNs;
    private long unmeasuredBytes;
    private long endNs = Time.NEVER;
    private long turnedAway;
    private long completedMessages;
    private double latencySumNs;
    private long bytesAtLastCheck;
    private long lastProgressNs;

    /** When each of the messages that have not completed was due. */
    private Supplier<LongStream> waitingSinceNs = LongStream::empty;

    private @Nullable String failure;

    /**
     * @param plannedBytes 0 if that is not known
     * @param trace whether it stands for all the flows that a trace gives one sender
     */
    public record Label(String from, String to, boolean probe, boolean endless, double plannedBytes, boolean trace) {}

    Flow(Workload.Common common, Label label, FlowConnections connections) {
        this.connections = connections;
        this.common = common;
        this.label = label;
        this.measuredFromNs = common.startNs();
    }

    public FlowConnections connections() {
        return connections;
    }

    public void onMessageDone(long latencyNs) {
        latencies.add(latencyNs);
        completedMessages++;
        latencySumNs += (double) latencyNs;
    }

    public void trackWaitingMessages(Supplier<LongStream> dueTimesNs) {
        waitingSinceNs = dueTimesNs;
    }

    void noteProgress(long nowNs) {
        lastProgressNs = deliveredBytes() > bytesAtLastCheck ? nowNs : lastProgressNs;
        bytesAtLastCheck = deliveredBytes();
    }

    /** How long it has had a message waiting, and delivered nothing. It is known only as of {@link #noteProgress}. */
    public long stalledNs(long nowNs) {
        if (endNs != Time.NEVER) {
            return 0;
        }
        long oldestDueNs = waitingSinceNs.get().min().orElse(nowNs);
        return Math.max(0, nowNs - Math.max(lastProgressNs, oldestDueNs));
    }

    /**
     * Counts each unfinished message that is older than the slowest finished one, with its age as its latency.
     * Otherwise a stalled flow would report a low latency.
     */
    void countOverdueMessages(long nowNs) {
        long longestNs = latencies.longestNs();
        if (endNs == Time.NEVER && (longestNs > 0 || stalledNs(nowNs) > 0)) {
            waitingSinceNs
                    .get()
                    .map(dueNs -> nowNs - dueNs)
                    .filter(ageNs -> ageNs > longestNs)
                    .forEach(latencies::add);
        }
    }

    void onTurnedAway() {
        turnedAway++;
    }

    void onFailure(String reason) {
        failure = failure == null ? reason : failure;
    }

    /** Returns false if it had ended already. */
    boolean end(long nowNs, @Nullable String reason) {
        if (endNs != Time.NEVER) {
            return false;
        }
        endNs = nowNs;
        if (reason != null) {
            onFailure(reason);
        }
        return true;
    }

    /** The warm-up is over. A flow that has ended by now keeps its figures. */
    public void startMeasuring(long nowNs) {
        if (nowNs > measuredFromNs && (endNs == Time.NEVER || failure != null)) {
            measuredFromNs = nowNs;
            unmeasuredBytes = deliveredBytes();
            latencies.clear();
        }
    }

    /** Such as {@code h0>h4}, after the name that the scenario gives it. */
    public String name() {
        return (common.name() + " " + label.from + ">" + label.to).strip();
    }

    public Label label() {
        return label;
    }

    public Workload.Common common() {
        return common;
    }

    /** Payload that the receiver has accepted, each byte once. */
    public long deliveredBytes() {
        return connections.deliveredBytes();
    }

    /** Whether it has neither finished nor been given up. */
    public boolean isRunning() {
        return endNs == Time.NEVER;
    }

    /** When its last message completed; never, if it goes on or has failed. */
    public long finishedNs() {
        return failure == null ? endNs : Time.NEVER;
    }

    public @Nullable String failure() {
        return failure;
    }

    /** The result shares this flow's latencies. */
    public FlowProgress progress(long nowNs) {
        long bytes = deliveredBytes();
        long oldestNs =
                isRunning() ? Math.max(0, nowNs - waitingSinceNs.get().min().orElse(nowNs)) : 0;
        return new FlowProgress(
                bytes,
                bytes - unmeasuredBytes,
                measuredFromNs,
                finishedNs(),
                failure,
                new FlowProgress.Backlog(stalledNs(nowNs), oldestNs, turnedAway),
                new FlowProgress.TransportCounts(
                        connections.count(Counter.RP_CNP_HANDLED),
                        connections.count(Counter.RETRANSMITTED_PACKETS),
                        connections.count(Counter.LOCAL_ACK_TIMEOUT_ERR)),
                latencies);
    }

    /** Over the whole run, warm-up included. */
    public long completedMessages() {
        return completedMessages;
    }

    /** Of those messages. */
    public double latencySumNs() {
        return latencySumNs;
    }
}
