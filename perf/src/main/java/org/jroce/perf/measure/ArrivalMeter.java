package org.jroce.perf.measure;

import java.util.List;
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

    /** The result of one or more engines, from the first packet at any to the last message at any. */
    public static Bandwidth report(List<ArrivalMeter> meters, int messageBytes) {
        List<ArrivalMeter> used =
                meters.stream().filter(meter -> meter.messages > 0).toList();
        long messages = used.stream().mapToLong(meter -> meter.messages).sum();
        long firstNs = used.stream().mapToLong(meter -> meter.firstNs).min().orElse(0);
        long lastNs = used.stream().mapToLong(meter -> meter.lastNs).max().orElse(0);
        double timed = messages - Math.min(1, (double) meters.get(0).pathMtuBytes / messageBytes);
        return new Bandwidth(messageBytes, messages, 0, lastNs == firstNs ? 0 : timed * 1e9 / (lastNs - firstNs));
    }
}
