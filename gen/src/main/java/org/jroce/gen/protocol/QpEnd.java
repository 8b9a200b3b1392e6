package org.jroce.gen.protocol;

/**
 * One QP of a connection between two agents.
 *
 * @param forHost the host of the other QP
 */
public record QpEnd(ConnectionId connection, int forHost, int qpn, int psn, int rkey, long va) {
    /** @param index among the flow's connections to that receiver */
    public record ConnectionId(int flow, int receiver, int index) {}
}
