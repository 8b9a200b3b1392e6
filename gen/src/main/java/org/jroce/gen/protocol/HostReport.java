package org.jroce.gen.protocol;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;
import java.util.Map;
import org.jroce.fabric.traffic.FlowProgress;

/** What an agent says. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
public sealed interface HostReport {
    /** Its first line. */
    record Greeting(int protocol) implements HostReport {}

    /** The answer to a ping, with the time on its own clock. */
    record HeartbeatAnswer(long pingSentNs, long hostNs) implements HostReport {}

    /** Its device is open, and carries path MTUs up to this. */
    record DeviceOpened(String address, int pathMtuBytes) implements HostReport {}

    /** Its QPs exist, and it listens for perftest clients. */
    record Prepared(List<QpEnd> ends) implements HostReport {}

    /** It is ready to start. */
    record Connected() implements HostReport {}

    /**
     * Totals since the start. Only the last reading of a run has the flows' latencies.
     *
     * @param flows those that this host measures
     * @param cnpsByFlow those that it has handled as the responder of another host's READs
     */
    record Reading(
            long timeNs,
            boolean isLast,
            List<FlowReading> flows,
            Map<Integer, Long> cnpsByFlow,
            Map<String, Long> counters)
            implements HostReport {}

    /** Its last line, if it cannot go on. */
    record Failed(String reason) implements HostReport {}

    /**
     * @param latencySumNs of its completed messages
     * @param rateBps what DCQCN allows it now; not finite if there is no limit
     */
    record FlowReading(int flow, FlowProgress progress, long messages, double latencySumNs, double rateBps) {}
}
