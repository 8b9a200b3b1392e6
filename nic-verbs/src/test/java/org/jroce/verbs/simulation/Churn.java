package org.jroce.verbs.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import org.jroce.core.fault.Action;
import org.jroce.core.units.Time;
import org.jroce.verbs.CompletionStatus;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.VirtualPair;

/**
 * One run, made wholly from its seed, of all that happens to QPs besides their traffic: many of them are connected by
 * hand or by RDMA CM, reset, closed and made again, while priorities are paused and ports hold their frames. Every
 * request must end, and at the end nothing may be left behind.
 */
final class Churn {
    private static final int STEPS = 40;
    private static final long MS = Time.MILLISECOND_NS;
    private static final long TIMEOUT_NS = 5 * Time.SECOND_NS;
    private static final int PAUSED_PRIORITY = 3;
    private static final int FREE_PRIORITY = 5;

    /** Eight timeouts of code 8 take 8.4 ms. */
    private static final int SHORT_TIMEOUT_CODE = 8;

    private final SplittableRandom random;
    private final VirtualPair pair;
    private final List<ChurnHost> hosts;
    private final List<ChurnPair> qpPairs = new ArrayList<>();
    private final double lossChance;

    /** When the last pause or hold that was drawn is over. */
    private long clearFromNs;

    Churn(long seed) {
        random = new SplittableRandom(~seed);
        pair = new VirtualPair(~seed, random.nextBoolean(), this::randomOptions, this::randomOptions);
        hosts = pair.devices.stream().map(ChurnHost::new).toList();
        lossChance = random.nextBoolean() ? 0 : 0.2 * random.nextDouble();
        pair.links.forEach(link -> link.delayNs = pick(1_000, 20_000));
        int count = random.nextInt(200) == 0 ? 150 : pick(2, 2, 4, 12);
        for (int i = 0; i < count; i++) {
            // Without a timeout only a link that loses nothing will do. The first two have what the checks below need.
            int timeoutCode = i == 0 ? SHORT_TIMEOUT_CODE : pick(SHORT_TIMEOUT_CODE, 14, lossChance == 0 ? 0 : 10);
            int priority = i == 0 ? FREE_PRIORITY : i == 1 ? PAUSED_PRIORITY : pick(PAUSED_PRIORITY, FREE_PRIORITY);
            qpPairs.add(new ChurnPair(i, hosts, priority, timeoutCode, random));
        }
    }

    /** Returns both devices' counters, added up. */
    Map<String, Long> run() {
        qpPairs.forEach(ChurnPair::connectByHand);
        runWithFaults();
        runWithoutFaults();
        switch (random.nextInt(3)) {
            case 0 -> checkThatAPauseSparesOtherPriorities();
            case 1 -> checkThatAHeldPortEndsRequests();
            default -> checkThatCmConnects();
        }
        runWithoutFaults();
        checkThatNothingLeaks();
        return SeededRun.countersOf(pair);
    }

    private void runWithFaults() {
        pair.links.forEach(link -> link.filter = frame -> {
            double draw = random.nextDouble();
            boolean lost = draw < lossChance;
            if (Math.abs(draw - lossChance) < lossChance / 3) {
                return link.apply(lost ? Action.DELAY : Action.DUPLICATE, random.nextLong(3 * MS), frame);
            }
            return !lost;
        });
        long longestStepNs = pick(5_000, 200_000, 3_000_000);
        for (int i = 0; i < STEPS; i++) {
            step();
            runUntil(() -> false, 1 + random.nextLong(longestStepNs));
        }
    }

    private void step() {
        ChurnPair qps = qpPairs.get(random.nextInt(qpPairs.size()));
        int side = random.nextInt(2);
        long durationNs = random.nextLong(20 * MS >> random.nextInt(8));
        switch (random.nextInt(14)) {
            case 0 -> qps.connectByHand();
            case 1 -> qps.resetDuringAPost(side);
            case 2, 3, 4 -> qps.connectByCm(side);
            case 5 -> qps.replaceQps();
            case 6 -> {
                pair.pause(side, PAUSED_PRIORITY, durationNs);
                clearFromNs = Math.max(clearFromNs, pair.nowNs + durationNs);
            }
            case 7 -> hold(side, durationNs);
            case 8 ->
                qpPairs.stream()
                        .limit(random.nextInt(4) == 0 ? Integer.MAX_VALUE : 4)
                        .forEach(each -> each.post(side));
            default -> qps.post(side);
        }
    }

