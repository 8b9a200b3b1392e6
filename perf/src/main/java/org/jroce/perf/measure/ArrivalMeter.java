package org.jroce.perf.measure;

import java.util.function.LongSupplier;

/** For a receiver of {@code -n} messages, which sees the gaps between them and not when the first was sent. */
public final class ArrivalMeter implements Meter {
    private final LongSupplier clock;
    private long messages;
    private long firstNs;
    private long lastNs;

    public ArrivalMeter(LongSupplier clock) {
        this.clock = clock;
    }

    @Override
    public void onCompleted(int count) {
        lastNs = clock.getAsLong();
        if (messages == 0) {
            firstNs = lastNs;
        }
        messages += count;
    }

    @Override
    public Bandwidth report(int messageBytes) {
        return new Bandwidth(
                messageBytes, messages, 0, lastNs == firstNs ? 0 : (messages - 1) * 1e9 / (lastNs - firstNs));
    }
}
