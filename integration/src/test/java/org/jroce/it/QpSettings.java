package org.jroce.it;

import org.jroce.verbs.PathOptions;
import org.jroce.verbs.ResumedRead;
import org.jroce.verbs.Transport;

/** What two ends agree on before they connect. */
final class QpSettings {
    /** How many may be in flight in each direction. Soft-RoCE rounds this up to a power of two. */
    static final int READS_AND_ATOMICS = 4;

    static final int QKEY = 0x1234_5678;

    private static final int RNR_FOR_EVER = 7;

    Transport transport = Transport.RC;
    Subnet subnet = Subnet.IPV4;
    int firstPsn = 0x12_3456;
    int pathMtuBytes = 1024;
    int rnrRetries = RNR_FOR_EVER;

    /** 0.54 s, so that an emulated peer on a busy machine may stall for four seconds before the retries run out. */
    int ackTimeoutCode = 17;

    // These two apply only to jroce.
    ResumedRead resumedRead = ResumedRead.RESTARTS;
    PathOptions path = PathOptions.defaults();

    QpSettings transport(Transport value) {
        transport = value;
        return this;
    }

    QpSettings subnet(Subnet value) {
        subnet = value;
        return this;
    }

    QpSettings firstPsn(int value) {
        firstPsn = value;
        return this;
    }

    QpSettings pathMtu(int bytes) {
        pathMtuBytes = bytes;
        return this;
    }

    QpSettings rnrRetries(int count) {
        rnrRetries = count;
        return this;
    }

    /** For a test that counts packets exactly. A stall then causes no retransmission. */
    QpSettings noAckTimeout() {
        ackTimeoutCode = 0;
        return this;
    }

    QpSettings resumedRead(ResumedRead form) {
        resumedRead = form;
        return this;
    }

    QpSettings path(PathOptions.Builder options) {
        path = options.build();
        return this;
    }
}
