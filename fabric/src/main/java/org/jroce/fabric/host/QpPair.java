package org.jroce.fabric.host;

import static java.util.Objects.requireNonNull;

import java.util.Objects;
import org.jroce.cc.Algorithm;
import org.jroce.core.observe.Counter;
import org.jroce.fabric.clock.EventQueue;
import org.jroce.fabric.topology.FlowKey;
import org.jroce.transport.memory.HollowMemory;
import org.jroce.transport.queue.PostRecord;
import org.jroce.transport.queue.Verb;
import org.jroce.transport.queue.WorkRequest;
import org.jroce.transport.schedule.RateLimiter;

/** Two connected RC QPs that move messages from one host to another, as an application at each end would use them. */
public final class QpPair implements MessageChannel {
    public static final int MAX_DEPTH = 128;

    private static final HollowMemory SOURCE = new HollowMemory(WorkRequest.MAX_MESSAGE_BYTES);

    /** How the data moves. With a READ, it is the receiver of the data that asks. */
    public enum Op {
        WRITE,
        WRITE_IMM,
        SEND,
        READ;

        public boolean tellsReceiver() {
            return this == WRITE_IMM || this == SEND;
        }
    }

    /** Is told when messages arrive, complete or fail. */
    public interface DeliveryListener {
        void onCompleted(long message);

        /** Only for an operation that {@link Op#tellsReceiver}. */
        default void onArrived() {}

        /** The listener gets no more calls after this. It runs exclusively, and so may touch any host. */
        void onFailed(String reason);
    }

    final Marking marking;
    final int depth;
    private final Op op;
    private final DeliveryListener listener;
    private final PairEnd sender;
    private final PairEnd receiver;
    private boolean failed;

    /**
     * Like {@link #close}, this touches both hosts, and so must run exclusively.
     *
     * @param sink stands for the receiver's memory, and so counts the bytes that arrive
     */
    public QpPair(Host from, Host to, Op op, int depth, Marking marking, HollowMemory sink, DeliveryListener listener) {
        this.op = op;
        this.depth = depth;
        this.marking = marking;
        this.listener = listener;
        this.sender = new PairEnd(this, from, op == Op.READ ? 0 : depth, 0, SOURCE);
        this.receiver = new PairEnd(this, to, op == Op.READ ? depth : 0, op.tellsReceiver() ? depth : 0, sink);
    }

    /** Otherwise each end opens when it is first used. Must run exclusively. */
    public void open() {
        sender.open();
        receiver.open();
    }

    PairEnd peerOf(PairEnd end) {
        return end.equals(sender) ? receiver : sender;
    }

    @Override
    public void post(long message, int bytes) {
        Verb verb = switch (op) {
            case WRITE, WRITE_IMM -> Verb.WRITE;
            case SEND -> Verb.SEND;
            case READ -> Verb.READ;
        };
        int flags = PostRecord.FLAG_SIGNALLED | (op == Op.WRITE_IMM ? PostRecord.FLAG_IMMEDIATE : 0);
        requester().post(verb, flags, message, bytes);
    }

    void onCompletion(PairEnd end, Verb verb, long id, boolean succeeded) {
        if (failed) {
            return;
        }
        if (!succeeded) {
            end.host.clock().runExclusively(this::fail);
        } else if (verb.isReceive()) {
            receiver.postReceive();
            listener.onArrived();
        } else {
            listener.onCompleted(id);
        }
    }

    private void fail() {
        if (!failed) {
            failed = true;
            listener.onFailed(Objects.requireNonNullElse(requester().open().failure(), "its peer's QP failed"));
        }
    }

    @Override
    public void pace(double payloadBps) {
        Runnable setCeiling =
                () -> requireNonNull(sender.open().rateLimiter()).setCeiling(payloadBps, sender.host.engine.clockNs());
        if (op == Op.READ) {
            clock().runExclusively(setCeiling);
        } else {
            setCeiling.run();
        }
    }

    /** What congestion control allows now, and at most the line rate. A window counts as that much in a base RTT. */
    public double rateBps() {
        RateLimiter limiter = rateLimiter();
        double pacedBps = Math.min(
                limiter.rateBps(sender.host.engine.clockNs()),
                sender.host.wire().rateBps());
        double windowBytes = limiter.controller().windowBytes();
        return Double.isFinite(windowBytes)
                ? Math.min(pacedBps, 8e9 * windowBytes / sender.host.settings().baseRttNs())
                : pacedBps;
    }

    /** Whether it has begun to send, under a congestion control. Only then has it a rate and an alpha. */
    public boolean isControlled() {
        return sender.context() != null && !sender.host.settings().algorithm().equals(Algorithm.NONE);
    }

    /** NaN while its congestion control sets no limit. */
    public double alpha() {
        double alpha = rateLimiter().alpha(sender.host.engine.clockNs());
        return rateLimiter().isLimiting() ? alpha : Double.NaN;
    }

    /** Over both ends. */
    public long count(Counter counter) {
        return sender.count(counter) + receiver.count(counter);
    }

    @Override
    public FlowKey flowKey() {
        return sender.host.keyOfFlowTo(receiver.host, sender.routeTo(receiver).udpSourcePort(sender.qpn, receiver.qpn));
    }

    public void close() {
        sender.close();
        receiver.close();
    }

    @Override
    public EventQueue clock() {
        return requester().host.clock();
    }

    private PairEnd requester() {
        return op == Op.READ ? receiver : sender;
    }

    private RateLimiter rateLimiter() {
        return requireNonNull(requireNonNull(sender.context()).rateLimiter());
    }
}
