package org.jroce.verbs.simulation;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.jroce.verbs.Completion;
import org.jroce.verbs.CompletionKind;
import org.jroce.verbs.CompletionQueue;
import org.jroce.verbs.Device;
import org.jroce.verbs.ProtectionDomain;
import org.jroce.verbs.SharedReceiveQueue;

/** One device, its memory, and the flows that its completions belong to. */
final class SimulatedHost {
    final Device device;
    final ProtectionDomain domain;
    final CompletionQueue cq;
    final Arena arena;
    final SharedReceiveQueue sharedQueue;
    final ReceivePool sharedPool;
    final List<ReceivePool> pools = new ArrayList<>();
    final Map<Integer, CheckedFlow> outgoing = new HashMap<>();
    final Map<Integer, CheckedFlow> incoming = new HashMap<>();
    private final Completion completion = new Completion();

    SimulatedHost(Device device, int receiveBytes, SplittableRandom random) {
        this.device = device;
        domain = device.createProtectionDomain();
        cq = device.createCompletionQueue(200);
        arena = new Arena(domain, 80 * receiveBytes, random);
        sharedQueue = domain.createSharedReceiveQueue(ReceivePool.DEPTH, 3);
        sharedPool = new ReceivePool(arena, receiveBytes, sharedQueue::post, true, random);
        pools.add(sharedPool);
    }

    void checkCompletions() {
        while (cq.poll(completion)) {
            if (completion.kind() == CompletionKind.RECEIVE || completion.kind() == CompletionKind.RECEIVE_WRITE) {
                incoming.get(completion.queuePairNumber()).onArrival(completion);
            } else {
                outgoing.get(completion.queuePairNumber()).onCompletion(completion);
            }
        }
    }
}
