package org.jroce.verbs;

import static java.util.Objects.requireNonNull;

import java.net.InetAddress;
import org.jroce.core.wire.Bth;
import org.jroce.core.wire.Psn;
import org.jroce.verbs.internal.core.Arguments;

/**
 * What one QP must know of another to connect to it. Applications exchange these by means of their own, such as TCP.
 *
 * @param address the QP's IP address, which is its GID
 * @param queuePairNumber its number on its device
 * @param firstPsn the PSN of the first packet that it will send
 */
public record Endpoint(InetAddress address, int queuePairNumber, int firstPsn) {
    /** Checks that both numbers fit in 24 bits. */
    public Endpoint {
        requireNonNull(address);
        Arguments.range("a QP number", queuePairNumber, 0, Bth.MAX_QPN);
        Arguments.range("a PSN", firstPsn, 0, Psn.MAX);
    }
}
