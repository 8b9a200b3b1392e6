package org.jroce.run;

import java.util.OptionalInt;
import org.jroce.linux.sys.Errno;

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
    boolean keepsToFamily;
    OptionalInt ackTimeoutCode = OptionalInt.empty();

    void set(int name, long value) {
        switch (name) {
            case TOS -> trafficClass = ErrnoException.upTo("the type of service", value, 255);
            case REUSEADDR -> reusesAddress = value != 0;
            case AFONLY -> keepsToFamily = value != 0;
            case ACK_TIMEOUT -> ackTimeoutCode = OptionalInt.of(ErrnoException.upTo("the ACK timeout", value, 31));
            default -> throw new ErrnoException(Errno.EOPNOTSUPP, "there is no such option");
        }
    }
}
