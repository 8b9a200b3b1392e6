package org.jroce.gen.agent;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.stream.IntStream;
import org.agrona.collections.IntArrayQueue;
import org.agrona.collections.LongArrayQueue;
import org.jroce.fabric.host.QpPair;
import org.jroce.fabric.traffic.FlowShape;
import org.jroce.perf.control.KeyRecord;
import org.jroce.verbs.Completion;
import org.jroce.verbs.CompletionKind;
import org.jroce.verbs.ConnectOptions;
import org.jroce.verbs.MemoryRegion;
import org.jroce.verbs.QueuePair;
import org.jroce.verbs.ReceiveRequest;
import org.jroce.verbs.SendRequest;
import org.jspecify.annotations.Nullable;

/** This host's QP of one connection. Messages that its send queue has no room for wait here. */
final class WireQp {
    final QueuePair qp;

    private final QpPair.Op op;
    private final MemoryRegion region;
    private final int messageBytes;
    private final int receives;
    private final SendRequest send = new SendRequest();
    private final ReceiveRequest receive = new ReceiveRequest();

    // The messages that have not completed, oldest first, and the sizes of those that are not yet posted.
    private final Deque<QpPair.DeliveryListener> listeners = new ArrayDeque<>();
    private final LongArrayQueue messages = new LongArrayQueue();
    private final IntArrayQueue unpostedBytes = new IntArrayQueue();

    private QpPair.@Nullable DeliveryListener arrivals;
    private @Nullable String failure;
    private long remoteAddress;
    private int remoteKey;

    /** Nobody looks at the bytes, so all messages share one region. */
    WireQp(QueuePair qp, FlowShape shape, int receives, MemoryRegion region) {
        this.qp = qp;
        this.op = shape.common().op();
        this.region = region;
        this.messageBytes = shape.maxMessageBytes();
        this.receives = receives;
        qp.setContext(this);
    }

    KeyRecord keys(int outstandingReads) {
        return new KeyRecord(qp.endpoint(), region.remoteKey(), region.address(), outstandingReads);
    }

    void connect(KeyRecord peer, ConnectOptions options) {
        remoteAddress = peer.address();
        remoteKey = peer.remoteKey();
        qp.connect(peer.endpoint(), options);
        IntStream.range(0, receives).forEach(i -> postReceive());
    }

    void tellArrivalsTo(QpPair.DeliveryListener listener) {
        arrivals = listener;
    }

    int backlog() {
        return listeners.size();
    }

    void post(QpPair.DeliveryListener listener, long message, int bytes) {
        listeners.addLast(listener);
        messages.offerLong(message);
        unpostedBytes.offerInt(bytes);
        postWhatFits();
    }

    private void postWhatFits() {
        while (failure == null && !unpostedBytes.isEmpty() && qp.sendRoom() > 0) {
            SendRequest request = switch (op) {
                case WRITE -> send.write(remoteAddress, remoteKey);
                case WRITE_IMM -> send.write(remoteAddress, remoteKey).immediate(0);
                case SEND -> send.send();
                case READ -> send.read(remoteAddress, remoteKey);
            };
            qp.post(request.buffer(region, 0, unpostedBytes.pollInt()));
        }
    }

    private void postReceive() {
        qp.post(receive.clear().buffer(region, 0, messageBytes));
    }

    void onCompletion(Completion completion) {
        if (failure != null) {
            return;
        }
        if (!completion.isSuccess()) {
            fail(qp.failure().orElse("its QP failed"));
        } else if (completion.kind() == CompletionKind.RECEIVE || completion.kind() == CompletionKind.RECEIVE_WRITE) {
            postReceive();
            if (arrivals != null) {
                arrivals.onArrived();
            }
        } else {
            postWhatFits();
            listeners.removeFirst().onCompleted(messages.pollLong());
        }
    }

    void fail(String reason) {
        failure = failure == null ? reason : failure;
        reportFailure();
    }

    boolean hasFailed() {
        return failure != null;
    }

    /** Tells the owners of its unfinished messages that they will never complete. */
    void reportFailure() {
        messages.clear();
        unpostedBytes.clear();
        while (failure != null && !listeners.isEmpty()) {
            listeners.removeFirst().onFailed(failure);
        }
    }
}
