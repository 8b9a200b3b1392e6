package org.jroce.perf.measure;

/**
 * When each message of a set load is due. The times are fixed from the first on, so being late with one does not put
 * off the others.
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
