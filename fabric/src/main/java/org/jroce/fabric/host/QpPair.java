package org.jroce.fabric.host;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Objects;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.ringbuffer.RingBuffer;
import org.jroce.cc.Algorithm;
import org.jroce.core.observe.Counter;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Service;
import org.jroce.fabric.clock.EventQueue;
import org.jroce.transport.cm.NegotiatedParameters;
import org.jroce.transport.memory.HollowMemory;
import org.jroce.transport.memory.Memory;
import org.jroce.transport.memory.Rights;
import org.jroce.transport.qp.QpConnection;
import org.jroce.transport.queue.PostRecord;
import org.jroce.transport.queue.QueueShape;
import org.jroce.transport.queue.Verb;
import org.jroce.transport.queue.WorkRequest;
import org.jroce.transport.rc.RequesterPolicy;
import org.jroce.transport.rc.ResponderPolicy;
import org.jroce.transport.schedule.RateLimiter;
import org.jroce.verbs.internal.core.Mr;
import org.jroce.verbs.internal.core.Qp;
import org.jroce.verbs.internal.core.QpAttributes;

/** Two connected RC QPs that move messages from one host to another, as an application at each end would use them. */
public final class QpPair implements MessageChannel {
    public static final int MAX_DEPTH = 128;

    private static final int ALL_RIGHTS = Rights.LOCAL_WRITE | Rights.REMOTE_WRITE | Rights.REMOTE_READ;
    private static final int RNR_TIMER_CODE = 1;
    private static final int RECORD_BYTES = PostRecord.HEADER_LENGTH + PostRecord.ENTRY_LENGTH;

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

