package org.jroce.perf.plan;

import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import org.jroce.verbs.ConnectOptions;
import org.jroce.verbs.PathOptions;
import org.jroce.verbs.ResumedRead;
import org.jspecify.annotations.Nullable;

/**
 * What goes into the headers, and how patient the QPs are.
 *
 * @param pathMtuBytes 0 for the largest that the interface carries
 * @param address which of the interface's addresses to use; null to choose
 * @param hopLimit 0 for that of the route
 * @param udpSourcePorts dealt out to the QPs in turn; if there are none, each QP's follows from its number
 * @param flowLabels dealt out in the same way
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
        return path.build();
    }

    public ConnectOptions.Builder optionsOf(int queuePair) {
        return ConnectOptions.builder()
                .path(pathOf(queuePair))
                .ackTimeout(ackTimeoutCode)
                .retries(retries)
                .resumedRead(resumedRead);
    }

    /** How long a QP goes on trying before it gives its own, better account of a silent peer. */
    public Duration retryBudget() {
        return Duration.ofNanos((retries + 2) * (4096L << ackTimeoutCode));
    }
}
