package org.jroce.core.cm;

import org.jroce.core.address.Gid;
import org.jroce.core.wire.Bth;
import org.jroce.core.wire.Service;

/**
 * The request for a connection. It settles the path for both ends: the receiver can only accept or reject it.
 *
 * @param pathMtuBytes 0 if the message's code names none
 * @param retries how often both QPs resend without progress
 */
public record Req(
        int senderId,
        long serviceId,
        Service service,
        QpOffer qp,
        int pathMtuBytes,
        int retries,
        Path path,
        Retransmission retransmission,
        PrivateData privateData)
        implements CmMessage {
    public static final int PRIVATE_DATA_BYTES = 92;

    /** RoCE has no LIDs, and Linux fills both fields with the one that matches any. */
    private static final int PERMISSIVE_LIDS = -1;

    /** The primary path. The alternate one stays zero. */
    public record Path(
            Gid senderGid,
            Gid receiverGid,
            int flowLabel,
            int trafficClass,
            int hopLimit,
            int serviceLevel,
            int ackTimeoutCode) {}

    /** How long each end waits for an answer to a CM message, and how often it sends the message again. */
    public record Retransmission(int timeoutCode, int retries) {}

    static Req read(MadBody body) {
        int mtuCode = body.bits(50, 0, 4);
        Service service = switch (body.bits(43, 5, 2)) {
            case 0 -> Service.RC;
            case 1 -> Service.UC;
            default -> Service.OTHER;
        };
        return new Req(
                body.senderId(),
                body.u64(8),
                service,
                new QpOffer(
                        body.u64(16),
                        body.bits(32, 0, 24),
                        body.bits(44, 0, 24),
                        body.bits(35, 0, 8),
                        body.bits(39, 0, 8),
                        body.bits(50, 5, 3),
                        body.bits(51, 4, 1) == 1),
                mtuCode >= 1 && mtuCode <= 5 ? 128 << mtuCode : 0,
                body.bits(47, 5, 3),
                new Path(
                        body.gid(56),
                        body.gid(72),
                        body.bits(88, 0, 20),
                        body.bits(92, 0, 8),
                        body.bits(93, 0, 8),
                        body.bits(94, 0, 4),
                        body.bits(95, 0, 5)),
                new Retransmission(body.bits(47, 0, 5), body.bits(51, 0, 4)),
                body.privateData(140));
    }

    @Override
    public void write(MadBody body) {
        body.ids(senderId, NO_ID)
                .u64(8, serviceId)
                .u64(16, qp.guid())
                .bits(32, 0, 24, qp.qpn())
                .bits(35, 0, 8, qp.responderResources())
                .bits(39, 0, 8, qp.initiatorDepth())
                .bits(43, 0, 5, retransmission.timeoutCode)
                .bits(43, 5, 2, service == Service.UC ? 1 : 0)
                .bits(44, 0, 24, qp.startingPsn())
                .bits(47, 0, 5, retransmission.timeoutCode)
                .bits(47, 5, 3, retries)
                .bits(48, 0, 16, Bth.DEFAULT_PKEY)
                .bits(50, 0, 4, Integer.numberOfTrailingZeros(pathMtuBytes) - 7)
                .bits(50, 5, 3, qp.rnrRetries())
                .bits(51, 0, 4, retransmission.retries)
                .bits(51, 4, 1, qp.usesSrq() ? 1 : 0)
                .bits(52, 0, 32, PERMISSIVE_LIDS)
                .gid(56, path.senderGid)
                .gid(72, path.receiverGid)
                .bits(88, 0, 20, path.flowLabel)
                .bits(92, 0, 8, path.trafficClass)
                .bits(93, 0, 8, path.hopLimit)
                .bits(94, 0, 4, path.serviceLevel)
                .bits(95, 0, 5, path.ackTimeoutCode)
                .privateData(140, privateData);
    }

    @Override
    public String toString() {
        return "REQ for " + ServiceId.describe(serviceId) + " from " + service + " " + qp + ", path MTU "
                + pathMtuBytes;
    }
}
