package org.jroce.cc;

/**
 * How a NIC answers marked packets. It does so whichever algorithm its own senders use, because the peer's may differ.
 *
 * @param intervalNs the least time between the CNPs of one QP
 * @param marksBacklog whether packets count as marked while the receive ring fills
 */
public record CnpSettings(long intervalNs, int dscp, boolean marksBacklog) {}
