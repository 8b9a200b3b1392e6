package org.jroce.fabric.switching;

import java.util.random.RandomGenerator;
import org.jroce.core.wire.TrafficClass;
import org.jroce.fabric.cable.PacketBuffer;
import org.jroce.fabric.cable.PacketQueue;

/** The frames of one priority that wait to leave through one port. */
public final class EgressQueue {
    final PacketQueue line = new PacketQueue();
    final QueueMeter meter = new QueueMeter();
    final QueueSettings settings;
    private final SwitchPort port;
    private final int priority;

    /** When it last sent a frame, or got one while it was empty. */
    long waitingSincePs;

    boolean shutByWatchdog;

    EgressQueue(SwitchPort port, int priority, QueueSettings settings) {
        this.port = port;
        this.priority = priority;
        this.settings = settings;
    }

    void add(PacketBuffer parcel, long nowPs) {
        if (line.isEmpty()) {
            waitingSincePs = nowPs;
        }
        line.add(parcel);
        meter.onDepth(line.bytes(), nowPs);
    }

    PacketBuffer remove(long nowPs) {
        PacketBuffer parcel = line.remove();
        waitingSincePs = nowPs;
        meter.onDepth(line.bytes(), nowPs);
        return parcel;
    }

    /**
     * Done as the frame leaves, by what is behind it. A mark made on arrival would be late by the time in the queue.
     */
    void markIfCongested(PacketBuffer parcel, RandomGenerator dice) {
        Ecn ecn = settings.ecn();
        if (ecn != null
                && line.bytes() > ecn.kminBytes()
                && parcel.ecn() != TrafficClass.NOT_ECT
                && dice.nextDouble() < ecn.probability(line.bytes())) {
            parcel.ecn(TrafficClass.CE);
            meter.marks++;
        }
    }

    public SwitchPort port() {
        return port;
    }

    public int priority() {
        return priority;
    }

    public QueueSettings settings() {
        return settings;
    }

    public QueueMeter meter() {
        return meter;
    }

    public long bytes() {
        return line.bytes();
    }

    public long bytesFrom(SwitchPort ingress) {
        return line.bytesFrom(ingress.number());
    }

    /** How long a pause has kept it from sending anything; 0 if none does. */
    public long stuckPs(long nowPs) {
        return !line.isEmpty() && port.isPaused(priority) ? nowPs - waitingSincePs : 0;
    }

    @Override
    public String toString() {
        return port + " q" + priority;
    }
}
