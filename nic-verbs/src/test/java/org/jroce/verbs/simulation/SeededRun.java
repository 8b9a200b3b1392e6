package org.jroce.verbs.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Psn;
import org.jroce.verbs.Completion;
import org.jroce.verbs.CompletionStatus;
import org.jroce.verbs.CongestionAlgorithm;
import org.jroce.verbs.ConnectOptions;
import org.jroce.verbs.Dcqcn;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.Endpoint;
import org.jroce.verbs.PathOptions;
import org.jroce.verbs.QueuePair;
import org.jroce.verbs.QueuePairOptions;
import org.jroce.verbs.ResumedRead;
import org.jroce.verbs.RoceVersion;
import org.jroce.verbs.Transport;
import org.jroce.verbs.VirtualLink;
import org.jroce.verbs.VirtualPair;

/**
 * One run, made wholly from its seed: random settings, random requests, a time with faults, and then a time without.
 */
final class SeededRun {
    private static final int REQUESTS = 60;
    private static final long TIMEOUT_NS = 5 * Time.SECOND_NS;

    private final SplittableRandom random;
    private final boolean isSelective;

    /** With a long ACK timeout, selective repeat alone must repair any number of faults. */
    private final boolean isPatient;

    private final int mtu;
    private final VirtualPair pair;
    private final List<SimulatedHost> hosts;
    private final List<CheckedFlow> flows = new ArrayList<>();

    /** @param isSelective whether both devices use selective repeat. Otherwise one does now and then */
    SeededRun(long seed, boolean isSelective) {
        random = new SplittableRandom(seed);
        this.isSelective = isSelective;
        this.isPatient = isSelective && random.nextBoolean();
        mtu = pick(256, 256, 512, 1024);
        pair = new VirtualPair(seed, random.nextBoolean(), this::randomOptions, this::randomOptions);
        hosts = pair.devices.stream()
                .map(device -> new SimulatedHost(device, receiveBytes(), random))
                .toList();
        for (int side = 0; side < 2; side++) {
            VirtualLink link = pair.links.get(side);
            link.sendCostNs = pick(100, 1_000, 5_000);
            link.receiveCostNs = pick(0, 0, 2_000);
            link.delayNs = pick(1_000, 10_000, 50_000);
            link.filter = new RandomFaults(link, hosts.get(1 - side), () -> pair.nowNs, random, isPatient);
        }
        connect(Transport.RC);
        for (int more = random.nextInt(4); more > 0; more--) {
            connect(pick(Transport.RC, Transport.RC, Transport.UC, Transport.UD));
        }
    }

    /** Returns both devices' counters, added up. */
    Map<String, Long> run() {
        runWithFaults();
        runWithoutFaults();
        for (CheckedFlow flow : flows) {
            assertThat(flow.atomicsExecuted()).as("atomics executed").isEqualTo(flow.atomics);
        }
        trespass(flows.get(0));
        hosts.forEach(host -> host.arena.checkEveryByte());
        return countersOf(pair);
    }

    static Map<String, Long> countersOf(VirtualPair pair) {
        Map<String, Long> counters = new HashMap<>();
        pair.devices.forEach(
                device -> device.counters().forEach((name, value) -> counters.merge(name, value, Long::sum)));
        return counters;
    }

    private void runWithFaults() {
        long longestPauseNs = pick(2_000, 50_000, 500_000);
        for (int i = 0; i < REQUESTS; i++) {
            flows.get(random.nextInt(flows.size())).postRandom();
            for (SimulatedHost host : hosts) {
                host.pools.get(random.nextInt(host.pools.size())).postOne();
            }
            runUntil(() -> false, 1 + random.nextLong(longestPauseNs));
        }
        runUntil(this::replenish, random.nextLong(1, 5 * Time.MILLISECOND_NS));
    }

    /** Once the faults stop, all that was posted completes, and every QP carries one more message. */
    private void runWithoutFaults() {
        pair.links.forEach(link -> link.filter = frame -> true);
        for (Transport transport : Transport.values()) {
            for (CheckedFlow flow :
                    flows.stream().filter(flow -> flow.transport == transport).toList()) {
                if (transport != Transport.RC) {
                    // UC and UD never resend, so wait until no delayed packet can disturb the last message.
                    runUntil(this::replenish, 10 * RandomFaults.LONGEST_DELAY_NS);
                }
                flow.postLast();
                assertThat(runUntil(() -> replenish() || flow.isFinished(), TIMEOUT_NS))
                        .as("%s traffic resumes", transport)
                        .isTrue();
            }
        }
        runUntil(() -> false, 2 * RandomFaults.LONGEST_DELAY_NS);
    }

