package org.jroce.transport.cm;

import org.jroce.core.wire.Service;

/** The QP that a connection is for, as the connection manager sees it. Its owner makes the changes of state. */
public interface CmQp {
    Service service();

    int qpn();

    boolean usesSrq();

    /** Takes the QP to RTS, or says that it is no longer in a state that allows it. */
    boolean bringUp(NegotiatedParameters agreement);

    /** Whether the owner takes its time over that, and calls {@link CmConnection#establish} when it is done. */
    boolean establishesByItself();

    /** Runs an action once, when a packet first reaches the QP. */
    void onNextPacket(Runnable action);

    /** The connection is over. */
    void stop(String reason);
}
