package org.jroce.perf.bandwidth;

import org.jroce.perf.control.Report;
import org.jroce.perf.traffic.WriteStream;

/** Turns the times of posts and completions into a report, by perftest's rules. */
interface Meter extends WriteStream.Observer {
    /** Whether a timed run has had its time. */
    boolean isOver(long nowNs);

    Report report(int messageBytes);
}
