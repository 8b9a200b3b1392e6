package org.jroce.verbs;

/** The kinds of {@link QueuePair}. */
public enum Transport {
    /** Reliable connection: every operation, each executed once and in order. */
    RC,
    /** Unreliable connection: SEND and WRITE. A message that loses a packet is lost, and the sender is not told. */
    UC,
    /** Unreliable datagram: SENDs of one packet, to and from any UD QP with the same Q_Key. */
    UD
}
