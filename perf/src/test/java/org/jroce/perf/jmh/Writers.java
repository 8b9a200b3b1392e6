package org.jroce.perf.jmh;

import java.util.ArrayList;
import java.util.List;
import org.jroce.verbs.Access;
import org.jroce.verbs.Completion;
import org.jroce.verbs.CompletionQueue;
import org.jroce.verbs.ConnectOptions;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.DevicePair;
import org.jroce.verbs.MemoryRegion;
import org.jroce.verbs.ProtectionDomain;
import org.jroce.verbs.QueuePair;
import org.jroce.verbs.QueuePairOptions;
import org.jroce.verbs.SendRequest;
import org.jroce.verbs.Threading;

/** QPs that WRITE over the in-memory link. Both NICs run on the caller's thread, so a time is that of both ends. */
final class Writers implements AutoCloseable {
    private static final DeviceOptions OPTIONS =
            DeviceOptions.builder().threading(Threading.CALLER).build();

    final DevicePair pair = DevicePair.open(OPTIONS, OPTIONS);
    final List<QueuePair> qps = new ArrayList<>();
    final MemoryRegion source;
    final MemoryRegion target;

    private final CompletionQueue completions;
    private final SendRequest write;
    private final Completion completion = new Completion();

    /** Starts with this many WRITEs in flight on each QP. */
    Writers(int queuePairs, int inFlight, int messageBytes) {
        ProtectionDomain near = pair.first().createProtectionDomain();
        ProtectionDomain far = pair.second().createProtectionDomain();
        CompletionQueue unused = pair.second().createCompletionQueue(1);
        source = near.allocate(messageBytes);
        target = far.allocate(messageBytes, Access.REMOTE_WRITE);
        completions = pair.first().createCompletionQueue(queuePairs * inFlight);
        write = new SendRequest().write(target.address(), target.remoteKey()).buffer(source);
        for (int i = 0; i < queuePairs; i++) {
            QueuePair own = near.createQueuePair(QueuePairOptions.builder(completions)
                    .sendDepth(inFlight)
                    .receiveDepth(0)
                    .build());
            QueuePair peer = far.createQueuePair(QueuePairOptions.builder(unused)
                    .sendDepth(0)
                    .receiveDepth(0)
                    .build());
            own.connect(peer.endpoint(), ConnectOptions.builder().ackTimeout(22).build());
            peer.connect(own.endpoint());
            qps.add(own);
        }
        for (int i = 0; i < queuePairs * inFlight; i++) {
            qps.get(i % queuePairs).post(write.id(i % queuePairs));
        }
    }

    /** Waits for the next completion, and posts another WRITE in its place. */
    void replaceOne() {
        while (!completions.poll(completion)) {
            // Polling runs the NICs.
        }
        if (!completion.isSuccess()) {
            throw new AssertionError(completion);
        }
        qps.get((int) completion.id()).post(write.id(completion.id()));
    }

    @Override
    public void close() {
        pair.close();
    }
}
