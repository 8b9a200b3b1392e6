package org.jroce.linux.packet;

import java.util.List;
import org.jroce.core.units.Time;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.Struct;

/** Sleeps until one of some sockets has a frame, or another thread rings. */
public final class Sleeper implements AutoCloseable {
    private static final int EFD_NONBLOCK = 0x800;
    private static final int SO_ERROR = 4;

    // struct pollfd: a descriptor, the events wanted, the events seen.
    private static final int POLL_BYTES = 8;
    private static final int WANTED = 4;
    private static final int SEEN = 6;
    private static final short POLLIN = 1;
    private static final short POLLERR = 8;

    private final LibC libc = LibC.get();
    private final List<Descriptor> sockets;
    private final Descriptor bell = new Descriptor(libc.eventfd(0, LibC.CLOEXEC | EFD_NONBLOCK), "open an eventfd");
    private final Struct polls;
    private final Struct timeout = new Struct(16);
    private final Struct one = new Struct(Long.BYTES);
    private final Struct scratch = new Struct(Long.BYTES);

    Sleeper(List<Descriptor> sockets) {
        this.sockets = sockets;
        this.polls = new Struct((sockets.size() + 1) * POLL_BYTES);
        for (int i = 0; i <= sockets.size(); i++) {
            polls.putInt(i * POLL_BYTES, (i < sockets.size() ? sockets.get(i) : bell).fd());
            polls.putShort(i * POLL_BYTES + WANTED, POLLIN);
        }
        one.putLong(0, 1);
    }

    /** Returns whether an interface has gone down since the last call. */
    public boolean await(long timeoutNs) {
        timeout.putLong(0, timeoutNs / Time.SECOND_NS);
        timeout.putLong(Long.BYTES, timeoutNs % Time.SECOND_NS);
        if (libc.ppoll(polls.address(), sockets.size() + 1, timeout.address(), 0) <= 0) {
            return false;
        }
        if (polls.getShort(sockets.size() * POLL_BYTES + SEEN) != 0) {
            libc.read(bell.fd(), scratch.address(), Long.BYTES);
        }
        boolean wentDown = false;
        for (int i = 0; i < sockets.size(); i++) {
            // Until the error is read, every sleep would end at once.
            wentDown |= (polls.getShort(i * POLL_BYTES + SEEN) & POLLERR) != 0
                    && sockets.get(i).tryGet(LibC.SOL_SOCKET, SO_ERROR, scratch)
                    && scratch.getInt(0) == Errno.ENETDOWN;
        }
        return wentDown;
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
