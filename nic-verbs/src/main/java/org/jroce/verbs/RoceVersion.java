package org.jroce.verbs;

/** What carries the transport headers. Both ends of a connection must use the same. */
public enum RoceVersion {
    /** Straight over Ethernet, with EtherType 0x8915. It cannot be routed, and has no congestion control. */
    V1,
    /** Over UDP, and IPv4 or IPv6 as the addresses are. */
    V2
}
