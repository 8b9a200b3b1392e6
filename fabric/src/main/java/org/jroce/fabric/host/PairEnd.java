package org.jroce.fabric.host;

import static java.util.Objects.requireNonNull;

import org.agrona.CloseHelper;
import org.agrona.MutableDirectBuffer;
import org.jroce.core.observe.Counter;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Service;
import org.jroce.transport.cm.NegotiatedParameters;
import org.jroce.transport.memory.Memory;
import org.jroce.transport.memory.Rights;
import org.jroce.transport.qp.QpConnection;
import org.jroce.transport.qp.QpContext;
import org.jroce.transport.queue.PostRecord;
import org.jroce.transport.queue.QueueShape;
import org.jroce.transport.queue.Verb;
import org.jroce.transport.queue.WorkRequest;
import org.jroce.transport.rc.RequesterPolicy;
import org.jroce.transport.rc.ResponderPolicy;
import org.jroce.verbs.internal.core.Mr;
import org.jroce.verbs.internal.core.Qp;
import org.jroce.verbs.internal.core.QpAttributes;
import org.jspecify.annotations.Nullable;

/**
 * One of the two QPs of a {@link QpPair}. It has a number from the start, but takes memory only from its first work
 * request or packet until it is closed. Its own host opens it, so the two ends may run on different threads.
 */
final class PairEnd {
    private static final int ALL_RIGHTS = Rights.LOCAL_WRITE | Rights.REMOTE_WRITE | Rights.REMOTE_READ;
    private static final int RNR_TIMER_CODE = 1;
    private static final long REGION_ADDRESS = 1L << 32;

    final Host host;
    final int qpn;
    private final QpPair pair;
    private final int sends;
    private final int receives;
    private final Memory memory;
    private @Nullable Qp qp;
    private @Nullable Mr mr;

    PairEnd(QpPair pair, Host host, int sends, int receives, Memory memory) {
        this.pair = pair;
        this.host = host;
        this.sends = sends;
        this.receives = receives;
        this.memory = memory;
        this.qpn = host.add(this);
    }

    /** Does nothing if it is open already. */
    QpContext open() {
        if (qp != null) {
            return qp.context;
        }
        Qp opened = new Qp(
                host.pd,
                new Qp.InitAttributes(
                        Service.RC,
                        host.cq,
                        host.cq,
                        null,
                        new QueueShape(sends, 1, 0),
                        new QueueShape(receives, 1, 0),
                        qpn));
        qp = opened;
        mr = new Mr(host.pd, ALL_RIGHTS, REGION_ADDRESS, key(), memory);
        host.onOpened(sends + receives);
        opened.modify(QpAttributes.toInit(Service.RC, ALL_RIGHTS));
        connect(opened, pair.peerOf(this));
        for (int i = 0; i < receives; i++) {
            postReceive();
        }
        return opened.context;
    }

    private void connect(Qp own, PairEnd peer) {
        HostSettings settings = host.settings();
        int pathMtuBytes =
                Math.min(settings.pathMtuBytes(), peer.host.settings().pathMtuBytes());
        own.connect(new NegotiatedParameters(
                new QpConnection(routeTo(peer), peer.qpn, 0, pathMtuBytes, pair.marking.trafficClass()),
                0,
                new ResponderPolicy(RNR_TIMER_CODE, pair.depth, true),
                new RequesterPolicy(
                        settings.timeoutCode(), settings.retries(), RequesterPolicy.RNR_FOR_EVER, pair.depth)));
        // As if they had told each other while they exchanged their QP numbers.
        requireNonNull(own.context.peer()).agree(peer.host.engine.settings());
    }

    Route routeTo(PairEnd peer) {
        return pair.marking.applyTo(host.routeTo(peer.host));
    }

    /** The peer must know it before the region exists. */
    private int key() {
        return qpn << Byte.SIZE;
    }

    void post(Verb verb, int flags, long id, int bytes) {
        open();
        MutableDirectBuffer record = host.post;
        record.putInt(PostRecord.QPN, qpn);
        record.putShort(PostRecord.VERB, (short) verb.code());
        record.putShort(PostRecord.FLAGS, (short) flags);
        record.putLong(PostRecord.ID, id);
        record.putLong(PostRecord.REMOTE_ADDRESS, REGION_ADDRESS);
        record.putInt(PostRecord.REMOTE_KEY, pair.peerOf(this).key());
        record.putLong(PostRecord.HEADER_LENGTH + PostRecord.ENTRY_ADDRESS, REGION_ADDRESS);
        record.putInt(PostRecord.HEADER_LENGTH + PostRecord.ENTRY_BYTES, bytes);
        record.putInt(PostRecord.HEADER_LENGTH + PostRecord.ENTRY_LKEY, key());
        host.post();
    }

    void postReceive() {
        post(Verb.RECEIVE, 0, 0, WorkRequest.MAX_MESSAGE_BYTES);
    }

    void onCompletion(Verb verb, long id, boolean succeeded) {
        pair.onCompletion(this, verb, id, succeeded);
    }

    /** Null unless it is open. */
    @Nullable
    QpContext context() {
        return qp == null ? null : qp.context;
    }

    long count(Counter counter) {
        return qp == null ? 0 : qp.context.probe().counters().get(counter);
    }

    void close() {
        host.remove(qpn, qp != null, sends + receives);
        CloseHelper.closeAll(qp, mr);
        qp = null;
        mr = null;
    }
}
