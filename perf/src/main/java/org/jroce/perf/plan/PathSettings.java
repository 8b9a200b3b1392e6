package org.jroce.perf.plan;

import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import org.jroce.verbs.ConnectOptions;
import org.jroce.verbs.PathOptions;
import org.jroce.verbs.ResumedRead;
import org.jspecify.annotations.Nullable;

/**
 * The QPs' header fields, ACK timeout and retry count.
 *
 * @param pathMtuBytes 0 for the largest that the interface carries
 * @param address which of the interface's addresses to use; null to choose
 * @param hopLimit 0 for the route's hop limit
 * @param udpSourcePorts assigned to the QPs in turn; if empty, each port is derived from the QP numbers
 * @param flowLabels assigned to the QPs in turn
 */
public record PathSettings(
        int pathMtuBytes,
        @Nullable InetAddress address,
        boolean ipv6,
        int trafficClass,
        int hopLimit,
        @Nullable Integer vlan,
        int serviceLevel,
        List<Integer> udpSourcePorts,
        List<Integer> flowLabels,
        int ackTimeoutCode,
        int retries,
        ResumedRead resumedRead) {

    public PathOptions pathOf(int queuePair) {
        return pathBuilderOf(queuePair).build();
    }

    public PathOptions.Builder pathBuilderOf(int queuePair) {
        PathOptions.Builder path = PathOptions.builder().trafficClass(trafficClass);
        if (hopLimit != 0) {
            path.hopLimit(hopLimit);
        }
        if (serviceLevel != 0) {
            path.serviceLevel(serviceLevel % 8);
        }
        if (vlan != null) {
            path.vlan(vlan, serviceLevel % 8);
        }
        if (!udpSourcePorts.isEmpty()) {
            path.udpSourcePort(udpSourcePorts.get(queuePair % udpSourcePorts.size()));
        }
        if (!flowLabels.isEmpty()) {
            path.flowLabel(flowLabels.get(queuePair % flowLabels.size()));
        }
        return path;
    }

    public ConnectOptions.Builder optionsOf(int queuePair) {
        return ConnectOptions.builder()
                .path(pathOf(queuePair))
                .ackTimeout(ackTimeoutCode)
                .retries(retries)
                .resumedRead(resumedRead);
    }

    /** How long a QP retries. The watchdog waits at least this long, because the QP's own error says more. */
    public Duration retryBudget() {
        return Duration.ofNanos((retries + 2) * (4096L << ackTimeoutCode));
    }
}
