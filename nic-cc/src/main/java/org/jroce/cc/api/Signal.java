package org.jroce.cc.api;

/** What a {@link Controller} can ask to hear. */
public enum Signal {
    /** Data is sent as ECN-capable, and the peer answers marks with CNPs. This is standard RoCEv2. */
    CNP,
    /** ACKs with their round-trip time, and losses. A peer that is not jroce gives them for an RC QP's requests. */
    ACK,
    /** Data is sent as ECN-capable, and ACKs say how much of it was marked. The peer must be jroce. */
    ECN_ECHO,
    /** ACKs bring back the state of each switch port on the path. The peer and the switches must be jroce. */
    TELEMETRY
}
