package org.jroce.transport.qp;

import org.jroce.core.observe.Counter;
import org.jroce.core.wire.Extension;
import org.jroce.core.wire.Opcode;
import org.jroce.core.wire.Operation;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Reth;
import org.jroce.transport.memory.Domain;
import org.jroce.transport.memory.Rights;
import org.jroce.transport.queue.Status;
import org.jroce.transport.queue.WorkRequest;
import org.jspecify.annotations.Nullable;

/** The SEND or WRITE that is arriving. Each packet passes the specification's chain of checks before a byte moves. */
public final class InboundMessage {
    private final QpContext qp;
    private final int pathMtuBytes;
    private final WorkRequest receive;

    /** Null between messages. */
    private @Nullable Operation inProgress;

    private RequestTarget target;
    private boolean holdsReceive;
    private long bytesPlaced;

    // From the RETH, which only a WRITE's first packet carries.
    private long writeAddress;
    private int writeRkey;
    private long writeLength;

    public InboundMessage(QpContext qp, int pathMtuBytes) {
        this.qp = qp;
        this.pathMtuBytes = pathMtuBytes;
        this.receive = qp.receiveQueue().newHolder();
        this.target = qp.ownTarget();
    }

    /** The rest of the chain, for a packet that has passed {@link #checkOpcodeOrder}. */
    public Verdict accept(Packet packet, RequestTarget named) {
        if (inProgress != null && !named.equals(target)) {
            return Verdict.MISSING_LAST;
        }
        target = named;
        Verdict verdict = checkOperation(packet.opcode());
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

    /** Forgets a UC message that has lost a packet. Its receive request is kept for the next one (IBA C9-224). */
    public void discard() {
        qp.probe().count(Counter.RX_UC_DISCARDED_BYTES, bytesPlaced);
        end();
    }

    private void end() {
        inProgress = null;
        bytesPlaced = 0;
    }

    /** UC has no NAK, so a bad message is dropped. Only a fault in our own receive request is reported. */
    public void dropInSilence(Verdict verdict) {
        qp.probe().dropped(verdict.counter());
        discard();
        if (verdict == Verdict.RECEIVE_BUFFER_TOO_SMALL) {
            finish(verdict.receiveStatus());
        } else if (verdict == Verdict.BAD_RECEIVE_BUFFER) {
            finish(verdict.receiveStatus());
            qp.fail(verdict.reason());
        }
    }

    /** A message is one Only packet, or First, any number of Middles, and Last (IBA C9-81). */
    public Verdict checkOpcodeOrder(Opcode opcode) {
        if (inProgress == null) {
            return opcode.position().startsMessage() ? Verdict.ACCEPTED : Verdict.MISSING_FIRST;
        }
        boolean continues =
                opcode.operation() == inProgress && !opcode.position().startsMessage();
        return continues ? Verdict.ACCEPTED : Verdict.MISSING_LAST;
    }

    /** The operation must be supported, and enabled on this QP (IBA C9-82 to C9-84). */
    private Verdict checkOperation(Opcode opcode) {
        return switch (opcode.operation()) {
            case SEND -> Verdict.ACCEPTED;
            case WRITE -> qp.grants(Rights.REMOTE_WRITE) ? Verdict.ACCEPTED : Verdict.OPERATION_NOT_ENABLED;
            default -> Verdict.UNSUPPORTED_OPCODE;
        };
    }

    private Verdict takeReceiveRequest(Opcode opcode) {
        if (opcode.usesReceiveRequest() && !holdsReceive) {
            holdsReceive = target.receives().take(receive);
            return holdsReceive ? Verdict.ACCEPTED : Verdict.NO_RECEIVE_REQUEST;
        }
        return Verdict.ACCEPTED;
    }

    /** Every packet but the last of its message is exactly one path MTU long (IBA C9-92). */
    private Verdict checkPayloadSize(Packet packet) {
        int length = packet.payloadLength();
        boolean fits = switch (packet.opcode().position()) {
            case FIRST, MIDDLE -> length == pathMtuBytes;
            case LAST -> length >= 1 && length <= pathMtuBytes;
            case ONLY -> length <= pathMtuBytes;
        };
        if (!fits) {
            qp.suspectPathMtu(packet, pathMtuBytes);
        }
        return fits ? Verdict.ACCEPTED : Verdict.WRONG_PAYLOAD_SIZE;
    }

    /** A SEND must fit in its receive request (IBA C9-91). */
    private Verdict placeSend(Packet packet) {
        if (bytesPlaced + packet.payloadLength() > receive.buffers().lengthBytes()) {
            return Verdict.RECEIVE_BUFFER_TOO_SMALL;
        }
        if (packet.opcode().has(Extension.IETH) && !invalidate(packet.keyToInvalidate())) {
            return Verdict.BAD_KEY_TO_INVALIDATE;
        }
        return receive.scatter(target.receives().domain(), bytesPlaced, packet)
                ? Verdict.ACCEPTED
                : Verdict.BAD_RECEIVE_BUFFER;
    }

    /** A WRITE's payloads must add up to the length in its RETH (IBA 9.7.4.1.6). */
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
        Verdict access = Verdict.ofAccess(target.domain(), writeRkey, Rights.REMOTE_WRITE, writeAddress, writeLength);
        if (access != Verdict.ACCEPTED || writeLength == 0) {
            return access;
        }
        return packet.isPayloadPlaced() || store(packet, bytesPlaced) ? Verdict.ACCEPTED : Verdict.MEMORY_FAULT;
    }

