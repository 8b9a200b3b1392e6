package org.jroce.transport.qp;

import org.jroce.core.wire.Route;

/**
 * What a queue pair needs to be ready to receive.
 *
 * @param expectedPsn the first PSN that the peer will send
 * @param rnrTimerCode the wait that our RNR NAKs ask for
 */
public record Connection(
        Route route, int remoteQpn, int expectedPsn, int pathMtuBytes, int trafficClass, int rnrTimerCode) {}
