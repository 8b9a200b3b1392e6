package org.jroce.run;

import org.jroce.linux.sys.Errno;

/** A call fails. The program gets the errno, and the user the reason, which an errno cannot carry. */
final class ErrnoException extends RuntimeException {
    private final int errno;

    ErrnoException(int errno, String reason) {
        super(reason);
        this.errno = errno;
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
        check(value >= 0 && value <= max, name + " must be from 0 to " + max + ", not " + value);
        return (int) value;
    }

    int errno() {
        return errno;
    }
}
