package org.jroce.transport.cm;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.random.RandomGenerator;
import org.jroce.core.address.Gid;
import org.jroce.core.cm.CmMessage;
import org.jroce.core.cm.QpOffer;
import org.jspecify.annotations.Nullable;

/** The device's {@link CmId}s, by each of the names under which a message may come for one. */
final class CmTable {
    private static final int ENDED_REQUESTS_KEPT = 1024;

    private final Map<Integer, CmId> byLocalId = new HashMap<>();
    private final Map<RequestName, CmId> byRequest = new HashMap<>();
    private final Map<QpName, CmConnection> byPeerQp = new HashMap<>();

    /** So that a late copy of a request is not taken for a new one. Oldest first. */
    private final Map<RequestName, Optional<CmMessage>> endedRequests = new LinkedHashMap<>();

    private final int idPrefix;
    private final RandomGenerator random;

    private record RequestName(Gid peer, int peerId) {}

    private record QpName(long guid, int qpn) {}

    /** IDs start with the top byte of the device's QP numbers, so those of devices on one interface never meet. */
    CmTable(int firstQpn, RandomGenerator random) {
        this.idPrefix = firstQpn >>> 16 << 24;
        this.random = random;
    }

    /** Returns its new communication ID. */
    int add(CmId id) {
        int localId;
        do {
            localId = idPrefix | random.nextInt(1, 1 << 24);
        } while (byLocalId.putIfAbsent(localId, id) != null);
        return localId;
    }

    void addRequest(CmId id) {
        byRequest.put(new RequestName(id.route.remoteGid(), id.remoteId), id);
    }

    void addPeerQp(CmConnection connection) {
        byPeerQp.put(new QpName(connection.peerGuid(), connection.peerQpn), connection);
    }

    void remove(CmId id) {
        byLocalId.remove(id.localId, id);
        if (id instanceof CmConnection connection) {
            byPeerQp.remove(new QpName(connection.peerGuid(), id.peerQpn), id);
        }
        RequestName request = new RequestName(id.route.remoteGid(), id.remoteId);
        if (byRequest.remove(request, id)) {
            endedRequests.put(request, Optional.ofNullable(id.lastWord));
            if (endedRequests.size() > ENDED_REQUESTS_KEPT) {
                endedRequests.remove(endedRequests.keySet().iterator().next());
            }
        }
    }

    /** The one that a message is for. One that cannot name our ID, because we never told it, names its request. */
    @Nullable
    CmId find(Gid sender, CmMessage message) {
        CmId id = message.receiverId() == CmMessage.NO_ID
                ? byRequest.get(new RequestName(sender, message.senderId()))
                : byLocalId.get(message.receiverId());
        if (id == null || !id.route.remoteGid().equals(sender)) {
            return null;
        }
        return id.remoteId == CmMessage.NO_ID || id.remoteId == message.senderId() ? id : null;
    }

    boolean hasEnded(Gid sender, CmMessage request) {
        return endedRequests.containsKey(new RequestName(sender, request.senderId()));
    }

    Optional<CmMessage> lastWordOn(Gid sender, CmMessage request) {
        return endedRequests.getOrDefault(new RequestName(sender, request.senderId()), Optional.empty());
    }

    /**
     * A QP is in one connection at a time. If we have another to this one, its owner has forgotten it without telling
     * us, so it is ended. Returns whether that was so.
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
