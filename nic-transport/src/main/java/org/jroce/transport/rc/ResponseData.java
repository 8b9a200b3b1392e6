package org.jroce.transport.rc;

import org.agrona.concurrent.UnsafeBuffer;
import org.jroce.core.wire.AtomicEth;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Position;
import org.jroce.core.wire.Psn;
import org.jroce.transport.memory.Domain;
import org.jroce.transport.queue.Status;
import org.jroce.transport.queue.Verb;
import org.jroce.transport.queue.WorkRequest;

/** Checks a READ response or an atomic's result against the request that awaits it, and stores what it carries. */
final class ResponseData {
    private final Domain domain;
    private final int pathMtuBytes;
    private final UnsafeBuffer word = new UnsafeBuffer(new byte[AtomicEth.WORD_BYTES]);

    ResponseData(Domain domain, int pathMtuBytes) {
        this.domain = domain;
        this.pathMtuBytes = pathMtuBytes;
    }

    /** The packet's PSN is one of the request's. */
    Status store(WorkRequest request, Packet packet) {
        Operation answer = packet.opcode().operation();
        if (answer == Operation.READ_RESPONSE && request.verb() == Verb.READ) {
            return storeRead(request, packet);
        }
        if (answer == Operation.READ_RESPONSE
                && (request.verb() == Verb.FLUSH || request.verb() == Verb.ATOMIC_WRITE)) {
            boolean isEmpty = packet.opcode().position() == Position.ONLY && packet.payloadLength() == 0;
            return isEmpty ? Status.SUCCESS : Status.BAD_RESPONSE;
        }
        if (answer == Operation.ATOMIC_ACK && request.verb().operation().isAtomic()) {
            word.putLong(0, packet.originalValue());
            return stored(request.buffers().scatter(domain, 0, word, 0, AtomicEth.WORD_BYTES, true));
        }
        return Status.BAD_RESPONSE;
    }

    /** In mid-message both First and Middle will do, since responders differ on how a resumed response begins. */
    private Status storeRead(WorkRequest request, Packet packet) {
        int index = Psn.distance(request.firstPsn(), packet.psn());
        long offset = (long) index * pathMtuBytes;
        if (packet.payloadLength() != Math.min(pathMtuBytes, request.lengthBytes() - offset)) {
            return Status.LOCAL_LENGTH_ERROR;
        }
        Position position = packet.opcode().position();
        if (position.endsMessage() != (index == request.psns() - 1) || (index == 0 && !position.startsMessage())) {
            return Status.BAD_RESPONSE;
        }
        return stored(request.scatter(domain, offset, packet));
    }

    private static Status stored(boolean success) {
        return success ? Status.SUCCESS : Status.LOCAL_PROTECTION_ERROR;
    }
}
