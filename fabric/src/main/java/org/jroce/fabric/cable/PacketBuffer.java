package org.jroce.fabric.cable;

import org.jroce.core.wire.Route;
import org.jroce.core.wire.TrafficClass;
import org.jspecify.annotations.Nullable;

/**
 * A frame inside the fabric. The fields that switches use are parsed once, when the frame enters the fabric, and their
 * changes are written back to its bytes when it leaves.
 */
public final class PacketBuffer {
    public static final int UNTAGGED = -1;

    byte[] bytes;
    int storedBytes;
    int wireBytes;

    /** Where jroce's own header starts, or 0 if there is none. */
    int jethOffset;

    int trafficClass;
    int storedTrafficClass;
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

    /** The space that the frame takes in a buffer. */
    public int wireBytes() {
        return wireBytes;
    }

    public int dscp() {
        return TrafficClass.dscp(trafficClass);
    }

    public void dscp(int dscp) {
        trafficClass = TrafficClass.of(dscp, ecn());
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

    /** Whether this is a pause frame, or another frame that a port handles itself and never forwards. */
    public boolean isMacControl() {
        return isMacControl;
    }

    /** Counts one more router, and returns false if the TTL has run out. */
    public boolean survivesHop() {
        return ++routers < Route.DEFAULT_HOP_LIMIT;
    }

    /** Records how the switch accounted for the frame, so that the same bytes are released when it leaves. */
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

    /** The checksum or segmentation that a real sender left to its NIC. The fabric only passes this on. */
    public long unfinishedWork() {
        return unfinishedWork;
    }

    public void unfinishedWork(long work) {
        unfinishedWork = work;
    }
}