        /** The listener gets no more calls after this. */
        void onFailed(String reason);
    }

    private record End(Host host, Qp qp, Mr mr) {}

    private final Op op;
    private final DeliveryListener listener;
    private final End sender;
    private final End receiver;
    private boolean failed;

    /** @param sink stands for the receiver's memory, and so counts the bytes that arrive */
    public QpPair(Host from, Host to, Op op, int depth, Marking marking, HollowMemory sink, DeliveryListener listener) {
        this.op = op;
        this.listener = listener;
        this.sender = open(from, op == Op.READ ? 0 : depth, 0, new HollowMemory(sink.lengthBytes()));
        this.receiver = open(to, op == Op.READ ? depth : 0, op.tellsReceiver() ? depth : 0, sink);
        connect(sender, receiver, marking, depth);
        connect(receiver, sender, marking, depth);
        // As if they had told each other while they exchanged their QP numbers.
        requireNonNull(sender.qp.context.peer()).agree(to.engine.settings());
        requireNonNull(receiver.qp.context.peer()).agree(from.engine.settings());
        for (int i = 0; op.tellsReceiver() && i < depth; i++) {
            postReceive();
        }
    }

    private End open(Host host, int sends, int receives, Memory memory) {
        Qp qp = new Qp(
                host.pd,
                new Qp.InitAttributes(
                        Service.RC,
                        host.cq,
                        host.cq,
                        null,
                        new QueueShape(sends, 1, 0),
                        new QueueShape(receives, 1, 0),
                        null));
        qp.modify(QpAttributes.toInit(Service.RC, ALL_RIGHTS));
        host.pairs.put(qp.context.qpn(), this);
        return new End(host, qp, new Mr(host.pd, ALL_RIGHTS, memory));
    }

    private static void connect(End own, End peer, Marking marking, int depth) {
        HostSettings settings = own.host.settings();
        int pathMtuBytes =
                Math.min(settings.pathMtuBytes(), peer.host.settings().pathMtuBytes());
        Route route = marking.applyTo(own.host.routeTo(peer.host));
        own.qp.connect(new NegotiatedParameters(
                new QpConnection(route, peer.qp.context.qpn(), 0, pathMtuBytes, marking.trafficClass()),
                0,
                new ResponderPolicy(RNR_TIMER_CODE, depth, true),
                new RequesterPolicy(settings.timeoutCode(), settings.retries(), RequesterPolicy.RNR_FOR_EVER, depth)));
    }

    @Override
    public void post(long message, int bytes) {
        Verb verb = switch (op) {
            case WRITE, WRITE_IMM -> Verb.WRITE;
            case SEND -> Verb.SEND;
            case READ -> Verb.READ;
        };
        int flags = PostRecord.FLAG_SIGNALLED | (op == Op.WRITE_IMM ? PostRecord.FLAG_IMMEDIATE : 0);
        post(requester(), op == Op.READ ? sender : receiver, verb, flags, message, bytes);
    }

    private void postReceive() {
        post(receiver, sender, Verb.RECEIVE, 0, 0, WorkRequest.MAX_MESSAGE_BYTES);
    }

    private static void post(End own, End peer, Verb verb, int flags, long id, int bytes) {
        RingBuffer ring = own.host.engine.posts();
        int index;
        while ((index = ring.tryClaim(PostRecord.TYPE_QP, RECORD_BYTES)) < 0) {
            own.host.engine.drainPosts();
        }
        MutableDirectBuffer record = ring.buffer();
        record.putInt(index + PostRecord.QPN, own.qp.context.qpn());
        record.putShort(index + PostRecord.VERB, (short) verb.code());
        record.putShort(index + PostRecord.FLAGS, (short) flags);
        record.putLong(index + PostRecord.ID, id);
        record.putLong(index + PostRecord.REMOTE_ADDRESS, peer.mr.region().address());
        record.putInt(index + PostRecord.REMOTE_KEY, peer.mr.region().key());
        int entry = index + PostRecord.HEADER_LENGTH;
        record.putLong(entry + PostRecord.ENTRY_ADDRESS, own.mr.region().address());
        record.putInt(entry + PostRecord.ENTRY_BYTES, bytes);
        record.putInt(entry + PostRecord.ENTRY_LKEY, own.mr.region().key());
        ring.commit(index);
        own.host.onPosted();
    }

    void onCompletion(Verb verb, long id, boolean succeeded) {
        if (failed) {
            return;
        }
        if (!succeeded) {
            failed = true;
            listener.onFailed(Objects.requireNonNullElse(requester().qp.context.failure(), "its peer's QP failed"));
        } else if (verb.isReceive()) {
            postReceive();
            listener.onArrived();
        } else {
            listener.onCompleted(id);
        }
    }

    @Override
    public void pace(double payloadBps) {
        rateLimiter().setCeiling(payloadBps, sender.host.engine.clockNs());
    }

    /** What congestion control allows now, and at most the line rate. A window counts as that much in a base RTT. */
    public double rateBps() {
        double pacedBps = Math.min(
                rateLimiter().rateBps(sender.host.engine.clockNs()),
                sender.host.wire().rateBps());
        double windowBytes = rateLimiter().controller().windowBytes();
        return Double.isFinite(windowBytes)
                ? Math.min(pacedBps, 8e9 * windowBytes / sender.host.settings().baseRttNs())
                : pacedBps;
    }

    public boolean isControlled() {
        return !sender.host.settings().algorithm().equals(Algorithm.NONE);
    }

    /** NaN while its congestion control sets no limit. */
    public double alpha() {
        double alpha = rateLimiter().alpha(sender.host.engine.clockNs());
        return rateLimiter().isLimiting() ? alpha : Double.NaN;
    }

    /** Over both ends. */
    public long count(Counter counter) {
        return sender.qp.context.probe().counters().get(counter)
                + receiver.qp.context.probe().counters().get(counter);
    }

    public void close() {
        for (End end : List.of(sender, receiver)) {
            end.host.pairs.remove(end.qp.context.qpn());
            end.qp.close();
            end.mr.close();
        }
    }

    @Override
    public EventQueue clock() {
        return requester().host.clock();
    }

    private End requester() {
        return op == Op.READ ? receiver : sender;
    }

    private RateLimiter rateLimiter() {
        return requireNonNull(sender.qp.context.peer()).rateLimiter();
    }
}
