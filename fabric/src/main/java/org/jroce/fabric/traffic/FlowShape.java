package org.jroce.fabric.traffic;

import java.util.List;
import org.jroce.fabric.host.QpPair;

/**
 * What a flow needs of its hosts.
 *
 * @param to every host that it may send to
 * @param depth the most messages in flight on one connection
 * @param connectsPerMessage whether each message asks for a connection of its own
 */
public record FlowShape(
        Workload.Common common,
        int from,
        List<Integer> to,
        int depth,
        int maxMessageBytes,
        boolean connectsPerMessage) {

    static FlowShape between(Workload.Common common, int from, int to, int depth, int messageBytes) {
        return new FlowShape(common, from, List.of(to), depth, messageBytes, false);
    }

    /** With a READ, it is the receiver of the data that asks. */
    public int requester(int receiver) {
        return common.op() == QpPair.Op.READ ? receiver : from;
    }

    public int responder(int receiver) {
        return common.op() == QpPair.Op.READ ? from : receiver;
    }
}
