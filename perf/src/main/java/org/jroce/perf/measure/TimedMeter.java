package org.jroce.perf.measure;

import java.util.function.LongSupplier;
import org.jroce.perf.plan.RunLength;
import org.jspecify.annotations.Nullable;

/**
 * For {@code -D}: counts the bytes between the margins, because few large messages may finish in that time, or none.
 * Its time starts with the first post or packet.
 */
public final class TimedMeter implements MessageObserver {
    private final Period period;
    private final LongSupplier clock;
    private final LongSupplier bytes;
    private final long bytesBefore;
    private @Nullable ByteReading first;
    private @Nullable ByteReading last;

    private record ByteReading(long timeNs, long bytes) {}

    /** @param bytes the payload so far. It is read only at the start and at the two margins */
    public TimedMeter(RunLength runLength, LongSupplier clock, LongSupplier bytes) {
        this.period = new Period(runLength);
        this.clock = clock;
        this.bytes = bytes;
        this.bytesBefore = bytes.getAsLong();
    }

    public Period period() {
        return period;
    }

    @Override
    public void onPosting() {
        start();
    }

    @Override
    public void onFirstPacket() {
        start();
    }

    @Override
    public void onCompleted(int count) {
        start();
    }

    private void start() {
        if (!period.hasStarted()) {
            long nowNs = clock.getAsLong();
            period.start(nowNs);
            first = period.isPastFirstMargin(nowNs) ? new ByteReading(nowNs, bytesBefore) : null;
        }
    }

    /** Takes the reading that is due, if one is. */
    public void advanceTo(long nowNs) {
        if (first == null && period.isPastFirstMargin(nowNs)) {
            first = new ByteReading(nowNs, bytes.getAsLong());
        } else if (last == null && period.untilLastMarginNs(nowNs) <= 0) {
            last = new ByteReading(nowNs, bytes.getAsLong());
        }
    }

    /** Ends the measured time early, for a direction that started later than the one that times the run. */
    public void stopAt(long nowNs) {
        if (last == null) {
            last = new ByteReading(nowNs, bytes.getAsLong());
        }
    }

    public Bandwidth report(int messageBytes) {
        return first == null || last == null
                ? Bandwidth.of(messageBytes, 0, 0)
                : Bandwidth.of(messageBytes, last.bytes - first.bytes, last.timeNs - first.timeNs);
    }
}