    private void trespass(CheckedFlow flow) {
        flow.postIllegal();
        Completion completion = new Completion();
        assertThat(pair.runUntil(() -> flow.completions().poll(completion), TIMEOUT_NS))
                .isTrue();
        assertThat(completion.status()).isEqualTo(CompletionStatus.REMOTE_ACCESS_ERROR);
    }

    private boolean runUntil(BooleanSupplier condition, long limitNs) {
        return pair.runUntil(
                () -> {
                    hosts.forEach(SimulatedHost::checkCompletions);
                    return condition.getAsBoolean();
                },
                limitNs);
    }

    /** Always false, so that it can stand in a condition. */
    private boolean replenish() {
        hosts.forEach(host -> host.pools.forEach(ReceivePool::postOne));
        return false;
    }

    private void connect(Transport transport) {
        List<QueuePair> qps = new ArrayList<>();
        List<ReceivePool> pools = new ArrayList<>();
        for (SimulatedHost host : hosts) {
            QueuePairOptions.Builder options = QueuePairOptions.builder(host.cq)
                    .transport(transport)
                    .sendDepth(pick(3, 16))
                    .receiveDepth(ReceivePool.DEPTH)
                    .maxBuffers(3)
                    .maxInline(CheckedFlow.MAX_INLINE_BYTES)
                    .firstPsn(Psn.MAX - random.nextInt(20));
            boolean shared = random.nextInt(3) == 0;
            QueuePair qp = host.domain.createQueuePair(
                    (shared ? options.sharedReceiveQueue(host.sharedQueue) : options).build());
            ReceivePool pool =
                    shared ? host.sharedPool : new ReceivePool(host.arena, receiveBytes(), qp::post, false, random);
            if (transport == Transport.UC) {
                pool.allowScribbles();
            }
            host.pools.add(pool);
            qps.add(qp);
            pools.add(pool);
        }
        PathOptions.Builder framing =
                PathOptions.builder().roceVersion(pick(RoceVersion.V2, RoceVersion.V2, RoceVersion.V1));
        PathOptions path = (random.nextInt(4) == 0 ? framing.vlan(5, random.nextInt(8)) : framing).build();
        int initiatorDepth = pick(1, 2, 4, 16);
        for (int side = 0; side < 2; side++) {
            SimulatedHost from = hosts.get(side);
            SimulatedHost to = hosts.get(1 - side);
            QueuePair qp = qps.get(side);
            Endpoint peer = qps.get(1 - side).endpoint();
            CheckedFlow flow =
                    new CheckedFlow(from, qp, to, qps.get(1 - side), pools.get(1 - side), transport, mtu, random);
            if (transport == Transport.UD) {
                qp.bind(CheckedFlow.QKEY);
                flow.sendDatagramsTo(
                        from.domain.createAddressHandle(qp.endpoint().address(), peer.address(), path));
            } else {
                qp.connect(
                        peer,
                        ConnectOptions.builder()
                                .path(path)
                                .ackTimeout(isPatient ? 14 : pick(8, 9))
                                .rnrTimer(pick(1, 8, 12))
                                .initiatorDepth(initiatorDepth)
                                .responderResources(initiatorDepth)
                                .resumedRead(pick(ResumedRead.values()))
                                .build());
            }
            from.outgoing.put(qp.endpoint().queuePairNumber(), flow);
            to.incoming.put(peer.queuePairNumber(), flow);
            flows.add(flow);
        }
    }

    private DeviceOptions.Builder randomOptions(DeviceOptions.Builder options) {
        options.pathMtu(mtu).sendWindow(pick(0, 1, 4, 20, 128));
        options.baseRtt(Duration.ofNanos(pick(5_000, 30_000, 100_000)));
        if (isSelective || random.nextInt(8) == 0) {
            options.selectiveRepeat().spray(pick(1, 1, 4, 128));
        }
        if (random.nextInt(3) == 0) {
            options.congestionControl(Dcqcn.defaults().with("min_rate", "100Mbps"));
            return options.congestionAlgorithm(pick(
                    CongestionAlgorithm.named("dctcp"),
                    CongestionAlgorithm.named("timely").with(Map.of("min_rate", "100Mbps")),
                    CongestionAlgorithm.named("hpcc"),
                    CongestionAlgorithm.named("swift").with(Map.of("min_cwnd", "1"))));
        }
        String preset = pick("none", "software", "paper", "connectx");
        // The floor keeps a paced READ response quicker than the short ACK timeout.
        return preset.equals("none")
                ? options.noCongestionControl()
                : options.congestionControl(Dcqcn.preset(preset).with("min_rate", "100Mbps"));
    }

    private int receiveBytes() {
        return CheckedFlow.maxMessageBytes(mtu);
    }

    @SafeVarargs
    private <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
