package org.jroce.run;

import java.util.OptionalInt;
import org.jroce.linux.sys.Errno;
import org.jroce.transport.cm.NegotiatedParameters;
import org.jroce.transport.rc.RequesterPolicy;

/** What {@code rdma_set_option} has set on one ID. */
final class CmOptions {
    /** Half a second, as on Linux. */
    static final int DEFAULT_ACK_TIMEOUT_CODE = 17;

    private static final int TOS = 0;
    private static final int REUSEADDR = 1;
    private static final int AFONLY = 2;
    private static final int ACK_TIMEOUT = 3;

    int trafficClass;
    boolean reusesAddress;
    boolean isFamilyOnly;
    OptionalInt ackTimeoutCode = OptionalInt.empty();

    /** The option also overrides the ACK timeout that the peer's request names. */
    NegotiatedParameters applyTo(NegotiatedParameters both) {
        RequesterPolicy old = both.requester();
        return new NegotiatedParameters(
                both.connection(),
                both.firstPsn(),
                both.responder(),
                new RequesterPolicy(
                        ackTimeoutCode.orElse(old.timeoutCode()),
                        old.retries(),
                        old.rnrRetries(),
                        old.initiatorDepth()));
    }

    void set(int name, long value) {
        switch (name) {
            case TOS -> trafficClass = ErrnoException.upTo("the type of service", value, 255);
            case REUSEADDR -> reusesAddress = value != 0;
            case AFONLY -> isFamilyOnly = value != 0;
            case ACK_TIMEOUT -> ackTimeoutCode = OptionalInt.of(ErrnoException.upTo("the ACK timeout", value, 31));
            default -> throw new ErrnoException(Errno.EOPNOTSUPP, "there is no such option");
        }
    }
}
