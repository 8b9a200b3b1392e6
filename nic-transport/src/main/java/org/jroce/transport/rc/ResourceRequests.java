package org.jroce.transport.rc;

import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Probe;
import org.jroce.core.wire.AtomicEth;
import org.jroce.core.wire.Feth;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Reth;
import org.jroce.transport.memory.Domain;
import org.jroce.transport.memory.KeyedMemory;
import org.jroce.transport.memory.Rights;
import org.jroce.transport.qp.Verdict;
import org.jroce.transport.queue.WorkRequest;

/** What differs between the requests that hold a responder resource: READ, the atomics, ATOMIC WRITE and FLUSH. */
final class ResourceRequests {
    private ResourceRequests() {}

    /** What both the QP and the region must allow. */
    static int rightsFor(Packet request) {
        return switch (request.opcode().operation()) {
            case READ -> Rights.REMOTE_READ;
            case ATOMIC_WRITE -> Rights.REMOTE_WRITE;
            case FLUSH ->
                ((request.feth().placement() & Feth.GLOBAL_VISIBILITY) == 0 ? 0 : Rights.FLUSH_GLOBAL)
                        | ((request.feth().placement() & Feth.PERSISTENCE) == 0 ? 0 : Rights.FLUSH_PERSISTENT);
            default -> Rights.REMOTE_ATOMIC;
        };
    }

    /** The length first, and then the key. */
    static Verdict check(Packet request, Domain domain, int rights) {
        Operation operation = request.opcode().operation();
        if (request.payloadLength() != (operation == Operation.ATOMIC_WRITE ? AtomicEth.WORD_BYTES : 0)) {
            return Verdict.WRONG_PAYLOAD_SIZE;
        }
        if (operation.isAtomic()) {
            return checkWord(
                    domain,
                    request.atomicEth().rkey(),
                    rights,
                    request.atomicEth().virtualAddress());
        }
        Reth reth = request.reth();
        if (operation == Operation.ATOMIC_WRITE) {
            return reth.dmaLength() == AtomicEth.WORD_BYTES
                    ? checkWord(domain, reth.rkey(), rights, reth.virtualAddress())
                    : Verdict.WRONG_WRITE_LENGTH;
        }
        if (operation == Operation.FLUSH && request.feth().coversWholeRegion()) {
            KeyedMemory region = domain.findRemote(reth.rkey());
            return region == null
                    ? Verdict.UNKNOWN_RKEY
                    : Verdict.ofAccess(domain, reth.rkey(), rights, region.address(), region.lengthBytes());
        }
        if (operation == Operation.READ && reth.dmaLength() > WorkRequest.MAX_MESSAGE_BYTES) {
            return Verdict.MESSAGE_TOO_LONG;
        }
        return Verdict.ofAccess(domain, reth.rkey(), rights, reth.virtualAddress(), reth.dmaLength());
    }

    /** An atomic's address must be a multiple of 8 (IBA 9.4.5). */
    private static Verdict checkWord(Domain domain, int rkey, int rights, long address) {
        return address % AtomicEth.WORD_BYTES == 0
                ? Verdict.ofAccess(domain, rkey, rights, address, AtomicEth.WORD_BYTES)
                : Verdict.MISALIGNED_ATOMIC;
    }

    /**
     * Returns false if the memory could not be reached. A READ is executed as its response is built. A FLUSH has
     * nothing to do, because every earlier WRITE was visible to all as soon as its last packet was accepted.
     */
    static boolean execute(Packet request, ResponderResource resource) {
        if (resource.operation.isAtomic()) {
            AtomicEth atomic = request.atomicEth();
            resource.swapOrAdd = atomic.swapOrAdd();
            resource.compare = atomic.compare();
            return resource.domain.get(atomic.rkey()).update(atomic.virtualAddress(), resource);
        }
        if (resource.operation == Operation.ATOMIC_WRITE) {
            resource.swapOrAdd = request.frame().bytes().getLong(request.payloadOffset());
            return resource.domain
                    .get(request.reth().rkey())
                    .update(request.reth().virtualAddress(), resource);
        }
        return true;
    }

    static void count(Packet request, Probe probe) {
        switch (request.opcode().operation()) {
            case READ -> {
                probe.count(Counter.RX_READ_REQUESTS);
                probe.count(Counter.RX_READ_BYTES, request.reth().dmaLength());
            }
            case FLUSH -> probe.count(Counter.RX_FLUSH_REQUESTS);
            default -> probe.count(Counter.RX_ATOMIC_REQUESTS);
        }
    }
}
