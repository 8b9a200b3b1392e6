package org.jroce.transport.schedule;

import org.jroce.core.wire.TrafficClass;

/** Something with packets to send. It asks for a turn with {@link #wake}, and builds a packet only when it has one. */
public abstract class PacketSource {
    /** Control packets are small and somebody is waiting for them, so they go before all data. */
    public enum Lane {
        DATA,
        CONTROL
    }

    private final Scheduler scheduler;
    int rank;
    boolean awake;

    protected PacketSource(Scheduler scheduler, Lane lane, int priority) {
        this.scheduler = scheduler;
        this.rank = (lane == Lane.CONTROL ? TrafficClass.PRIORITIES : 0) + priority;
    }

    public final void wake() {
        if (!awake) {
            awake = true;
            scheduler.add(this);
        }
    }

    /**
     * For a source whose packets differ in priority. If this returns true, {@link #transmit} must return false, and
     * will be called again in that priority's turn.
     */
    protected final boolean movesTo(int priority) {
        int before = rank;
        rank += priority - rank % TrafficClass.PRIORITIES;
        return rank != before;
    }

    /**
     * Sends one packet, if there is one that may go now.
     *
     * @return false if there is none; the source then sleeps until it is woken
     */
    protected abstract boolean transmit(Transmitter transmitter, long nowNs);
}
