package org.jroce.run;

import org.jroce.linux.sys.Errno;
import org.jroce.verbs.internal.core.Arguments;

/** A failed call. The program gets the errno, and the service prints the reason for the user. */
final class ErrnoException extends RuntimeException {
    private final int errno;
    private final boolean mayBeProbe;

    ErrnoException(int errno, String reason) {
        this(errno, reason, false);
    }

    private ErrnoException(int errno, String reason, boolean mayBeProbe) {
        super(reason);
        this.errno = errno;
        this.mayBeProbe = mayBeProbe;
    }

    /** For a limit that no query reveals, so that correct programs find it by failing. */
    static void checkProbe(boolean holds, int errno, String reason) {
        if (!holds) {
            throw new ErrnoException(errno, reason, true);
        }
    }

    boolean mayBeProbe() {
        return mayBeProbe;
    }

    static void check(boolean holds, int errno, String reason) {
        if (!holds) {
            throw new ErrnoException(errno, reason);
        }
    }

    static void check(boolean holds, String reason) {
        check(holds, Errno.EINVAL, reason);
    }

    static int upTo(String name, long value, int max) {
        return Arguments.range(name, value, 0, max);
    }

    int errno() {
        return errno;
    }
}