    private void hold(int side, long durationNs) {
        pair.links.get(side).holdUntil(pair.nowNs + durationNs);
        clearFromNs = Math.max(clearFromNs, pair.nowNs + durationNs);
    }

    /** Once the faults stop, every request and every attempt to connect comes to an end, and the NICs to rest. */
    private void runWithoutFaults() {
        pair.links.forEach(link -> link.filter = frame -> true);
        runUntil(() -> false, Math.max(0, clearFromNs - pair.nowNs) + TIMEOUT_NS);
        qpPairs.forEach(ChurnPair::checkAtRest);
        for (ChurnHost host : hosts) {
            assertThat(host.engine.sendWindows().heldPackets())
                    .as("packets in the windows of idle QPs")
                    .isZero();
            assertThat(host.engine.nextDeadlineNs())
                    .as("the next deadline of an idle NIC")
                    .isEqualTo(Time.NEVER);
        }
    }

    /** The peer's ACKs are paused, so the packets of that priority stay in flight. */
    private void checkThatAPauseSparesOtherPriorities() {
        ChurnPair free = qpPairs.get(0);
        free.connectByHand();
        pair.pause(1, PAUSED_PRIORITY, 20 * MS);
        clearFromNs = pair.nowNs + 20 * MS;
        for (ChurnPair qps : qpPairs.stream()
                .filter(each -> each.priority == PAUSED_PRIORITY)
                .limit(8)
                .toList()) {
            qps.connectByHand();
            qps.fill(0);
        }
        runUntil(() -> false, MS / 2);
        checkThatItWorks(free, 4 * MS);
    }

    private void checkThatAHeldPortEndsRequests() {
        ChurnPair qps = qpPairs.get(0);
        qps.connectByHand();
        qps.post(0);
        if (random.nextBoolean()) {
            pair.devices.get(0).progress();
        } // Its first packet leaves, and is never answered.
        hold(0, 30 * MS);
        hold(1, 30 * MS);
        assertThat(runUntil(qps::isIdle, 12 * MS))
                .as("a request ends while its port is held")
                .isTrue();
        assertThat(qps.lastStatus).isEqualTo(CompletionStatus.RETRY_EXCEEDED);
    }

    private void checkThatCmConnects() {
        ChurnPair qps = qpPairs.get(random.nextInt(qpPairs.size()));
        qps.replaceQps();
        qps.connectByCm(random.nextInt(2));
        assertThat(runUntil(qps::isConnected, 2 * MS))
                .as("RDMA CM connects on a perfect link")
                .isTrue();
        checkThatItWorks(qps, 4 * MS);
    }

    private void checkThatItWorks(ChurnPair qps, long limitNs) {
        qps.post(0);
        assertThat(runUntil(qps::isIdle, limitNs))
                .as("a request on a clear path ends in time")
                .isTrue();
        assertThat(qps.lastStatus).isEqualTo(CompletionStatus.SUCCESS);
    }

    private void checkThatNothingLeaks() {
        qpPairs.forEach(ChurnPair::close);
        runUntil(() -> false, TIMEOUT_NS);
        for (ChurnHost host : hosts) {
            assertThat(host.engine.sendWindows().size()).as("send windows").isZero();
            assertThat(host.engine.connectionManager().isEmpty())
                    .as("RDMA CM has forgotten all")
                    .isTrue();
            assertThat(host.engine.nextDeadlineNs())
                    .as("the next deadline of an empty NIC")
                    .isEqualTo(Time.NEVER);
        }
    }

    private boolean runUntil(BooleanSupplier condition, long limitNs) {
        return pair.runUntil(
                () -> {
                    hosts.forEach(host -> host.attend(qpPairs));
                    return condition.getAsBoolean();
                },
                limitNs);
    }

    private DeviceOptions.Builder randomOptions(DeviceOptions.Builder options) {
        options.pathMtu(ChurnPair.MTU_BYTES).sendWindow(pick(0, 4, 8, 128)).pfc(PAUSED_PRIORITY);
        // Only the link knows when a delayed packet is due. These are never overtaken, so no resend is needed.
        return random.nextInt(8) == 0 ? options.fault(pick("delay=100us,op=ack", "delay=100us,in,op=ack")) : options;
    }

    @SafeVarargs
    private <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
