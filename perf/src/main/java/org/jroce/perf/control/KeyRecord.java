package org.jroce.perf.control;

import java.nio.ByteBuffer;
import org.jroce.verbs.Endpoint;

/**
 * One QP and the memory behind it, as perftest announces them. The same record serves as a barrier.
 *
 * @param outstandingReads how many READs and atomics the QP takes at once
 */
public record KeyRecord(Endpoint endpoint, int remoteKey, long address, int outstandingReads) {
    public byte[] gid() {
        byte[] address = endpoint.address().getAddress();
        return address.length == 16
                ? address
                : ByteBuffer.allocate(16).putLong(0).putInt(0xFFFF).put(address).array();
    }
}
