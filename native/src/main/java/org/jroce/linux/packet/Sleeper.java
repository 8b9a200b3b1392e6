package org.jroce.linux.packet;

import org.jroce.core.units.Time;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.Struct;

/** Sleeps until a socket has a frame or another thread rings. */
final class Sleeper implements AutoCloseable {
    private static final int EFD_NONBLOCK = 0x800;
    private static final int SO_ERROR = 4;

    // struct pollfd: a descriptor, the events wanted, the events seen.
    private static final int POLL_BYTES = 8;
    private static final int WANTED = 4;
    private static final int SEEN = 6;
    private static final short POLLIN = 1;
    private static final short POLLERR = 8;

    private final LibC libc = LibC.get();
    private final Descriptor socket;
    private final Descriptor bell = new Descriptor(libc.eventfd(0, LibC.CLOEXEC | EFD_NONBLOCK), "open an eventfd");
    private final Struct polls = new Struct(2 * POLL_BYTES);
    private final Struct timeout = new Struct(16);
    private final Struct one = new Struct(Long.BYTES);
    private final Struct scratch = new Struct(Long.BYTES);

    Sleeper(Descriptor socket) {
        this.socket = socket;
        polls.putInt(0, socket.fd());
        polls.putShort(WANTED, POLLIN);
        polls.putInt(POLL_BYTES, bell.fd());
        polls.putShort(POLL_BYTES + WANTED, POLLIN);
        one.putLong(0, 1);
    }

    /** Returns whether the interface has gone down since the last call. */
    boolean await(long timeoutNs) {
        timeout.putLong(0, timeoutNs / Time.SECOND_NS);
        timeout.putLong(Long.BYTES, timeoutNs % Time.SECOND_NS);
        if (libc.ppoll(polls.address(), 2, timeout.address(), 0) <= 0) {
            return false;
        }
        if (polls.getShort(POLL_BYTES + SEEN) != 0) {
            libc.read(bell.fd(), scratch.address(), Long.BYTES);
        }
        // Until the error is read, every sleep would end at once.
        return (polls.getShort(SEEN) & POLLERR) != 0
                && socket.tryGet(LibC.SOL_SOCKET, SO_ERROR, scratch)
                && scratch.getInt(0) == Errno.ENETDOWN;
    }

    /** Synchronized with closing, so that it never writes to a descriptor whose number has been given out again. */
    synchronized void wake() {
        libc.write(bell.fd(), one.address(), Long.BYTES);
    }

    @Override
    public synchronized void close() {
        bell.close();
    }
}
