package org.jroce.perf.run;

import java.util.List;
import java.util.Map;
import org.jroce.perf.CounterSums;
import org.jroce.perf.control.ControlChannel;
import org.jroce.perf.control.Handshake;
import org.jroce.perf.control.Negotiation;
import org.jroce.perf.control.PeerInfo;
import org.jroce.perf.measure.Progress;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.plan.SetupMethod;
import org.jroce.perf.plan.TestParameters;
import org.jroce.perf.report.Results;
import org.jroce.perf.traffic.Layout;
import org.jroce.perf.traffic.MessageSender;
import org.jroce.perf.traffic.TestQps;
import org.jroce.perf.traffic.Traffic;
import org.jroce.report.Console;
import org.jroce.verbs.Device;
import org.jroce.verbs.Transport;

/**
 * What the parts of one {@link Session} share.
 *
 * @param traffic that of one engine, to which the device, the QPs and the counters here belong too
 */
record RunContext(
        Plan plan,
        Negotiation negotiation,
        PeerInfo peerInfo,
        ControlChannel channel,
        Handshake handshake,
        Engines engines,
        Traffic traffic,
        Gauges gauges,
        Results results,
        Console console) {
    static final String MID_RUN = "in mid-run";

    List<RunContext> forEachEngine() {
        return engines.all().stream()
                .map(each -> new RunContext(
                        plan, negotiation, peerInfo, channel, handshake, engines, each, gauges, results, console))
                .toList();
    }

    Device device() {
        return traffic.device();
    }

    TestParameters test() {
        return negotiation.test();
    }

    boolean isRequester() {
        return plan.isRequester();
    }

    /** The counters of the QPs under test. The device's are faster to read, but would include an RDMA CM handshake. */
    Map<String, Long> counters() {
        return test().setup() == SetupMethod.TCP ? traffic.deviceCounters() : qps().counters();
    }

    /** The same, added up over all engines. */
    Map<String, Long> countersOfAllEngines() {
        return CounterSums.total(
                forEachEngine().stream().map(RunContext::counters).toList());
    }

    /** How far the test has come, by these counters of all engines. */
    Progress progress(Map<String, Long> counters) {
        return new Progress(
                System.nanoTime(),
                engines.sumOverSenders(MessageSender::completed) + Audit.messagesServed(counters, test()),
                CounterSums.bytesBothWays(counters, test().transport()),
                CounterSums.sum(counters, "retransmitted_packets"),
                CounterSums.sum(counters, "rp_cnp_handled", "rp_cnp_ignored"),
                CounterSums.sum(counters, "np_cnp_sent"));
    }

    /**
     * Prints the row of a size if it is known to be complete. The last row waits for the closing exchanges, except in a
     * counted run against stock perftest, which may hang before them after it has lost a message.
     */
    void endSize(int messageBytes) {
        boolean isCounted = test().isCounted();
        if (messageBytes != test().messageBytes() || (isCounted && !peerInfo.peerIsJroce())) {
            // UC and UD requests complete even if the peer has gone, so check the control connection.
            if (test().transport() != Transport.RC && !test().isPingPong() && channel.isClosedByPeer()) {
                throw channel.gone(MID_RUN);
            }
            results.confirm();
        }
    }

    Layout layout() {
        return traffic.qps().layout();
    }

    TestQps qps() {
        return traffic.qps();
    }

    /** Forgets earlier stalls, such as while the table was printed, because they do not affect the result. */
    void startStallMeter() {
        engines.devices().forEach(Device::takeLongestStall);
    }

    void readStallMeter() {
        engines.devices().forEach(device -> results.onStall(device.takeLongestStall()));
    }
}
