package org.jroce.transport.qp;

import org.jroce.core.wire.Route;

/**
 * What a connected queue pair needs to be ready to receive.
 *
 * @param expectedPsn the first PSN that the peer will send
 */
public record QpConnection(Route route, int remoteQpn, int expectedPsn, int pathMtuBytes, int trafficClass) {}