    /** Under selective repeat the next packet may have been stored already, so no store may wait for it. */
    private boolean store(Packet packet, long offset) {
        long followingBytes = packet.isSelective() ? 0 : writeLength - offset - packet.payloadLength();
        return target.domain()
                .get(writeRkey)
                .write(
                        writeAddress + offset,
                        packet.frame().bytes(),
                        packet.payloadOffset(),
                        packet.payloadLength(),
                        followingBytes,
                        this);
    }

    /**
     * Stores a Middle packet of the WRITE in progress before its turn, when it passes the chain of checks again. The
     * length of a SEND is not known until its end, so a packet beyond a gap may be another message's.
     */
    public boolean placeEarly(Packet packet, int packetsAhead) {
        long offset = bytesPlaced + (long) packetsAhead * pathMtuBytes;
        return inProgress == Operation.WRITE
                && packet.opcode().operation() == Operation.WRITE
                && packetsAhead > 0
                && packet.payloadLength() == pathMtuBytes
                && offset + pathMtuBytes < writeLength
                && qp.grants(Rights.REMOTE_WRITE)
                && Verdict.ofAccess(target.domain(), writeRkey, Rights.REMOTE_WRITE, writeAddress, writeLength)
                        == Verdict.ACCEPTED
                && store(packet, offset);
    }

    /** The key is invalid before the application sees the SEND's completion. */
    private boolean invalidate(int rkey) {
        Domain domain = target.domain();
        return domain.regions().windows().invalidateForPeer(domain, rkey);
    }

    private void advance(Packet packet) {
        Opcode opcode = packet.opcode();
        inProgress = opcode.operation();
        bytesPlaced += packet.payloadLength();
        boolean isReliable = opcode.service().isReliable();
        qp.probe().count(isReliable ? Counter.RX_MESSAGE_BYTES : Counter.RX_UC_BYTES, packet.payloadLength());
        if (opcode.position().endsMessage()) {
            if (!isReliable) {
                qp.probe().count(Counter.RX_MESSAGE_BYTES, bytesPlaced); // Until now it could have been lost whole.
            }
            qp.onMessageReceived();
            qp.probe().count(inProgress == Operation.WRITE ? Counter.RX_WRITE_REQUESTS : Counter.RX_SEND_REQUESTS);
            if (opcode.usesReceiveRequest()) {
                receive.describeArrival(packet, bytesPlaced);
                finish(Status.SUCCESS);
            }
            end();
        }
    }

    /** Ends the message in progress, and completes its receive request if it had one. */
    public void finish(Status status) {
        if (holdsReceive) {
            holdsReceive = false;
            qp.completeReceive(target, receive, status);
        }
        end();
    }

    public QpSnapshot.Receiving snapshot(int expectedPsn, QpSnapshot.@Nullable Acks acks) {
        return new QpSnapshot.Receiving(expectedPsn, inProgress, bytesPlaced, acks);
    }
}
