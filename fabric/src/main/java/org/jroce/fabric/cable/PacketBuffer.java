package org.jroce.fabric.cable;

import org.jroce.core.wire.Route;
import org.jroce.core.wire.TrafficClass;
import org.jspecify.annotations.Nullable;

/**
 * A frame inside the fabric. What switches look at is read from its bytes once, as it enters, and what they change is
 * written back as it leaves.
 */
public final class PacketBuffer {
    public static final int UNTAGGED = -1;

    byte[] bytes;
    int storedBytes;
    int wireBytes;
    int trafficClass;
    int vlanPriority;
    int ipv4Destination;
    long fiveTupleHash;
    boolean isMacControl;
    int routers;
    long unfinishedWork;
    long arrivalPs;

    @Nullable
    PacketBuffer next;

    private int ingressPort;
    private boolean lossless;

    PacketBuffer(int roomBytes) {
        this.bytes = new byte[roomBytes];
    }

    /** What it takes of a buffer. */
    public int wireBytes() {
        return wireBytes;
    }

    public int dscp() {
        return TrafficClass.dscp(trafficClass);
    }

    public int ecn() {
        return TrafficClass.ecn(trafficClass);
    }

    public void ecn(int ecn) {
        trafficClass = TrafficClass.of(dscp(), ecn);
    }

    public int vlanPriority() {
        return vlanPriority;
    }

    public int ipv4Destination() {
        return ipv4Destination;
    }

    public long fiveTupleHash() {
        return fiveTupleHash;
    }

    /** A pause frame, or another that is meant for the port itself. */
    public boolean isMacControl() {
        return isMacControl;
    }

    /** Counts a router, and returns false if that has used up the TTL. */
    public boolean survivesHop() {
        return ++routers < Route.DEFAULT_HOP_LIMIT;
    }

    /** Notes to what the switch that holds it has charged its bytes. */
    public void charge(int ingressPort, boolean lossless) {
        this.ingressPort = ingressPort;
        this.lossless = lossless;
    }

    public int ingressPort() {
        return ingressPort;
    }

    public boolean isLossless() {
        return lossless;
    }

    /** What a real sender left to its NIC. The fabric only passes it on. */
    public long unfinishedWork() {
        return unfinishedWork;
    }

    public void unfinishedWork(long work) {
        unfinishedWork = work;
    }
}
