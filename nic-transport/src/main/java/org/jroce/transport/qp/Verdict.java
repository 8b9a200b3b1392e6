package org.jroce.transport.qp;

import org.jroce.core.observe.Counter;
import org.jroce.core.wire.Syndrome;
import org.jroce.transport.memory.Domain;
import org.jroce.transport.memory.KeyedMemory;
import org.jroce.transport.queue.Status;

/** What the responder makes of a request that came in its turn. Each way of failing has its own name. */
public enum Verdict {
    ACCEPTED("", Syndrome.ACK, Status.SUCCESS),
    /** The one refusal that the QP survives. Its syndrome is an RNR NAK, with the connection's timer. */
    NO_RECEIVE_REQUEST("no receive request is posted", Syndrome.rnrNak(0), Status.SUCCESS),

    UNSUPPORTED_OPCODE("its opcode is not supported"),
    UNKNOWN_SRQ("it names no shared receive queue of this QP's XRC domain"),
    MISSING_FIRST("it continues a message that never began"),
    MISSING_LAST("it does not continue the message in progress"),
    OPERATION_NOT_ENABLED("this QP does not allow the operation"),
    NO_RESPONDER_RESOURCE("more READs and atomics are outstanding than this QP takes"),
    MISALIGNED_ATOMIC("an atomic's address is not a multiple of 8"),
    BAD_KEY_TO_INVALIDATE("the R_Key that it invalidates names no window of type 2 that serves this QP"),
    MESSAGE_TOO_LONG("it asks for more than 1 GiB"),
    WRONG_PAYLOAD_SIZE("its payload does not fit the path MTU; both ends must use the same one"),
    WRONG_WRITE_LENGTH("its payloads do not add up to the length in its RETH"),
    RECEIVE_BUFFER_TOO_SMALL(
            "the message is larger than the receive buffer", Syndrome.NAK_INVALID_REQUEST, Status.LOCAL_LENGTH_ERROR),

    UNKNOWN_RKEY(
            "its R_Key names no region or bound window of this protection domain",
            Syndrome.NAK_REMOTE_ACCESS_ERROR,
            Status.LOCAL_ACCESS_ERROR),
    REGION_FORBIDS(
            "the region does not allow the operation", Syndrome.NAK_REMOTE_ACCESS_ERROR, Status.LOCAL_ACCESS_ERROR),
    OUTSIDE_REGION("its range is not inside the region", Syndrome.NAK_REMOTE_ACCESS_ERROR, Status.LOCAL_ACCESS_ERROR),

    BAD_RECEIVE_BUFFER(
            "the receive request has a bad key or range",
            Syndrome.NAK_REMOTE_OPERATIONAL_ERROR,
            Status.LOCAL_PROTECTION_ERROR),
    MEMORY_FAULT(
            "the region's memory cannot be reached, or an atomic's word is not aligned in it",
            Syndrome.NAK_REMOTE_OPERATIONAL_ERROR,
            Status.LOCAL_PROTECTION_ERROR);

    private final String reason;
    private final int syndrome;
    private final Status receiveStatus;

    Verdict(String reason) {
        this(reason, Syndrome.NAK_INVALID_REQUEST, Status.REMOTE_INVALID_REQUEST);
    }

    Verdict(String reason, int syndrome, Status receiveStatus) {
        this.reason = reason;
        this.syndrome = syndrome;
        this.receiveStatus = receiveStatus;
    }

    /**
     * The check on a peer's key, range and permission. See IBA C9-88 for a length of zero, and 9.7.5.2.4 for the remote
     * access error.
     */
    public static Verdict ofAccess(Domain domain, int rkey, int rights, long address, long length) {
        if (length == 0) {
            return ACCEPTED; // It touches no memory, so it needs no valid key.
        }
        KeyedMemory region = domain.findRemote(rkey);
        if (region == null) {
            return UNKNOWN_RKEY;
        }
        if (!region.allows(rights)) {
            return REGION_FORBIDS;
        }
        return region.contains(address, length) ? ACCEPTED : OUTSIDE_REGION;
    }

    public String reason() {
        return reason;
    }

    public int syndrome() {
        return syndrome;
    }

    /** For the receive request, if the message had taken one. */
    public Status receiveStatus() {
        return receiveStatus;
    }

    public Counter counter() {
        return switch (syndrome) {
            case Syndrome.NAK_INVALID_REQUEST -> Counter.RESP_INVALID_REQUEST;
            case Syndrome.NAK_REMOTE_ACCESS_ERROR -> Counter.RESP_REMOTE_ACCESS_ERRORS;
            case Syndrome.NAK_REMOTE_OPERATIONAL_ERROR -> Counter.RESP_OPERATION_ERRORS;
            default -> Counter.OUT_OF_BUFFER;
        };
    }
}
