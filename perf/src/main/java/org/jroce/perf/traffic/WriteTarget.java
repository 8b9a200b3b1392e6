package org.jroce.perf.traffic;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import org.jroce.verbs.Completion;
import org.jroce.verbs.ReceiveRequest;
import org.jspecify.annotations.Nullable;

/** The passive end. It keeps its NIC running and, in a verified run, checks every byte of every message. */
public final class WriteTarget {
    private final Lanes lanes;
    private final Layout layout;
    private final ReceiveRequest receive = new ReceiveRequest();
    private final Completion completion = new Completion();
    private final long[] arrivedByLane;
    private long arrived;
    private long wrong;
    private @Nullable String firstFault;

    public WriteTarget(Lanes lanes) {
        this.lanes = lanes;
        this.layout = lanes.layout();
        this.arrivedByLane = new long[layout.queuePairs()];
        for (int i = 0; layout.verify() && i < layout.queuePairs() * layout.depth(); i++) {
            postReceive(i % layout.queuePairs());
        }
    }

    /** Serves the peer for about this long. */
    public void serve(Duration time) throws InterruptedException {
        long endNs = System.nanoTime() + time.toNanos();
        while (lanes.await(completion, time)) {
            check((int) completion.id());
            if (System.nanoTime() >= endNs) {
                return;
            }
        }
    }

    /** Checks what has arrived but has not been looked at yet. */
    public void finish() throws InterruptedException {
        while (lanes.await(completion, Duration.ZERO)) {
            check((int) completion.id());
        }
    }

    /** The messages checked. */
    public long arrived() {
        return arrived;
    }

    public long wrong() {
        return wrong;
    }

    public Optional<String> firstFault() {
        return Optional.ofNullable(firstFault);
    }

    private void check(int lane) {
        String fault = findFault(lane, arrivedByLane[lane]++);
        arrived++;
        if (fault != null && wrong++ == 0) {
            firstFault = fault;
        }
        // Only now may the peer finish another message, and so begin the one that reuses this slot.
        postReceive(lane);
    }

    private @Nullable String findFault(int lane, long message) {
        if (completion.immediate() != (int) message || completion.length() != layout.messageBytes()) {
            return String.format(
                    "on QP number %d, message %d of %d bytes came in place of message %d of %d",
                    lane,
                    Integer.toUnsignedLong(completion.immediate()),
                    completion.length(),
                    message,
                    layout.messageBytes());
        }
        ByteBuffer bytes = lanes.get(lane).bytes();
        int offset = layout.offsetOf(message);
        int index = MessagePattern.firstWrongByte(bytes, offset, layout.messageBytes(), lane, message);
        if (index == MessagePattern.INTACT) {
            return null;
        }
        return String.format(
                "on QP number %d, byte %d of message %d is 0x%02x and should be 0x%02x",
                lane, index, message, bytes.get(offset + index), MessagePattern.expectedByte(index, lane, message));
    }

    private void postReceive(int lane) {
        lanes.get(lane).qp().post(receive.id(lane));
    }
}
