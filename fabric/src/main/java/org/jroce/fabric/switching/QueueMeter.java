package org.jroce.fabric.switching;

import org.jroce.core.units.Time;
import org.jroce.fabric.cable.Drops;

/** What happened at one priority of one port. */
public final class QueueMeter {
    final Drops drops = new Drops();
    long sentBytes;
    long marks;
    long trims;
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

    /** The integral of the depth over time. Its growth in an interval, divided by the interval, is the mean depth. */
    public double byteTimePs(long nowPs) {
        return byteTimePs + (double) depthBytes * (nowPs - changedPs);
    }

    /** The greatest depth since the last call. */
    public long takePeakBytes() {
        long peak = peakBytes;
        peakBytes = depthBytes;
        return peak;
    }

    /** Drops for lack of headroom or of a route count at the ingress port, and all others at the egress port. */
    public Drops drops() {
        return drops;
    }

    public long sentBytes() {
        return sentBytes;
    }

    public long marks() {
        return marks;
    }

    public long trims() {
        return trims;
    }

    public long clearedMarks() {
        return clearedMarks;
    }

    /** The frames that asked this port's peer to pause this priority. */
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
