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
    final int rank;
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
     * Sends one packet, if there is one that may go now.
     *
     * @return false if there is none; the source then sleeps until it is woken
     */
    protected abstract boolean transmit(Transmitter transmitter, long nowNs);
}
