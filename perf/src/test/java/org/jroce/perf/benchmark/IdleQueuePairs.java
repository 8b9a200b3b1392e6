package org.jroce.perf.benchmark;

import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Locale;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Access;
import org.jroce.verbs.Completion;
import org.jroce.verbs.CompletionQueue;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.DevicePair;
import org.jroce.verbs.MemoryRegion;
import org.jroce.verbs.ProtectionDomain;
import org.jroce.verbs.QueuePair;
import org.jroce.verbs.QueuePairOptions;
import org.jroce.verbs.SendRequest;
import org.jroce.verbs.Threading;

/**
 * What 10,000 connected but idle QPs cost: in heap, and in the message rate of one busy QP beside them. The in-memory
 * link and small messages leave no other cost to hide behind.
 */
public final class IdleQueuePairs {
    private static final int IDLE_QPS = 10_000;
    private static final int DEPTH = 64;
    private static final int ROUNDS = 21;
    private static final int MESSAGES_PER_ROUND = 500_000;

    private IdleQueuePairs() {}

    public static void main(String[] args) {
        try (Rig alone = new Rig();
                Rig crowded = new Rig()) {
            long heapBefore = usedHeapBytes();
            for (int i = 0; i < IDLE_QPS; i++) {
                crowded.connect(0);
            }
            long bytesPerQp = (usedHeapBytes() - heapBefore) / (2 * IDLE_QPS);

            alone.messagesPerSecond();
            crowded.messagesPerSecond();
            double[] ratios = new double[ROUNDS];
            Arrays.setAll(ratios, round -> crowded.messagesPerSecond() / alone.messagesPerSecond());
            Arrays.sort(ratios);
            System.out.printf(
                    Locale.ROOT,
                    "One QP alone: %.2f million 8-byte WRITEs a second%n",
                    alone.messagesPerSecond() / 1e6);
            System.out.printf(
                    Locale.ROOT,
                    "Beside %d idle QPs: %.3f of that (median of %d rounds, from %.3f to %.3f)%n",
                    IDLE_QPS,
                    ratios[ROUNDS / 2],
                    ROUNDS,
                    ratios[0],
                    ratios[ROUNDS - 1]);
            System.out.printf(
                    Locale.ROOT, "Heap per idle QP with empty queues, API objects included: %d bytes%n", bytesPerQp);
        }
    }

    private static long usedHeapBytes() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }

    /** Two devices on this thread, with one busy connection. */
    private static final class Rig implements AutoCloseable {
        private static final DeviceOptions OPTIONS =
                DeviceOptions.builder().threading(Threading.CALLER).build();

        private final DevicePair pair = DevicePair.open(OPTIONS, OPTIONS);
        private final ProtectionDomain near = pair.first().createProtectionDomain();
        private final ProtectionDomain far = pair.second().createProtectionDomain();
        private final CompletionQueue nearCq = pair.first().createCompletionQueue(DEPTH);
        private final CompletionQueue farCq = pair.second().createCompletionQueue(1);
        private final QueuePair busy = connect(DEPTH);
        private final MemoryRegion target = far.allocate(Long.BYTES, Access.REMOTE_WRITE);
        private final SendRequest write =
                new SendRequest().write(target.address(), target.remoteKey()).buffer(near.allocate(Long.BYTES));

        QueuePair connect(int sendDepth) {
            QueuePair own = near.createQueuePair(QueuePairOptions.builder(nearCq)
                    .sendDepth(sendDepth)
                    .receiveDepth(0)
                    .build());
            QueuePair peer = far.createQueuePair(
                    QueuePairOptions.builder(farCq).sendDepth(0).receiveDepth(0).build());
            own.connect(peer.endpoint());
            peer.connect(own.endpoint());
            return own;
        }

        double messagesPerSecond() {
            Completion completion = new Completion();
            long startNs = System.nanoTime();
            int posted = 0;
            int completed = 0;
            while (completed < MESSAGES_PER_ROUND) {
                if (posted < MESSAGES_PER_ROUND && posted - completed < DEPTH) {
                    busy.post(write);
                    posted++;
                } else if (nearCq.poll(completion)) {
                    if (!completion.isSuccess()) {
                        throw new RunFailure(busy.failure().orElseThrow());
                    }
                    completed++;
                }
            }
            return MESSAGES_PER_ROUND * 1e9 / (System.nanoTime() - startNs);
        }

        @Override
        public void close() {
            pair.close();
        }
    }
}
