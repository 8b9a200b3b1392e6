package org.jroce.perf.run;

import org.jroce.perf.control.Agreement;
import org.jroce.perf.control.ControlChannel;
import org.jroce.perf.control.Handshake;
import org.jroce.perf.control.Opening;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.plan.Terms;
import org.jroce.perf.report.Console;
import org.jroce.perf.report.Results;
import org.jroce.perf.traffic.Lanes;
import org.jroce.perf.traffic.Traffic;
import org.jroce.verbs.Device;

/** What the parts of one {@link Session} share. */
record Run(
        Plan plan,
        Agreement agreement,
        Opening opening,
        Device device,
        ControlChannel channel,
        Handshake handshake,
        Traffic traffic,
        Results results,
        Console console) {
    static final String MID_RUN = "in mid-run";

    Terms terms() {
        return agreement.terms();
    }

    boolean isClient() {
        return channel.isClient();
    }

    Lanes lanes() {
        return traffic.lanes();
    }

    /** Stalls outside the measured time, such as while a table is printed, do no harm. */
    void startStallMeter() {
        device.takeLongestStall();
    }

    void readStallMeter() {
        results.onStall(device.takeLongestStall());
    }
}
