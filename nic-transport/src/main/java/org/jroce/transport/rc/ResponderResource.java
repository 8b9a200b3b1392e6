package org.jroce.transport.rc;

import java.util.function.LongUnaryOperator;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Reth;
import org.jroce.transport.memory.Domain;

/** The responder's record of a READ or atomic. It is kept after the response, in case a duplicate request comes. */
final class ResponderResource implements LongUnaryOperator {
    Operation operation = Operation.READ;
    Domain domain;
    int msn;

    /** Its first PSN, as a count that never wraps: a resource may be kept until the same PSN is used again. */
    long firstSequence;

    int psns;

    // The response that is due, which after a duplicate request may be only the end of the first one.
    boolean due;
    boolean answeredBefore;
    long nextSequence;
    boolean startsResponse;
    long address;
    int rkey;
    long bytesLeft;

    // An atomic's operands, and its result.
    long swapOrAdd;
    long compare;
    long originalValue;

    ResponderResource(Domain domain) {
        this.domain = domain;
    }

    boolean covers(long sequence) {
        return sequence >= firstSequence && sequence < firstSequence + psns;
    }

    void respondFrom(long sequence) {
        due = true;
        nextSequence = sequence;
    }

    void readAsAsked(Reth reth) {
        address = reth.virtualAddress();
        rkey = reth.rkey();
        bytesLeft = reth.dmaLength();
    }

    /** The atomic itself: the word's new value, given its old one. */
    @Override
    public long applyAsLong(long word) {
        originalValue = word;
        return switch (operation) {
            case FETCH_ADD -> word + swapOrAdd;
            case ATOMIC_WRITE -> swapOrAdd;
            default -> word == compare ? swapOrAdd : word;
        };
    }

    @Override
    public String toString() {
        return operation + (due ? ", to be answered" : ", answered");
    }
}
