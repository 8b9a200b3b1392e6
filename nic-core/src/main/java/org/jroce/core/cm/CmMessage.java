package org.jroce.core.cm;

/**
 * What one connection manager says to another. Each end names a connection by a communication ID of its own.
 *
 * <pre>
 * active            passive        either side
 *   REQ   ------&gt;                    DREQ  ------&gt;       REJ refuses a REQ or REP
 *         &lt;------   REP                    &lt;------ DREP  MRA asks for more time
 *   RTU   ------&gt;
 * </pre>
 *
 * <p>UD has no connection: SIDR_REQ asks which QP serves a port, and SIDR_REP says.
 */
public sealed interface CmMessage permits Req, Rep, Rtu, Rej, Mra, Dreq, Drep, SidrReq, SidrRep {
    /** In place of a communication ID that the sender does not know, or does not have. */
    int NO_ID = 0;

    default int senderId() {
        return NO_ID;
    }

    default int receiverId() {
        return NO_ID;
    }

    void write(MadBody body);
}
