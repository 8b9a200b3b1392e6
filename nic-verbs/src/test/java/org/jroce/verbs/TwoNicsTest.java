package org.jroce.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jroce.core.fault.Fault;
import org.jroce.core.fault.FaultInjector;
import org.jroce.core.fault.Hop;
import org.jroce.core.units.Time;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What takes two engines to show, in virtual time. */
class TwoNicsTest {
    private static final int MESSAGE_BYTES = 65_536;
    private static final long MINUTE_NS = 60 * Time.SECOND_NS;

    private final Completion completion = new Completion();
    private final List<QueuePair> writers = new ArrayList<>();
    private final List<QueuePair> targets = new ArrayList<>();
    private VirtualPair pair;
    private CompletionQueue cq;
    private MemoryRegion source;
    private MemoryRegion sink;
    private int[] completed;

    @ParameterizedTest
    @CsvSource({"2048,false", "64,true"})
    void aSenderTenTimesFasterWithNoWindowAndNoCongestionControlGetsEverythingThrough(
            int ringSlots, boolean overflows) {
        connect(1, options -> options.sendWindow(0).noCongestionControl());
        pair.links.get(1).receiveCostNs = 10 * pair.links.get(0).sendCostNs;
        pair.links.get(1).ringSlots = ringSlots;
        writeEverything();
        assertThat(pair.count(1, "rx_ring_overflow") > 0).isEqualTo(overflows);
        assertThat(pair.count(0, "retransmitted_packets") > 0).isEqualTo(overflows);
    }

    @Test
    void backlogCnpsSlowAWindowlessSenderToTheReceiversPace() {
        connect(1, options -> options.sendWindow(0));
        pair.links.get(0).sendCostNs = 5_000;
        pair.links.get(1).receiveCostNs = 50_000;
        pair.links.get(1).ringSlots = 1500;
        writeEverything();
        assertThat(pair.count(0, "rp_rate_decreases")).isPositive();
        assertThat(pair.count(1, "rx_ring_overflow")).isZero();
    }

    @ParameterizedTest
    @CsvSource({"1,128", "8,128", "8,1", "8,0", "64,20"})
    void everyByteArrivesThroughTwoPercentLossEachWay(int queuePairs, int window) {
        connect(queuePairs, options -> options.sendWindow(window));
        FaultInjector loss = new FaultInjector(List.of(Fault.parse("drop,p=2%")), () -> pair.nowNs);
        pair.links.forEach(link -> link.filter = frame -> loss.admit(frame, Hop.SENT));
        writeEverything();
        assertThat(pair.count(0, "retransmitted_packets")).isPositive();
    }

    @ParameterizedTest
    @CsvSource({"8,128", "8,0", "100,128", "3,5"})
    void manyQpsShareTheLinkEquallyAndStayInsideTheWindow(int queuePairs, int window) {
        connect(queuePairs, options -> options.sendWindow(window));
        pair.links.forEach(link -> link.delayNs = 200_000);
        keepWriting(queuePairs, 190_000);
        assertThat(pair.count(0, "tx_packets")).isEqualTo(window == 0 ? 190 : window);

        keepWriting(0, (window == 5 ? 500 : 100) * Time.MILLISECOND_NS);
        int most = IntStream.of(completed).max().orElseThrow();
        assertThat(most).isGreaterThan(15);
        assertThat(IntStream.of(completed).min().orElseThrow()).isGreaterThanOrEqualTo(most - 2);
    }

    @Test
    void aQpWhosePeerIsDeadDoesNotStarveTheOthers() {
        connect(2, options -> options);
        targets.get(0).fail();
        keepWriting(2, 10 * Time.MILLISECOND_NS);
        assertThat(completed[0]).isZero();
        assertThat(completed[1] * 16).isGreaterThan(9_000);
    }

    private void connect(int queuePairs, UnaryOperator<DeviceOptions.Builder> sender) {
        pair = new VirtualPair(1, false, sender, options -> options);
        ProtectionDomain near = pair.devices.get(0).createProtectionDomain();
        ProtectionDomain far = pair.devices.get(1).createProtectionDomain();
        cq = pair.devices.get(0).createCompletionQueue(1024);
        CompletionQueue farCq = pair.devices.get(1).createCompletionQueue(1);
        byte[] bytes = new byte[128 * MESSAGE_BYTES];
        new Random(1).nextBytes(bytes);
        source =
                near.register(ByteBuffer.allocateDirect(bytes.length).put(bytes).flip());
        sink = far.allocate(bytes.length, Access.REMOTE_WRITE);
        completed = new int[queuePairs];
        for (int i = 0; i < queuePairs; i++) {
            writers.add(near.createQueuePair(
                    QueuePairOptions.builder(cq).firstPsn(0xFF_FFF0).build()));
            targets.add(far.createQueuePair(QueuePairOptions.builder(farCq).build()));
            writers.get(i).connect(targets.get(i).endpoint());
            targets.get(i).connect(writers.get(i).endpoint());
        }
    }

    /** Writes 8 MiB, as perftest has in flight, and compares it. */
    private void writeEverything() {
        for (int i = 0; i < 128; i++) {
            write(i % writers.size(), (long) i * MESSAGE_BYTES);
        }
        assertThat(pair.runUntil(
                        () -> !takeCompletion() && IntStream.of(completed).sum() == 128, MINUTE_NS))
                .isTrue();
        assertThat(sink.buffer().mismatch(source.buffer())).isEqualTo(-1);
    }

    private void keepWriting(int queuePairsToStart, long timeNs) {
        for (int i = 0; i < 8 * queuePairsToStart; i++) {
            write(i % queuePairsToStart, 0);
        }
        pair.runUntil(
                () -> {
                    while (takeCompletion()) {
                        write((int) completion.id(), 0);
                    }
                    return false;
                },
                timeNs);
    }

    private void write(int qp, long offset) {
        writers.get(qp)
                .post(new SendRequest()
                        .write(sink.address() + offset, sink.remoteKey())
                        .buffer(source, offset, MESSAGE_BYTES)
                        .id(qp));
    }

    private boolean takeCompletion() {
        if (!cq.poll(completion)) {
            return false;
        }
        assertThat(completion.status()).isEqualTo(CompletionStatus.SUCCESS);
        completed[(int) completion.id()]++;
        return true;
    }
}
