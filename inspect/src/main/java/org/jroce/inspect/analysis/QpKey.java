package org.jroce.inspect.analysis;

import java.util.Comparator;
import org.jroce.core.address.Gid;
import org.jroce.core.wire.Packet;

/**
 * The requests, or the responses, that one host sends to one QP. It is comparable so that a hash map stays fast when
 * hashes collide.
 */
record QpKey(Gid source, Gid destination, int qp, boolean isResponse) implements Comparable<QpKey> {
    private static final Comparator<Gid> ADDRESSES =
            Comparator.comparingLong(Gid::high).thenComparingLong(Gid::low);
    private static final Comparator<QpKey> ORDER = Comparator.comparing(QpKey::source, ADDRESSES)
            .thenComparing(QpKey::destination, ADDRESSES)
            .thenComparingInt(QpKey::qp)
            .thenComparing(QpKey::isResponse);

    static QpKey of(Packet packet) {
        return new QpKey(
                packet.source(),
                packet.destination(),
                packet.bth().destinationQp(),
                packet.opcode().operation().isResponse());
    }

    QpKey ofRequests() {
        return new QpKey(source, destination, qp, false);
    }

    QpKey ofResponses() {
        return new QpKey(source, destination, qp, true);
    }

    /** Stands for all the QPs of its destination. */
    QpKey ofHosts() {
        return new QpKey(source, destination, ObservedConnection.UNKNOWN_QP, isResponse);
    }

    /** The other direction of the same connection, which goes to this QP. */
    QpKey opposite(int sourceQp) {
        return new QpKey(destination, source, sourceQp, !isResponse);
    }

    @Override
    public int compareTo(QpKey other) {
        return ORDER.compare(this, other);
    }
}
