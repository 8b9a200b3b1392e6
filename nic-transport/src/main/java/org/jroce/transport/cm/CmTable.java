package org.jroce.transport.cm;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.random.RandomGenerator;
import org.agrona.concurrent.NanoClock;
import org.jroce.core.address.Gid;
import org.jroce.core.cm.CmMessage;
import org.jroce.core.cm.Mad;
import org.jroce.core.cm.QpOffer;
import org.jroce.core.cm.Req;
import org.jroce.core.units.TimeoutCode;
import org.jspecify.annotations.Nullable;

/** The device's {@link CmId}s, by each of the names under which a message may come for one. */
final class CmTable {
    private static final int ENDED_REQUESTS_KEPT = 1024;
    private static final int IDS = (1 << 24) - 1;

    /** As long as Linux goes on repeating a request: 16 times, 4.3 s apart. */
    private static final long LONGEST_REPEATS_NS = 16 * TimeoutCode.toNs(20);

    private final Map<Integer, CmId> byLocalId = new HashMap<>();
    private final Map<RequestName, CmId> byRequest = new HashMap<>();
    private final Map<QpName, CmConnection> byPeerQp = new HashMap<>();

    /** So that a late copy of a request is not taken for a new one. Oldest first. */
    private final Map<RequestName, Ended> endedRequests = new LinkedHashMap<>();

    private final int idPrefix;
    private final NanoClock clock;
    private final RandomGenerator random;

    /** 0 until the first ID, which is random so that a restarted program does not use the same IDs again. */
    private int idCursor;

    /** A repeated request has the same transaction ID. A new one may well have the same communication ID. */
    record RequestName(Gid peer, int peerId, long transactionId) {
        RequestName(Gid peer, Mad mad) {
            this(peer, mad.message().senderId(), mad.transactionId());
        }
    }

    /** @param finalAnswer what a late copy of the request is answered with, if anything */
    record Ended(@Nullable CmMessage finalAnswer, long expiryNs) {}

    private record QpName(long guid, int qpn) {}

    /** IDs start with the top byte of the device's QP numbers, so devices on one interface never use the same ID. */
    CmTable(int firstQpn, NanoClock clock, RandomGenerator random) {
        this.idPrefix = firstQpn >>> 16 << 24;
        this.clock = clock;
        this.random = random;
    }

    /** Returns its new communication ID. They go round in order, since a peer remembers the recent ones. */
    int add(CmId id) {
        if (idCursor == 0) {
            idCursor = random.nextInt(IDS);
        }
        do {
            idCursor = idCursor % IDS + 1;
        } while (byLocalId.putIfAbsent(idPrefix | idCursor, id) != null);
        return idPrefix | idCursor;
    }

    int size() {
        return byLocalId.size() + byRequest.size() + byPeerQp.size();
    }

    void addRequest(RequestName name, CmId id) {
        byRequest.put(name, id);
    }

    void addPeerQp(CmConnection connection) {
        byPeerQp.put(new QpName(connection.peerGuid(), connection.peerQpn), connection);
    }

    void remove(CmId id) {
        byLocalId.remove(id.localId, id);
        if (id instanceof CmConnection connection) {
            byPeerQp.remove(new QpName(connection.peerGuid(), id.peerQpn), id);
        }
        RequestName request = id.requestName;
        if (request != null && byRequest.remove(request, id)) {
            endedRequests.put(request, new Ended(id.finalAnswer, clock.nanoTime() + repeatsNs(id)));
            if (endedRequests.size() > ENDED_REQUESTS_KEPT) {
                endedRequests.remove(endedRequests.keySet().iterator().next());
            }
        }
    }

    /** For how long copies of its request may come. A REQ says so itself. */
    private static long repeatsNs(CmId id) {
        if (!(id instanceof CmConnection connection)) {
            return LONGEST_REPEATS_NS;
        }
        Req.Retransmission retransmission = connection.request().retransmission();
        return Math.min(
                (retransmission.retries() + 1) * TimeoutCode.toNs(retransmission.timeoutCode()), LONGEST_REPEATS_NS);
    }

    /** The one that a message is for. One that cannot name our ID, because we never told it, names its request. */
    @Nullable
    CmId find(Gid sender, Mad mad) {
        CmMessage message = mad.message();
        CmId id = message.receiverId() == CmMessage.NO_ID
                ? byRequest.get(new RequestName(sender, mad))
                : byLocalId.get(message.receiverId());
        if (id == null || !id.route.remoteGid().equals(sender)) {
            return null;
        }
        return id.remoteId == CmMessage.NO_ID || id.remoteId == message.senderId() ? id : null;
    }

    /** Null unless this request has been dealt with, so lately that this can be a copy of it. */
    @Nullable
    Ended findEnded(Gid sender, Mad request) {
        return endedRequests.computeIfPresent(
                new RequestName(sender, request), (name, ended) -> ended.expiryNs > clock.nanoTime() ? ended : null);
    }

    /**
     * A QP is in one connection at a time. If an older connection to the peer's QP exists, the peer has forgotten that
     * connection, so it is ended. Returns whether there was one. See IBA 12.9.8.3.1.
     */
    boolean disconnectStale(QpOffer peer) {
        CmConnection stale = byPeerQp.remove(new QpName(peer.guid(), peer.qpn()));
        if (stale == null || stale.state() == CmState.DREQ_SENT) {
            return false;
        }
        stale.disconnect();
        return true;
    }
}
