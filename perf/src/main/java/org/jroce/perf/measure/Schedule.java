package org.jroce.perf.measure;

/**
 * When each message is due under a rate limit. The times are fixed at the start, so one late message does not delay the
 * others.
 */
public final class Schedule {
    private final double gapNs;
    private final int burstMessages;
    private final long catchUpNs;
    private long startNs;
    private long sent;

    /** @param catchUpNs how far behind the sender may fall and still make up for it */
    public Schedule(double messagesPerSecond, int burstMessages, long catchUpNs, long startNs) {
        this.gapNs = 1e9 / messagesPerSecond;
        this.burstMessages = burstMessages;
        this.catchUpNs = catchUpNs;
        this.startNs = startNs;
    }

    /** When the next message is due. */
    public long dueNs() {
        return startNs + (long) ((sent - sent % burstMessages) * gapNs);
    }

    public void onSent(int messages, long nowNs) {
        startNs += Math.max(0, Math.max(0, nowNs - dueNs()) - catchUpNs);
        sent += messages;
    }
}
