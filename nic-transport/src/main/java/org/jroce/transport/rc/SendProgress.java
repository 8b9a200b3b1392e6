package org.jroce.transport.rc;

import java.util.ArrayDeque;
import org.jroce.core.wire.Psn;
import org.jroce.transport.queue.WorkQueue;
import org.jroce.transport.queue.WorkRequest;
import org.jroce.transport.schedule.SendWindow;
import org.jspecify.annotations.Nullable;

/**
 * Where the requester stands in its sequence of PSNs, and in the send queue that they number.
 *
 * <pre>
 *  acknowledged |    in flight    |  to be sent again  |  never sent
 *               ^ unackedPsn      ^ nextPsn            ^ freshPsn
 * </pre>
 *
 * <p>Go-Back-N is one assignment: {@code nextPsn = unackedPsn}.
 */
final class SendProgress {
    private final WorkQueue queue;
    private final SendWindow.Share window;
    private final int pathMtuBytes;

    /** The READs and atomics that have been sent and await their response, oldest first. */
    private final ArrayDeque<WorkRequest> readsAndAtomics = new ArrayDeque<>();

    private int unackedPsn;
    private int nextPsn;
    private int freshPsn;

    /** The PSN after the last packet that asked for an ACK. */
    private int askedEndPsn;

    /** The number in the queue of the request that {@link #nextPsn} belongs to. */
    private long current;

    /** Requests get their PSNs when first reached, as a whole queue might need more PSNs than exist. */
    private long firstUnnumbered;

    SendProgress(WorkQueue queue, SendWindow.Share window, int pathMtuBytes, int firstPsn) {
        this.queue = queue;
        this.window = window;
        this.pathMtuBytes = pathMtuBytes;
        this.unackedPsn = firstPsn;
        this.nextPsn = firstPsn;
        this.freshPsn = firstPsn;
        this.askedEndPsn = firstPsn;
        this.current = queue.head();
        this.firstUnnumbered = queue.head();
    }

    /** The request to take the next packet from, or null if all have been sent. */
    @Nullable
    WorkRequest currentRequest() {
        if (!queue.isReady(current)) {
            return null;
        }
        WorkRequest request = queue.get(current);
        if (current == firstUnnumbered) {
            request.assignPsns(nextPsn, pathMtuBytes);
            firstUnnumbered++;
        }
        return request;
    }

    long firstUnnumbered() {
        return firstUnnumbered;
    }

    boolean isAtOldest() {
        return current == queue.head();
    }

    /** One that has failed stays in the way, so that nothing after it is sent. */
    void passLocalRequest() {
        if (!queue.get(current).awaitsLocalExecution()) {
            current++;
        }
    }

    int unackedPsn() {
        return unackedPsn;
    }

    int nextPsn() {
        return nextPsn;
    }

    boolean isResending() {
        return nextPsn != freshPsn;
    }

    /** Whether a packet with this PSN has been sent, and not yet acknowledged. */
    boolean isOutstanding(int psn) {
        return Psn.isWithin(psn, unackedPsn, freshPsn);
    }

    /** Whether the peer owes an ACK. Packets that did not ask for one may go unanswered for ever. */
    boolean awaitsAck() {
        return askedEndPsn != unackedPsn;
    }

    int packetsSinceAckRequest() {
        return Psn.distance(askedEndPsn, nextPsn);
    }

    /** How many packets the window allows now. The last of them must ask for an ACK, or it would never reopen. */
    int windowRoom() {
        return window.room(psnsOfNextPacket()) + reservedPackets();
    }

    int readsAndAtomicsOutstanding() {
        return readsAndAtomics.size();
    }

    /**
     * Whether an acknowledgement of all before this PSN would pass over a READ or atomic response that has not come.
     */
    boolean skipsResponseBefore(int psn) {
        return !readsAndAtomics.isEmpty() && Psn.isBefore(awaitedResponsePsn(), psn);
    }

    /** The first PSN that only a READ or atomic response can acknowledge. There must be one. */
    int awaitedResponsePsn() {
        int firstPsn = readsAndAtomics.getFirst().firstPsn();
        return Psn.isBefore(firstPsn, unackedPsn) ? unackedPsn : firstPsn;
    }

    void onSent(boolean ackRequested) {
        boolean fresh = !isResending();
        nextPsn = Psn.add(nextPsn, psnsOfNextPacket());
        if (fresh) {
            freshPsn = nextPsn;
            if (queue.get(current).isReadOrAtomic()) {
                readsAndAtomics.addLast(queue.get(current));
            }
        }
        if (ackRequested) {
            askedEndPsn = nextPsn;
        }
        if (nextPsn == queue.get(current).endPsn()) {
            current++;
        }
        updateWindow();
    }

    /** The payload of the unacknowledged packets before this PSN. */
    long payloadBytesBefore(int psn) {
        long bytes = 0;
        for (long number = queue.head(); number < firstUnnumbered; number++) {
            WorkRequest request = queue.get(number);
            if (!Psn.isBefore(request.firstPsn(), psn)) {
                break;
            }
            bytes += bytesBefore(psn, request) - bytesBefore(unackedPsn, request);
        }
        return bytes;
    }

    private long bytesBefore(int psn, WorkRequest request) {
        long packets = Math.max(0, Psn.distance(request.firstPsn(), psn));
        return Math.min(packets * pathMtuBytes, request.lengthBytes());
    }

    /** Takes all packets before this PSN as received. They may include some that we were about to send again. */
    void acknowledgeBefore(int psn) {
        unackedPsn = psn;
        if (!readsAndAtomics.isEmpty() && isAcknowledged(readsAndAtomics.getFirst())) {
            readsAndAtomics.removeFirst();
        }
        if (Psn.isBefore(askedEndPsn, psn)) {
            askedEndPsn = psn;
        }
        if (Psn.isBefore(nextPsn, psn)) {
            nextPsn = psn;
        }
        while (current < firstUnnumbered && isAcknowledged(queue.get(current))) {
            current++;
        }
        updateWindow();
    }

    boolean isOldestAcknowledged() {
        return queue.head() < firstUnnumbered && isAcknowledged(queue.oldest());
    }

    /** Returns how many packets will be sent again. */
    int goBack() {
        nextPsn = unackedPsn;
        askedEndPsn = unackedPsn;
        current = queue.head();
        updateWindow();
        return Psn.distance(unackedPsn, freshPsn);
    }

    /** One, but a READ request takes those of all its responses (IBA 9.7.3.1). */
    private int psnsOfNextPacket() {
        WorkRequest request = queue.get(current);
        return request.isReadOrAtomic() ? Psn.distance(nextPsn, request.endPsn()) : 1;
    }

    private boolean isAcknowledged(WorkRequest request) {
        return !Psn.isBefore(unackedPsn, request.endPsn()) && !request.awaitsLocalExecution();
    }

    /** While packets are out that asked for no ACK, one place in the window is kept for a packet that will. */
    private int reservedPackets() {
        return askedEndPsn == nextPsn ? 0 : 1;
    }

    private void updateWindow() {
        window.hold(Psn.distance(unackedPsn, nextPsn) + reservedPackets());
    }
}
