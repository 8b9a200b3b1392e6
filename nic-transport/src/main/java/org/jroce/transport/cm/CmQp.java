package org.jroce.transport.cm;

import org.jroce.core.wire.Service;

/** The local QP of a connection, as the connection manager sees it. The verbs layer changes the QP's state. */
public interface CmQp {
    Service service();

    int qpn();

    boolean usesSrq();

    /** Takes the QP from INIT to RTS. Returns false if the QP is no longer in INIT. */
    boolean bringUp(NegotiatedParameters negotiated);

    /** Whether the application changes the QP's state itself, and then calls {@link CmConnection#establish}. */
    boolean establishesByItself();

    /** Runs an action once, when a packet first reaches the QP. */
    default void onNextPacket(Runnable action) {}

    /** The connection is over. */
    default void stop(String reason) {}
}
