package org.jroce.qp;

import java.nio.ByteBuffer;
import java.util.stream.IntStream;
import org.jroce.verbs.Access;
import org.jroce.verbs.Completion;
import org.jroce.verbs.CompletionKind;
import org.jroce.verbs.CompletionStatus;
import org.jroce.verbs.MemoryRegion;
import org.jroce.verbs.ProtectionDomain;
import org.jroce.verbs.QueuePair;
import org.jroce.verbs.ReceiveRequest;

/** Keeps receive requests posted, and copies the peer's SENDs into the region, one after another. */
final class Inbox {
    private static final int MAX_RECEIVES = 1024;
    private static final int ROOM_BYTES = 64 << 20;

    private final ByteBuffer region;
    private final int headerBytes;
    private final int slotBytes;
    private final int slots;
    private final MemoryRegion buffers;
    private final ReceiveRequest request = new ReceiveRequest();

    /** @param headerBytes what stands before each message: a datagram's global route header */
    Inbox(ProtectionDomain domain, MemoryRegion region, int headerBytes, int messageBytes) {
        this.region = region.buffer();
        this.headerBytes = headerBytes;
        this.slotBytes = headerBytes + messageBytes;
        this.slots = Math.max(1, Math.min(MAX_RECEIVES, ROOM_BYTES / slotBytes));
        this.buffers = domain.allocate((long) slots * slotBytes, Access.LOCAL_WRITE);
    }

    int depth() {
        return slots;
    }

    void postAll(QueuePair qp) {
        IntStream.range(0, slots).forEach(slot -> post(qp, slot));
    }

    private void post(QueuePair qp, long slot) {
        qp.post(request.clear().buffer(buffers, slot * slotBytes, slotBytes).id(slot));
    }

    /** At the end of the region it goes on at the start. */
    void onReceived(Completion completion) {
        if (completion.isSuccess() && completion.kind() == CompletionKind.RECEIVE) {
            ByteBuffer message =
                    buffers.buffer(completion.id() * slotBytes + headerBytes, completion.length() - headerBytes);
            while (message.hasRemaining()) {
                int bytes =
                        Math.min(message.remaining(), (region.hasRemaining() ? region : region.rewind()).remaining());
                region.put(message.slice(message.position(), bytes));
                message.position(message.position() + bytes);
            }
        }
        if (completion.status() != CompletionStatus.FLUSHED) {
            post(completion.queuePair(), completion.id());
        }
    }
}
