package org.jroce.verbs.simulation;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import org.jroce.core.observe.Counter;
import org.jroce.transport.engine.Engine;
import org.jroce.verbs.Access;
import org.jroce.verbs.Completion;
import org.jroce.verbs.CompletionQueue;
import org.jroce.verbs.ConnectionRequest;
import org.jroce.verbs.Device;
import org.jroce.verbs.Listener;
import org.jroce.verbs.MemoryRegion;
import org.jroce.verbs.ProtectionDomain;
import org.jroce.verbs.VirtualPair;

/** One device of a {@link Churn}. It hands each completion and each connection request to its pair of QPs. */
final class ChurnHost {
    static final int PORT = 7471;

    final Device device;
    final Engine engine;
    final ProtectionDomain domain;
    final CompletionQueue cq;
    final MemoryRegion region;
    private final Listener listener;
    private final Completion completion = new Completion();
    private long cmMessagesSeen;

    ChurnHost(Device device) {
        this.device = device;
        engine = VirtualPair.engineOf(device);
        domain = device.createProtectionDomain();
        cq = device.createCompletionQueue(160 * ChurnPair.DEPTH);
        region = domain.allocate(ChurnPair.LONGEST_MESSAGE_BYTES, Access.values());
        listener = device.listen(PORT);
    }

    void attend(List<ChurnPair> qpPairs) {
        takeCompletions(qpPairs::get);
        while (cmMessagesSeen != cmMessages()) {
            cmMessagesSeen = cmMessages();
            for (Optional<ConnectionRequest> next = nextRequest(); next.isPresent(); next = nextRequest()) {
                try (ConnectionRequest request = next.get()) {
                    ByteBuffer name = ByteBuffer.wrap(request.privateData());
                    qpPairs.get(name.getInt()).onRequest(this, request, name.getInt());
                }
            }
        }
    }

    private void takeCompletions(IntFunction<ChurnPair> byNumber) {
        while (cq.poll(completion)) {
            byNumber.apply((int) (completion.id() >>> Integer.SIZE)).onCompletion(this, completion);
        }
    }

    private long cmMessages() {
        return engine.probe().counters().get(Counter.CM_RX_MESSAGES);
    }

    private Optional<ConnectionRequest> nextRequest() {
        try {
            return listener.await(Duration.ZERO);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }
}
