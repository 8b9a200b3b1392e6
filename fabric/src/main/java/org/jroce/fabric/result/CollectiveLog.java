package org.jroce.fabric.result;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jroce.core.units.Time;
import org.jroce.fabric.topology.FlowKey;
import org.jspecify.annotations.Nullable;

/**
 * The iterations of one collective, or of a whole job. For a group, an iteration lasts from when its last rank begins
 * until its last rank is done, so that waiting for a late rank does not count. The slowest group stands for all. Ranks
 * report from any thread, and their order changes nothing.
 */
public final class CollectiveLog {
    /** Takes no notice of what it is told. */
    public static final CollectiveLog NONE = new CollectiveLog(new Heading("", "", null, 0, 0, 0), List.of());

    /** Later iterations count only in the mean. */
    public static final int MAX_LISTED = 1000;

    private final Heading heading;
    private final List<Integer> reportsByGroup;
    private final int reportsInAll;
    private final NavigableMap<Long, Reports> underWay = new TreeMap<>();
    private final List<Iteration> listed = new ArrayList<>();
    private final Sum all = new Sum();
    private final Sum measured = new Sum();
    private long measuredFromNs = Time.NEVER;

    /**
     * @param collective null for a whole job
     * @param ranks in each group
     */
    public record Heading(
            String name, String tenant, @Nullable String collective, int ranks, long sizeBytes, double busFactor) {}

    /**
     * A rank's QP, and how long it had data in flight. In a collective the others wait for the slowest, and so are busy
     * for less time.
     *
     * @param key null for the link inside a server
     * @param busyNs never, if the QP has failed
     */
    public record BusyQp(
            int rank, int fromHost, int toHost, @Nullable FlowKey key, long busyNs) {
        /** Of two that are equally slow, the lower rank's, or else the first. */
        public static BusyQp slower(@Nullable BusyQp one, BusyQp other) {
            return one == null || other.busyNs > one.busyNs || (other.busyNs == one.busyNs && other.rank < one.rank)
                    ? other
                    : one;
        }
    }

    /** @param timeNs never, if it did not finish */
    public record Iteration(
            long startNs, long timeNs, @Nullable BusyQp slowest) {}

    /** @param reportsByGroup how many ranks report in each group */
    public CollectiveLog(Heading heading, List<Integer> reportsByGroup) {
        this.heading = heading;
        this.reportsByGroup = reportsByGroup;
        this.reportsInAll = reportsByGroup.stream().mapToInt(Integer::intValue).sum();
    }

    /** @param endNs never, if the run has ended first */
    public synchronized void add(long round, int group, long startNs, long endNs, @Nullable BusyQp slowest) {
        if (reportsInAll == 0) {
            return;
        }
        Reports reports = underWay.computeIfAbsent(round, key -> new Reports());
        reports.add(group, startNs, endNs, slowest);
        if (reports.finished == reportsInAll) {
            underWay.remove(round);
            Iteration iteration = reports.ofSlowestGroup();
            all.add(iteration);
            if (iteration.startNs >= measuredFromNs) {
                measured.add(iteration);
            }
            if (listed.size() < MAX_LISTED) {
                listed.add(iteration);
            }
        }
    }

    public synchronized void startMeasuring(long nowNs) {
        measuredFromNs = nowNs;
    }

    public Heading heading() {
        return heading;
    }

    public int groups() {
        return reportsByGroup.size();
    }

    public synchronized long finished() {
        return all.count;
    }

    /** The first of those that finished. */
    public synchronized List<Iteration> listed() {
        return List.copyOf(listed);
    }

    /** Of the iterations that began after the warm-up, or else of all. Null if none finished. */
    public synchronized @Nullable Double meanNs() {
        Sum sum = measured.count > 0 ? measured : all;
        return sum.count == 0 ? null : sum.timeNs / sum.count;
    }

    /** The longest of those same iterations, unless an unfinished one had a QP busy for longer. */
    public synchronized Optional<Iteration> slowest() {
        Iteration longest = (measured.count > 0 ? measured : all).longest;
        return underWay.values().stream()
                .limit(1)
                .map(Reports::ofSlowestGroup)
                .filter(last -> longest == null || (last.slowest != null && last.slowest.busyNs > longest.timeNs))
                .findFirst()
                .or(() -> Optional.ofNullable(longest));
    }

    private static final class Sum {
        private long count;
        private double timeNs;
        private @Nullable Iteration longest;

        void add(Iteration iteration) {
            count++;
            timeNs += (double) iteration.timeNs;
            longest = longest == null || iteration.timeNs > longest.timeNs ? iteration : longest;
        }
    }

    /** What the ranks have said of one round. */
    private final class Reports {
        private final long[] startsNs = new long[groups()];
        private final long[] endsNs = new long[groups()];
        private final @Nullable BusyQp[] slowest = new BusyQp[groups()];
        private int finished;

        void add(int group, long startNs, long endNs, @Nullable BusyQp sender) {
            finished += endNs == Time.NEVER ? 0 : 1;
            startsNs[group] = Math.max(startsNs[group], startNs);
            endsNs[group] = Math.max(endsNs[group], endNs);
            slowest[group] = sender == null ? slowest[group] : BusyQp.slower(slowest[group], sender);
        }

        Iteration ofSlowestGroup() {
            return IntStream.range(0, groups())
                    .mapToObj(group -> new Iteration(
                            startsNs[group],
                            endsNs[group] == Time.NEVER ? Time.NEVER : endsNs[group] - startsNs[group],
                            slowest[group]))
                    .max(Comparator.comparingLong(Iteration::timeNs)
                            .thenComparingLong(each -> each.slowest == null ? 0 : each.slowest.busyNs))
                    .orElseThrow();
        }
    }
}
