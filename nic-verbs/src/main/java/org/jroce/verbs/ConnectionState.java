package org.jroce.verbs;

/** Where a {@link Connection} stands. */
public enum ConnectionState {
    CONNECTING,
    ESTABLISHED,
    /** We have asked to disconnect, and the peer has not answered yet. */
    DISCONNECTING,
    /** Either end has disconnected. An RC or UC QP is then in error, with its work flushed. */
    DISCONNECTED,
    /** It was refused, or nobody answered. */
    FAILED
}
