package org.jroce.perf;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.stream.LongStream;
import org.agrona.CloseHelper;
import org.jroce.verbs.Access;
import org.jroce.verbs.Completion;
import org.jroce.verbs.CompletionQueue;
import org.jroce.verbs.Device;
import org.jroce.verbs.MemoryRegion;
import org.jroce.verbs.ProtectionDomain;
import org.jroce.verbs.QueuePair;
import org.jroce.verbs.QueuePairOptions;
import org.jroce.verbs.ReceiveRequest;

/**
 * An RC QP for short control messages, with a PD and a CQ of its own. Each receive request has a slot in one region,
 * and the slot's number is the request's ID.
 */
public record ControlQp(
        ProtectionDomain domain, CompletionQueue completions, MemoryRegion slots, int slotBytes, QueuePair qp)
        implements AutoCloseable {
    private static final int CQ_DEPTH = 16;

    /** Returns the QP in the INIT state, with every receive request posted. */
    public static ControlQp open(Device device, InetAddress address, int sendDepth, int receiveDepth, int slotBytes) {
        ProtectionDomain domain = device.createProtectionDomain();
        CompletionQueue completions = device.createCompletionQueue(CQ_DEPTH);
        MemoryRegion slots = domain.allocate((long) receiveDepth * slotBytes, Access.LOCAL_WRITE);
        QueuePair qp = domain.createQueuePair(QueuePairOptions.builder(completions)
                .address(address)
                .sendDepth(sendDepth)
                .receiveDepth(receiveDepth)
                .maxInline(slotBytes)
                .build());
        ControlQp control = new ControlQp(domain, completions, slots, slotBytes, qp);
        qp.init();
        LongStream.range(0, receiveDepth).forEach(control::postReceive);
        return control;
    }

    /** A view of a received message. It is valid until its slot is posted again. */
    public ByteBuffer messageOf(Completion receive) {
        return slots.buffer(receive.id() * slotBytes, receive.length());
    }

    public void postReceive(long slot) {
        qp.post(new ReceiveRequest().buffer(slots, slot * slotBytes, slotBytes).id(slot));
    }

    @Override
    public void close() {
        CloseHelper.closeAll(domain, completions);
    }
}
