package org.jroce.linux.sys;

/** The host cannot do what was asked. The message is written for the user. */
public final class LinuxException extends RuntimeException {
    private final int errno;

    public LinuxException(String message) {
        this(message, 0);
    }

    public LinuxException(String message, int errno) {
        super(message);
        this.errno = errno;
    }

    /** The action completes "cannot ...". */
    public static LinuxException of(int errno, String action) {
        return new LinuxException("cannot " + action + ": " + LibC.get().strerror(errno), errno);
    }

    /** 0 if no system call failed. */
    public int errno() {
        return errno;
    }
}
