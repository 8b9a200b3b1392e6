package org.jroce.inspect.analysis;

import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Psn;
import org.jroce.core.wire.Syndrome;

/** The PSN that a responder waits for, as its first response shows, and whether it has ever moved on from there. */
final class ExpectedPsn {
    private int psn;
    private long frame;
    private long responses;
    private boolean wasAskedFor;
    private boolean hasMoved;

    void onResponse(long frameNumber, Packet packet) {
        if (packet.opcode().operation() != Operation.ACK) {
            hasMoved = true;
            return;
        }
        int syndrome = packet.aeth().syndrome();
        boolean isAck = Syndrome.isAck(syndrome);
        int shown = isAck ? Psn.next(packet.psn()) : packet.psn();
        if (responses++ == 0) {
            psn = shown;
            frame = frameNumber;
        }
        wasAskedFor |= !isAck;
        hasMoved |= shown != psn || !(isAck || syndrome == Syndrome.NAK_SEQUENCE_ERROR);
    }

    /** Whether the responder keeps waiting for the same PSN. A single ACK is not enough to show that. */
    boolean isStuck() {
        return !hasMoved && (wasAskedFor || responses > 1);
    }

    /** Whether a NAK has named it. */
    boolean wasAskedFor() {
        return wasAskedFor;
    }

    int psn() {
        return psn;
    }

    long frame() {
        return frame;
    }
}
