package org.jroce.transport.qp;

import org.jroce.core.observe.Counter;
import org.jroce.core.wire.Extension;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Reth;
import org.jroce.transport.memory.Region;
import org.jroce.transport.memory.Rights;
import org.jroce.transport.queue.Status;
import org.jroce.transport.queue.Verb;
import org.jroce.transport.queue.WorkRequest;
import org.jspecify.annotations.Nullable;

/** The SEND or WRITE that is arriving. Each packet passes the specification's chain of checks before a byte moves. */
final class InboundMessage {
    private final QueuePair qp;
    private final int pathMtuBytes;
    private final WorkRequest receive;

    /** Null between messages. */
    private @Nullable Operation inProgress;

    private boolean holdsReceive;
    private long bytesPlaced;

    // From the RETH, which only a WRITE's first packet carries.
    private long writeAddress;
    private int writeRkey;
    private long writeLength;

    InboundMessage(QueuePair qp, int pathMtuBytes) {
        this.qp = qp;
        this.pathMtuBytes = pathMtuBytes;
        this.receive = new WorkRequest(qp.config().maxScatterEntries());
    }

    Verdict accept(Packet packet) {
        Verdict verdict = checkOpcodeOrder(packet.opcode());
        if (verdict == Verdict.ACCEPTED) {
            verdict = checkOperation(packet.opcode());
        }
        if (verdict == Verdict.ACCEPTED) {
            verdict = takeReceiveRequest(packet.opcode());
        }
        if (verdict == Verdict.ACCEPTED) {
            verdict = checkPayloadSize(packet);
        }
        if (verdict == Verdict.ACCEPTED) {
            verdict = packet.opcode().operation() == Operation.WRITE ? placeWrite(packet) : placeSend(packet);
        }
        if (verdict == Verdict.ACCEPTED) {
            advance(packet);
        }
        return verdict;
    }

    private Verdict checkOpcodeOrder(Opcode opcode) {
        if (inProgress == null) {
            return opcode.position().startsMessage() ? Verdict.ACCEPTED : Verdict.MISSING_FIRST;
        }
        boolean continues =
                opcode.operation() == inProgress && !opcode.position().startsMessage();
        return continues ? Verdict.ACCEPTED : Verdict.MISSING_LAST;
    }

    private Verdict checkOperation(Opcode opcode) {
        return switch (opcode.operation()) {
            case SEND -> Verdict.ACCEPTED;
            case WRITE -> qp.grants(Rights.REMOTE_WRITE) ? Verdict.ACCEPTED : Verdict.OPERATION_NOT_ENABLED;
            default -> Verdict.UNSUPPORTED_OPCODE;
        };
    }

    /** A SEND needs one from its first packet on. A WRITE needs one only to deliver immediate data, with its last. */
    private Verdict takeReceiveRequest(Opcode opcode) {
        boolean needed = opcode.operation() == Operation.SEND || opcode.has(Extension.IMMEDIATE);
        if (needed && !holdsReceive) {
            if (qp.receiveQueue().isEmpty()) {
                return Verdict.NO_RECEIVE_REQUEST;
            }
            receive.takeOver(qp.receiveQueue().removeOldest());
            holdsReceive = true;
        }
        return Verdict.ACCEPTED;
    }

    private Verdict checkPayloadSize(Packet packet) {
        int length = packet.payloadLength();
        boolean fits = switch (packet.opcode().position()) {
            case FIRST, MIDDLE -> length == pathMtuBytes;
            case LAST -> length >= 1 && length <= pathMtuBytes;
            case ONLY -> length <= pathMtuBytes;
        };
        return fits ? Verdict.ACCEPTED : Verdict.WRONG_PAYLOAD_SIZE;
    }

    private Verdict placeSend(Packet packet) {
        if (bytesPlaced + packet.payloadLength() > receive.buffers().lengthBytes()) {
            return Verdict.RECEIVE_BUFFER_TOO_SMALL;
        }
        return receive.buffers().scatter(qp.domain(), bytesPlaced, packet)
                ? Verdict.ACCEPTED
                : Verdict.BAD_RECEIVE_BUFFER;
    }

    private Verdict placeWrite(Packet packet) {
        if (packet.opcode().has(Extension.RETH)) {
            Reth reth = packet.reth();
            writeAddress = reth.virtualAddress();
            writeRkey = reth.rkey();
            writeLength = reth.dmaLength();
        }
        long leftAfterThis = writeLength - bytesPlaced - packet.payloadLength();
        if (packet.opcode().position().endsMessage() ? leftAfterThis != 0 : leftAfterThis <= 0) {
            return Verdict.WRONG_WRITE_LENGTH;
        }
        if (writeLength == 0) {
            return Verdict.ACCEPTED; // It touches no memory, so it needs no valid key.
        }
        Region region = qp.domain().find(writeRkey);
        if (region == null) {
            return Verdict.UNKNOWN_RKEY;
        }
        if (!region.allows(Rights.REMOTE_WRITE)) {
            return Verdict.REGION_FORBIDS;
        }
        if (!region.contains(writeAddress, writeLength)) {
            return Verdict.OUTSIDE_REGION;
        }
        boolean stored = region.write(
                writeAddress + bytesPlaced, packet.frame().bytes(), packet.payloadOffset(), packet.payloadLength());
        return stored ? Verdict.ACCEPTED : Verdict.MEMORY_FAULT;
    }

    private void advance(Packet packet) {
        Opcode opcode = packet.opcode();
        inProgress = opcode.operation();
        bytesPlaced += packet.payloadLength();
        if (opcode.position().endsMessage()) {
            boolean isWrite = inProgress == Operation.WRITE;
            qp.probe().count(isWrite ? Counter.RX_WRITE_REQUESTS : Counter.RX_SEND_REQUESTS);
            receive.describeArrival(isWrite ? Verb.RECEIVE_WRITE : Verb.RECEIVE, bytesPlaced);
            if (opcode.has(Extension.IMMEDIATE)) {
                receive.attachImmediate(packet.immediate());
            }
            finish(Status.SUCCESS);
        }
    }

    /** Ends the message in progress, and completes its receive request if it had one. */
    void finish(Status status) {
        if (holdsReceive) {
            holdsReceive = false;
            qp.completeReceive(receive, status);
        }
        inProgress = null;
        bytesPlaced = 0;
    }

    @Override
    public String toString() {
        return inProgress == null ? "between messages" : inProgress + " with " + bytesPlaced + " bytes placed";
    }
}
