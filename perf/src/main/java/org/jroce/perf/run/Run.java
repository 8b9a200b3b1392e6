package org.jroce.perf.run;

import java.util.Map;
import org.jroce.perf.control.ControlChannel;
import org.jroce.perf.control.Handshake;
import org.jroce.perf.control.Negotiation;
import org.jroce.perf.control.Opening;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.plan.Setup;
import org.jroce.perf.plan.Terms;
import org.jroce.perf.report.Results;
import org.jroce.perf.traffic.Lanes;
import org.jroce.perf.traffic.Layout;
import org.jroce.perf.traffic.Traffic;
import org.jroce.report.Console;
import org.jroce.verbs.Device;
import org.jroce.verbs.Transport;

/** What the parts of one {@link Session} share. */
record Run(
        Plan plan,
        Negotiation agreement,
        Opening opening,
        Device device,
        ControlChannel channel,
        Handshake handshake,
        Traffic traffic,
        Gauges gauges,
        Results results,
        Console console) {
    static final String MID_RUN = "in mid-run";

    Terms terms() {
        return agreement.terms();
    }

    boolean isRequester() {
        return plan.isRequester();
    }

    /** Those of the QPs under test. The device's are quicker to read, but also count a handshake over RDMA CM. */
    Map<String, Long> counters() {
        return terms().setup() == Setup.TCP ? device.counters() : lanes().counters();
    }

    /**
     * Lets out the row of a size if it is known to be whole. The last one waits for the closing exchanges, unless it
     * was counted against stock perftest, which may never come to them after a loss that only it knows of.
     */
    void endSize(int messageBytes) {
        boolean isCounted = terms().isCounted();
        if (messageBytes != terms().messageBytes() || (isCounted && !opening.peerIsJroce())) {
            // An unreliable sender completes its messages whether or not anybody is there.
            if (terms().transport() != Transport.RC && !terms().isPingPong() && channel.isClosedByPeer()) {
                throw channel.gone(MID_RUN);
            }
            results.confirm();
        }
    }

    Layout layout() {
        return traffic.lanes().layout();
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
