package org.jroce.transport.cm;

import org.jroce.core.cm.PrivateData;
import org.jroce.core.cm.RejectReason;

/**
 * Why a connection never came about.
 *
 * @param rejectReason the peer's {@link RejectReason}, or 0 if it gave none
 */
public record CmFailure(String message, int rejectReason, PrivateData privateData) {
    static CmFailure local(String message) {
        return new CmFailure(message, 0, PrivateData.NONE);
    }
}
