package org.jroce.transport.rc;

import java.util.ArrayList;
import java.util.List;
import org.jroce.core.observe.Counter;
import org.jroce.core.wire.Extension;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.PathMtu;
import org.jroce.core.wire.Position;
import org.jroce.core.wire.Psn;
import org.jroce.core.wire.Syndrome;
import org.jroce.transport.memory.Domain;
import org.jroce.transport.memory.Rights;
import org.jroce.transport.qp.Peer;
import org.jroce.transport.qp.QpContext;
import org.jroce.transport.qp.Verdict;
import org.jroce.transport.schedule.PacketSource;
import org.jroce.transport.schedule.Transmitter;
import org.jspecify.annotations.Nullable;

/**
 * The responder resources, each of which holds one READ or atomic. This class accepts those requests, answers them in
 * PSN order at the rate that congestion control allows, and remembers the last few. A duplicate READ reads memory
 * again; a duplicate atomic gets the saved result, and is never executed twice.
 */
final class ResponderResources extends PacketSource {
    private final QpContext qp;
    private final Peer peer;
    private final Responder responder;
    private final ResponderPolicy policy;
    private final int capacity;
    private final int pathMtuBytes;
    /** Grows to the policy's size as it is first used, since most QPs never see a READ. */
    private final List<ResponderResource> saved = new ArrayList<>();

    /** Requests are numbered from 0 as they are accepted. */
    private long accepted;

    /** No request before this number has a response due. */
    private long firstDue;

    /** No response from this sequence number on has been sent yet. */
    private long freshSequence;

    ResponderResources(QpContext qp, Peer peer, Responder responder, ResponderPolicy policy) {
        super(qp.nic().scheduler(), Lane.DATA, qp.nic().scheduler().queueOf(peer.envelope()));
        this.qp = qp;
        this.peer = peer;
        this.responder = responder;
        this.policy = policy;
        this.capacity = ResponderPolicy.roundUp(policy.responderResources());
        this.pathMtuBytes = peer.connection().pathMtuBytes();

        peer.rateLimiter().wakeOnRelease(this);
    }

    /**
     * The same chain of checks as for a WRITE: permission, resources, length, key. One request too many is an invalid
     * request (IBA C9-86).
     */
    Verdict accept(Packet packet, Domain domain, long sequence, int msn) {
        int rights = ResourceRequests.rightsFor(packet);
        if (!qp.grants(rights) || capacity == 0) {
            return Verdict.OPERATION_NOT_ENABLED;
        }
        if (saved.size() < capacity) {
            saved.add(new ResponderResource(domain));
        }
        // The oldest resource is used again. The requester may send this request only after that one's response came.
        ResponderResource resource = resource(accepted);
        if (resource.due && !resource.answeredBefore) {
            return Verdict.NO_RESPONDER_RESOURCE;
        }
        Verdict verdict = ResourceRequests.check(packet, domain, rights);
        if (verdict != Verdict.ACCEPTED) {
            return verdict;
        }
        resource.operation = packet.opcode().operation();
        resource.domain = domain;
        resource.firstSequence = sequence;
        resource.psns = psnsOf(packet);
        resource.msn = msn;
        resource.due = false;
        resource.answeredBefore = false;
        if (!ResourceRequests.execute(packet, resource)) {
            return Verdict.MEMORY_FAULT;
        }
        ResourceRequests.count(packet, qp.probe());
        accepted++;
        firstDue = Math.max(firstDue, oldestSaved());
        respond(resource, packet, sequence);
        return Verdict.ACCEPTED;
    }

    /**
     * Answers a duplicate again. One that matches nothing saved is so old that its answer must have arrived. See IBA
     * C9-107 for a READ, and o9-66 and o9-67 for an atomic.
     */
    void replay(Packet packet, long sequence) {
        for (long number = accepted - 1; number >= oldestSaved(); number--) {
            ResponderResource resource = resource(number);
            if (resource.covers(sequence)
                    && resource.operation == packet.opcode().operation()
                    && resource.covers(sequence + psnsOf(packet) - 1)) {
                firstDue = Math.min(firstDue, number);
                respond(resource, packet, sequence);
                return;
            }
        }
    }

    /** A READ uses a PSN for each packet of its response (IBA C9-75). */
    int psnsOf(Packet request) {
        return request.opcode().operation() == Operation.READ
                ? PathMtu.packetsFor(request.reth().dmaLength(), pathMtuBytes)
                : 1;
    }

