package org.jroce.fabric.switching;

import java.util.random.RandomGenerator;
import org.jroce.core.wire.TrafficClass;
import org.jroce.fabric.cable.PacketBuffer;
import org.jroce.fabric.cable.PacketQueue;

/** The frames of one priority that wait to leave through one port. */
public final class EgressQueue {
    final PacketQueue packets = new PacketQueue();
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

    void add(PacketBuffer packet, long nowPs) {
        if (packets.isEmpty()) {
            waitingSincePs = nowPs;
        }
        packets.add(packet);
        meter.onDepth(packets.bytes(), nowPs);
    }

    PacketBuffer remove(long nowPs) {
        PacketBuffer packet = packets.remove();
        waitingSincePs = nowPs;
        meter.onDepth(packets.bytes(), nowPs);
        return packet;
    }

    /**
     * Marks a frame as it leaves, by the depth of the queue behind it. A mark made on arrival would reach the receiver
     * later by the whole queueing delay.
     */
    void markIfCongested(PacketBuffer packet, RandomGenerator random) {
        Ecn ecn = settings.ecn();
        if (ecn != null
                && packets.bytes() > ecn.kminBytes()
                && packet.ecn() != TrafficClass.NOT_ECT
                && random.nextDouble() < ecn.probability(packets.bytes())) {
            packet.ecn(TrafficClass.CE);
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
        return packets.bytes();
    }

    public long bytesFrom(SwitchPort ingress) {
        return packets.bytesFrom(ingress.number());
    }

    /** How long a pause has kept it from sending anything; 0 if none does. */
    public long stuckPs(long nowPs) {
        return !packets.isEmpty() && port.isPaused(priority) ? nowPs - waitingSincePs : 0;
    }

    @Override
    public String toString() {
        return port + " q" + priority;
    }
}
