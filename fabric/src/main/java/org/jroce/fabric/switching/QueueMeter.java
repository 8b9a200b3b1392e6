package org.jroce.fabric.switching;

import org.jroce.core.units.Time;
import org.jroce.fabric.cable.Drops;

/** What happened at one priority of one port. */
public final class QueueMeter {
    final Drops drops = new Drops();
    long sentBytes;
    long marks;
    long clearedMarks;
    long pauseFramesSent;
    long storms;
    long firstStormNs = Time.NEVER;
    long lastRestoredNs = Time.NEVER;

    private long depthBytes;
    private long changedPs;
    private double byteTimePs;
    private long peakBytes;

    void onDepth(long bytes, long nowPs) {
        byteTimePs = byteTimePs(nowPs);
        changedPs = nowPs;
        depthBytes = bytes;
        peakBytes = Math.max(peakBytes, bytes);
    }

    /** The depth summed over time. Its growth, divided by the time that took, is the mean. */
    public double byteTimePs(long nowPs) {
        return byteTimePs + (double) depthBytes * (nowPs - changedPs);
    }

    /** The greatest depth since the last call. */
    public long takePeakBytes() {
        long peak = peakBytes;
        peakBytes = depthBytes;
        return peak;
    }

    /**
     * Those for want of headroom or a route are counted where the frame came in, and the rest where it was to leave.
     */
    public Drops drops() {
        return drops;
    }

    public long sentBytes() {
        return sentBytes;
    }

    public long marks() {
        return marks;
    }

    public long clearedMarks() {
        return clearedMarks;
    }

    /** Those that asked this port's peer to pause. */
    public long pauseFramesSent() {
        return pauseFramesSent;
    }

    public long storms() {
        return storms;
    }

    public long firstStormNs() {
        return firstStormNs;
    }

    public long lastRestoredNs() {
        return lastRestoredNs;
    }
}
