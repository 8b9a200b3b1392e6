package org.jroce.perf.measure;

import java.util.function.LongSupplier;

/**
 * Measures at a receiver of {@code -n} messages, which does not know when the first was sent. Timing starts at the
 * first packet. The first completion would be too late, because by then other QPs' data has also arrived.
 */
public final class ArrivalMeter implements MessageObserver {
    private final int pathMtuBytes;
    private final LongSupplier clock;
    private boolean started;
    private long messages;
    private long firstNs;
    private long lastNs;

    public ArrivalMeter(int pathMtuBytes, LongSupplier clock) {
        this.pathMtuBytes = pathMtuBytes;
        this.clock = clock;
    }

    @Override
    public void onFirstPacket() {
        if (!started) {
            started = true;
            firstNs = clock.getAsLong();
        }
    }

    @Override
    public void onCompleted(int count) {
        onFirstPacket();
        lastNs = clock.getAsLong();
        messages += count;
    }

    public Bandwidth report(int messageBytes) {
        double timed = messages - Math.min(1, (double) pathMtuBytes / messageBytes);
        return new Bandwidth(
                messageBytes, messages, 0, messages == 0 || lastNs == firstNs ? 0 : timed * 1e9 / (lastNs - firstNs));
    }
}
