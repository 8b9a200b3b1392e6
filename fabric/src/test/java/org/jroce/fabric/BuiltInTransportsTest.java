package org.jroce.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.jroce.fabric.Sim.builtIn;
import static org.jroce.fabric.Sim.finding;
import static org.jroce.fabric.Sim.gbps;
import static org.jroce.fabric.Sim.p99Us;
import static org.jroce.fabric.Sim.queue;
import static org.jroce.fabric.Sim.tenant;

import java.util.Map;
import java.util.stream.Stream;
import org.jroce.fabric.result.LinkResult;
import org.jroce.fabric.result.Result;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Each algorithm and each way of recovery shows what its paper claims, in its built-in scenario. */
@Tag("slow")
class BuiltInTransportsTest {
    private static double busiestLink(Result result) {
        return result.links().stream()
                .mapToDouble(LinkResult::utilization)
                .max()
                .orElseThrow();
    }

    @Test
    void dctcpHoldsTheQueueAtK() {
        Map<String, Result> cases = builtIn("dctcp");
        assertThat(queue(cases.get("k-100KB"), "s0>h4 q3").meanBytes()).isCloseTo(100_000, withinPercentage(5));
        assertThat(queue(cases.get("k-300KB"), "s0>h4 q3").meanBytes()).isCloseTo(300_000, withinPercentage(5));
        assertThat(cases.values())
                .allMatch(each -> busiestLink(each) > 0.99 && each.total().jainIndex() > 0.98 && each.cnps() == 0);
    }

    @Test
    void timelyKeepsTheDelayLowAndSharesFairly() {
        Map<String, Result> cases = builtIn("timely");
        Result timely = cases.get("timely");
        assertThat(p99Us(timely, "probes")).isLessThan(p99Us(cases.get("pfc-alone"), "probes") / 20);
        assertThat(busiestLink(timely)).isGreaterThan(0.9);
        assertThat(tenant(timely, "bulk").jainIndex()).isGreaterThan(0.98);
    }

    @Test
    void hpccHasNoQueueAtItsTargetLoad() {
        Result hpcc = builtIn("hpcc").get("hpcc");
        assertThat(queue(hpcc, "s0>h5 q3").meanBytes()).isLessThan(2000);
        assertThat(busiestLink(hpcc)).isCloseTo(0.95, within(0.01));
        assertThat(tenant(hpcc, "bulk").jainIndex()).isGreaterThan(0.97);
    }

    @Test
    void swiftHoldsItsTargetDelayWithFewFlowsAndWithMany() {
        Map<String, Result> cases = builtIn("swift");
        // The target lies between 0.5 and 4.5 base RTTs of queue, and a base RTT is 53 KB here.
        assertThat(queue(cases.get("4-flows"), "s0>h4 q3").meanBytes()).isBetween(26_000.0, 53_000.0);
        assertThat(queue(cases.get("400-flows"), "s0>h4 q3").meanBytes()).isBetween(100_000.0, 240_000.0);
        assertThat(cases.values())
                .allMatch(each -> busiestLink(each) > 0.99 && each.total().jainIndex() > 0.97);
    }

    @Test
    void selectiveRepeatKeepsItsGoodputAndResendsOnlyWhatWasLost() {
        Map<String, Result> cases = builtIn("selective-repeat");
        Result selective = cases.get("selective");
        assertThat(gbps(selective)).isGreaterThan(0.97 * gbps(cases.get("lossless")));
        assertThat(gbps(cases.get("go-back-n"))).isLessThan(0.5 * gbps(cases.get("lossless")));
        assertThat((double) selective.retransmittedPackets())
                .isCloseTo(0.01 * selective.dataPackets(), withinPercentage(10));
    }

    @Test
    void spreadingPacketsBeatsEcmpIfTheNicBearsReordering() {
        Map<String, Result> cases = builtIn("multipath");
        assertThat(Stream.of("spray-go-back-n", "ecmp", "flowlet", "nic-spray-dead-link", "spray", "adaptive")
                        .map(name -> gbps(cases.get(name))))
                .isSorted();
        assertThat(gbps(cases.get("nic-spray"))).isGreaterThan(680);
        assertThat(cases.get("spray").retransmittedPackets()).isZero();
        assertThat(finding(cases.get("spray-go-back-n"), "reordering").text()).contains("nic.recovery: selective");
        // An eighth of the packets would be lost if the NICs kept to all their ports.
        Result dead = cases.get("nic-spray-dead-link");
        assertThat(dead.retransmittedPackets()).isBetween(1L, dead.dataPackets() / 80);
    }

    @Test
    void trimmingSparesTheTimeouts() {
        Map<String, Result> cases = builtIn("trimming");
        Result trim = cases.get("trim");
        assertThat(trim.drops()).isZero();
        assertThat(queue(trim, "s0>h32 q3").trims())
                .isEqualTo(trim.retransmittedPackets())
                .isPositive();
        assertThat(gbps(trim)).isGreaterThan(1.3 * gbps(cases.get("drop")));
    }
}
