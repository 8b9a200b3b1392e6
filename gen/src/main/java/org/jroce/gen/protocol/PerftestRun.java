package org.jroce.gen.protocol;

import org.jroce.fabric.traffic.FlowShape;
import org.jroce.perf.plan.DataCheck;
import org.jroce.perf.plan.Metric;
import org.jroce.perf.plan.RunLength;
import org.jroce.perf.plan.SetupMethod;
import org.jroce.perf.plan.TestDirection;
import org.jroce.perf.plan.TestOperation;
import org.jroce.perf.plan.TestParameters;
import org.jroce.verbs.Transport;

/**
 * One perftest connection, which carries a flow to one receiver. The requester is its client.
 *
 * @param length what perftest is told. An agent ends the traffic itself, so then this is only an upper bound
 */
public record PerftestRun(int flow, int receiver, FlowShape shape, int port, int queuePairs, RunLength length) {
    public int requester() {
        return shape.requester(receiver);
    }

    public int responder() {
        return shape.responder(receiver);
    }

    public TestParameters test() {
        return new TestParameters(
                TestOperation.valueOf(shape.common().op().name()),
                Metric.BANDWIDTH,
                Transport.RC,
                shape.maxMessageBytes(),
                false,
                length,
                queuePairs,
                TestDirection.FORWARD,
                SetupMethod.TCP,
                DataCheck.NONE);
    }
}
