package org.jroce.gen.protocol;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;

/** What an agent is told. A run is {@link Open}, {@link Prepare}, {@link Connect}, {@link Start} and {@link Finish}. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
public sealed interface Order {
    /**
     * Comes each second. Its answer also gives the host's clock.
     *
     * @param timeoutNs the agent stops if it hears nothing for this long, as when the network to it is cut
     */
    record Heartbeat(long sentNs, long timeoutNs) implements Order {}

    /** @param flags those of the NIC, as on a command line */
    record Open(List<String> flags) implements Order {}

    /** Creates the QPs of a job. */
    record Prepare(HostJob job) implements Order {}

    /** Gives the other agents' ends of its connections. */
    record Connect(List<QpEnd> peers) implements Order {}

    /** The perftest that was to meet the agent on this TCP port will not come. */
    record Abandon(int port, String reason) implements Order {}

    /** @param atNs on the host's clock */
    record Start(long atNs) implements Order {}

    /** Ends the traffic before the run's duration, and asks for the last figures. */
    record Stop() implements Order {}

    /** Closes the device. Until then it still answers the other hosts. */
    record Finish() implements Order {}
}