    boolean hasAcceptedAfter(long sequence) {
        return accepted > 0 && resource(accepted - 1).firstSequence > sequence;
    }

    boolean isResponseDueBefore(long sequence) {
        ResponderResource resource = oldestDue();
        return resource != null && resource.nextSequence < sequence;
    }

    /** Gives up the responses from this sequence number on. */
    void cancelFrom(long sequence) {
        for (ResponderResource resource : saved) {
            resource.due &= resource.nextSequence < sequence;
        }
    }

    /**
     * Duplicates are answered in PSN order (IBA C9-110). IBA C9-115 drops a duplicate READ whose key has become
     * invalid, whereas this sends a NAK as it would for a new READ.
     */
    @Override
    protected boolean transmit(Transmitter transmitter, long nowNs) {
        ResponderResource resource = oldestDue();
        if (resource == null || !peer.sender().allowsResponse(nowNs)) {
            return false;
        }
        Verdict verdict = resource.operation.isAtomic()
                ? buildAtomicAck(transmitter, resource)
                : buildReadResponse(transmitter, resource);
        if (verdict != Verdict.ACCEPTED) {
            responder.refuse(verdict, resource.nextSequence, "a READ that was being answered");
            return false;
        }
        Packet sent = peer.sender().sendData(transmitter, nowNs);
        if (resource.nextSequence >= freshSequence) {
            freshSequence = resource.nextSequence + 1;
            qp.probe().count(Counter.TX_READ_BYTES, sent.payloadLength());
        }
        resource.nextSequence++;
        if (!resource.due) {
            resource.answeredBefore = true;
            responder.onResponseSent();
        }
        return true;
    }

    /** The responses' PSNs count up from the request's (IBA C9-96). */
    private Verdict buildReadResponse(Transmitter transmitter, ResponderResource read) {
        Verdict verdict = Verdict.ofAccess(read.domain, read.rkey, Rights.REMOTE_READ, read.address, read.bytesLeft);
        if (verdict != Verdict.ACCEPTED) {
            return verdict;
        }
        int length = (int) Math.min(pathMtuBytes, read.bytesLeft);
        Position position = Position.of(read.startsResponse, length == read.bytesLeft);
        Opcode opcode = Opcode.of(qp.service(), Operation.READ_RESPONSE, position);
        Packet packet = peer.begin(transmitter, opcode, Psn.of(read.nextSequence), length);
        if (opcode.has(Extension.AETH)) {
            packet.aeth().write(Syndrome.ACK, read.msn);
        }
        if (length > 0 && !fillPayload(packet, read, length)) {
            return Verdict.MEMORY_FAULT;
        }
        read.address += length;
        read.bytesLeft -= length;
        read.startsResponse = false;
        read.due = !position.endsMessage();
        return Verdict.ACCEPTED;
    }

    private boolean fillPayload(Packet response, ResponderResource read, int length) {
        long leftAfterThis = read.bytesLeft - length;
        return read.domain
                .get(read.rkey)
                .read(read.address, response.frame().bytes(), response.payloadOffset(), length, leftAfterThis);
    }

    private Verdict buildAtomicAck(Transmitter transmitter, ResponderResource atomic) {
        Opcode opcode = Opcode.of(qp.service(), Operation.ATOMIC_ACK, Position.ONLY);
        Packet packet = peer.begin(transmitter, opcode, Psn.of(atomic.nextSequence), 0);
        packet.aeth().write(Syndrome.ACK, atomic.msn);
        packet.originalValue(atomic.originalValue);
        atomic.due = false;
        return Verdict.ACCEPTED;
    }

    private void respond(ResponderResource resource, Packet request, long sequence) {
        resource.respondFrom(sequence);
        if (resource.operation == Operation.READ) {
            resource.readAsAsked(request.reth());
            resource.startsResponse = sequence == resource.firstSequence || policy.resumeWithFirst();
        } else {
            resource.bytesLeft = 0;
            resource.startsResponse = true;
        }
        wake();
    }

    private @Nullable ResponderResource oldestDue() {
        while (firstDue < accepted && !resource(firstDue).due) {
            firstDue++;
        }
        return firstDue < accepted ? resource(firstDue) : null;
    }

    private long oldestSaved() {
        return Math.max(0, accepted - capacity);
    }

    private ResponderResource resource(long number) {
        return saved.get((int) (number % capacity));
    }
}
