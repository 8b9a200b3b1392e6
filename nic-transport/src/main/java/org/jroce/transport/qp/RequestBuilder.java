package org.jroce.transport.qp;

import org.jroce.core.wire.AtomicEth;
import org.jroce.core.wire.Envelope;
import org.jroce.core.wire.Extension;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Position;
import org.jroce.core.wire.Psn;
import org.jroce.core.wire.Service;
import org.jroce.transport.memory.Rights;
import org.jroce.transport.queue.Status;
import org.jroce.transport.queue.Verb;
import org.jroce.transport.queue.WorkRequest;
import org.jroce.transport.schedule.Transmitter;
import org.jspecify.annotations.Nullable;

/** Makes request packets out of work requests, for every service. */
public final class RequestBuilder {

    private final QpContext qp;
    private final int pathMtuBytes;

    public RequestBuilder(QpContext qp, int pathMtuBytes) {
        this.qp = qp;
        this.pathMtuBytes = pathMtuBytes;
    }

    /**
     * Builds the request's packet with this PSN (IBA C9-69 to C9-71), or notes in the request why it cannot and returns
     * null.
     */
    public @Nullable Packet build(
            Transmitter transmitter, Envelope envelope, int remoteQpn, WorkRequest request, int psn) {
        int index = Psn.distance(request.firstPsn(), psn);
        if (index == 0 && !check(request)) {
            return null;
        }
        // A READ is one packet however long its response, and from the middle it asks for all that is left.
        boolean isReadOrAtomic = request.isReadOrAtomic();
        Position position = isReadOrAtomic ? Position.ONLY : Position.of(index, request.psns());
        Opcode opcode = Opcode.of(qp.service(), request.verb().operation(), position, request.lastPacketExtension());
        long offset = (long) index * pathMtuBytes;
        long bytesLeft = request.lengthBytes() - offset;

        boolean carriesData = !isReadOrAtomic || request.verb() == Verb.ATOMIC_WRITE;
        Packet packet = transmitter.begin(
                envelope, opcode, remoteQpn, psn, carriesData ? (int) Math.min(pathMtuBytes, bytesLeft) : 0);
        if (opcode.has(Extension.XRCETH)) {
            packet.srqNumber(request.remoteSrq());
        }
        if (opcode.has(Extension.FETH)) {
            packet.feth().write(request.flushType());
            packet.reth().write(request.remoteAddress(), request.remoteKey(), request.rangeBytes());
        } else if (opcode.has(Extension.RETH)) {
            packet.reth().write(request.remoteAddress() + offset, request.remoteKey(), bytesLeft);
        }
        if (opcode.has(Extension.ATOMIC_ETH)) {
            packet.atomicEth()
                    .write(request.remoteAddress(), request.remoteKey(), request.swapOrAdd(), request.compare());
        }
        if (opcode.has(Extension.IMMEDIATE)) {
            packet.immediate(request.immediate());
        }
        if (opcode.has(Extension.IETH)) {
            packet.keyToInvalidate(request.keyToInvalidate());
        }
        if (request.isSolicited() && position.endsMessage() && opcode.usesReceiveRequest()) {
            packet.bth().solicited(true);
        }
        if (!request.gather(qp.domain(), offset, packet)) {
            request.failLocally(
                    Status.LOCAL_PROTECTION_ERROR,
                    "Its buffers " + request.buffers()
                            + " were unmapped, or their region was closed, before they were sent");
            return null;
        }
        return packet;
    }

    /** Fails the oldest send, and the QP, for the error that was noted in it. */
    public static void reportLocalError(QpContext qp) {
        WorkRequest request = qp.sendQueue().oldest();
        String kind = switch (request.localStatus()) {
            case LOCAL_LENGTH_ERROR -> "local length error. ";
            case LOCAL_OPERATION_ERROR -> "local operation error. ";
            case WINDOW_BIND_ERROR -> "memory window bind error, because ";
            default -> "local protection error. ";
        };
        qp.failSend(request.localStatus(), kind + request.localReason() + ".");
    }

    private boolean check(WorkRequest request) {
        boolean lengthIsRight = request.verb().operation().isAtomic()
                ? request.lengthBytes() == AtomicEth.WORD_BYTES
                : request.lengthBytes() <= (qp.service() == Service.UD ? pathMtuBytes : WorkRequest.MAX_MESSAGE_BYTES);
        int rights = request.isReadOrAtomic() ? Rights.LOCAL_WRITE : Rights.LOCAL_READ;
        if (!lengthIsRight) {
            request.failLocally(
                    Status.LOCAL_LENGTH_ERROR,
                    "A message holds at most 1 GiB, a datagram one path MTU, and an atomic exactly 8 bytes");
        } else if (!request.buffers().isAccessible(qp.domain(), rights)) {
            request.failLocally(
                    Status.LOCAL_PROTECTION_ERROR,
                    "Its buffers " + request.buffers()
                            + " are not all inside open regions of the QP's protection domain that allow the access");
        }
        return request.localStatus() == Status.SUCCESS;
    }
}
