package org.jroce.inspect.drawing;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;

/**
 * The frames of one kind in a plot. When they are too many, those in one cell of a grid are merged into a spot, and the
 * cells grow until the spots are few enough. No frame is dropped, so one that lies alone always keeps its own spot.
 */
public final class Spots {
    private final Map<GridCell, Spot> spots = new LinkedHashMap<>();
    private final LongSummaryStatistics timesNs = new LongSummaryStatistics();
    private final LongSummaryStatistics psns = new LongSummaryStatistics();

    /** A cell's sides are two to the power of these. */
    private int timeBits;

    private int psnBits;

    /** Some frames, at the place of the first of them. */
    public record Spot(long firstFrame, long timeNs, long relativePsn, long frames) {
        private Spot plus(Spot later) {
            return new Spot(firstFrame, timeNs, relativePsn, frames + later.frames);
        }
    }

    private record GridCell(long column, long row) {}

    void add(long frame, long timeNs, long relativePsn, int maxSpots) {
        timesNs.accept(timeNs);
        psns.accept(relativePsn);
        put(new Spot(frame, timeNs, relativePsn, 1));
        mergeDownTo(maxSpots);
    }

    private void put(Spot spot) {
        spots.merge(new GridCell(spot.timeNs >> timeBits, spot.relativePsn >> psnBits), spot, Spot::plus);
    }

    void mergeDownTo(int maxSpots) {
        while (spots.size() > maxSpots) {
            // A plot is about twice as wide as it is high.
            if (cellsAcross(timesNs, timeBits) > 2 * cellsAcross(psns, psnBits)) {
                timeBits++;
            } else {
                psnBits++;
            }
            List<Spot> finer = List.copyOf(spots.values());
            spots.clear();
            finer.forEach(this::put);
        }
    }

    private static double cellsAcross(LongSummaryStatistics values, int bits) {
        return Math.scalb((double) values.getMax() - (double) values.getMin(), -bits);
    }

    public Collection<Spot> all() {
        return spots.values();
    }

    public long frames() {
        return timesNs.getCount();
    }
}
