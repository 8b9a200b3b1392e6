package org.jroce.fabric.traffic;

import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jroce.core.observe.Counter;
import org.jroce.core.units.Time;
import org.jroce.fabric.host.Host;
import org.jroce.fabric.host.QpPair;
import org.jroce.transport.memory.HollowMemory;
import org.jroce.transport.queue.WorkRequest;
import org.jspecify.annotations.Nullable;

/** One row of the results: what one sender got through, and how long its messages took. */
public final class Flow {

    private static final List<Counter> KEPT =
            List.of(Counter.RP_CNP_HANDLED, Counter.RETRANSMITTED_PACKETS, Counter.LOCAL_ACK_TIMEOUT_ERR);

    private final Label label;
    private final Workload.Common common;
    private final HollowMemory sink = new HollowMemory(WorkRequest.MAX_MESSAGE_BYTES);
    private final Set<QpPair> open = new LinkedHashSet<>();
    private final long[] countsOfClosed = new long[KEPT.size()];

    private final Latencies latencies = new Latencies();

    private long measuredFromNs;
    private long unmeasuredBytes;
    private long endNs = Time.NEVER;
    private long turnedAway;
    private long bytesAtLastCheck;
    private long lastProgressNs;

    /** When each of the messages that have not completed was due. */
    private Supplier<LongStream> waitingSinceNs = LongStream::empty;

    private @Nullable String failure;

    /** @param plannedBytes 0 if that is not known */
    public record Label(String from, String to, boolean probe, boolean endless, double plannedBytes) {}

    Flow(Workload.Common common, Label label) {
        this.common = common;
        this.label = label;
        this.measuredFromNs = common.startNs();
    }

    QpPair connect(Host from, Host to, int depth, QpPair.DeliveryListener listener) {
        QpPair pair = new QpPair(from, to, common.op(), depth, common.marking(), sink, listener);
        open.add(pair);
        return pair;
    }

    void disconnect(QpPair pair) {
        Arrays.setAll(countsOfClosed, i -> countsOfClosed[i] + pair.count(KEPT.get(i)));
        open.remove(pair);
        pair.close();
    }

    void onMessageDone(long latencyNs) {
        latencies.add(latencyNs);
    }

    void trackWaitingMessages(Supplier<LongStream> dueTimesNs) {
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
        return sink.writtenBytes();
    }

    public long measuredBytes() {
        return deliveredBytes() - unmeasuredBytes;
    }

    public long measuredFromNs() {
        return measuredFromNs;
    }

    /** When its last message completed; never, if it goes on or has failed. */
    public long finishedNs() {
        return failure == null ? endNs : Time.NEVER;
    }

    public Latencies latencies() {
        return latencies;
    }

    /** Messages that were never sent, because too many earlier ones had not finished. */
    public long turnedAway() {
        return turnedAway;
    }

    public @Nullable String failure() {
        return failure;
    }

    /** Only the counters of CNPs handled, packets resent and timeouts are kept. */
    public long count(Counter counter) {
        return countsOfClosed[KEPT.indexOf(counter)]
                + open.stream().mapToLong(pair -> pair.count(counter)).sum();
    }

    /** Its oldest connection, while it is running. */
    public Optional<QpPair> connection() {
        return endNs == Time.NEVER ? open.stream().findFirst() : Optional.empty();
    }
}
