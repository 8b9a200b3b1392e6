package org.jroce.fabric.review;

import java.util.List;
import java.util.stream.Stream;
import org.jroce.core.wire.Frame;
import org.jroce.fabric.host.HostSettings;
import org.jroce.fabric.host.Marking;
import org.jroce.fabric.scenario.Scenario;
import org.jroce.fabric.switching.PortSettings;
import org.jroce.fabric.traffic.FlowTrace;
import org.jroce.fabric.traffic.Messages;
import org.jroce.fabric.traffic.Workload;

/**
 * What the hosts ask of the switches. Each list has no two that are equal.
 *
 * @param markings of all traffic
 * @param dataMarkings of all but probes, which load no queue
 */
record NetworkUse(List<HostSettings> nics, List<Marking> markings, List<Marking> dataMarkings) {
    static NetworkUse of(Scenario scenario) {
        Stream<Workload> data =
                scenario.traffic().stream().filter(each -> !(each instanceof Messages messages && messages.probe()));
        return new NetworkUse(
                PortSurvey.distinct(scenario.hosts()), markingsOf(scenario.traffic().stream()), markingsOf(data));
    }

    private static List<Marking> markingsOf(Stream<Workload> traffic) {
        return traffic.flatMap(each -> each instanceof FlowTrace trace
                        ? trace.senders().stream().map(FlowTrace.TraceSender::marking)
                        : Stream.of(each.common().marking()))
                .map(marking -> new Marking(marking.dscp(), marking.vlan(), 0))
                .distinct()
                .toList();
    }

    /** The queues in which this port puts the data, from the lowest. */
    List<Integer> dataQueuesAt(PortSettings port) {
        return dataMarkings.stream()
                .map(marking -> port.priorityOf(marking.dscp(), marking.vlan()))
                .distinct()
                .sorted()
                .toList();
    }

    boolean reliesOnEcn() {
        return nics.stream().anyMatch(nic -> nic.algorithm().usesEcn());
    }

    boolean hasGoBackN() {
        return nics.stream().anyMatch(nic -> !nic.extension().isSelective());
    }

    int longestFrameBytes() {
        return nics.stream()
                        .mapToInt(nic -> nic.pathMtuBytes() + nic.longestJethBytes())
                        .max()
                        .orElseThrow()
                + Frame.MAX_OVERHEAD_BYTES;
    }
}
