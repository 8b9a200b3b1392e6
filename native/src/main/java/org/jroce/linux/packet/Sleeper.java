package org.jroce.linux.packet;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jroce.core.units.Time;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.Struct;

/** Sleeps until one of some sockets has a frame, or another thread or process wakes it. */
public final class Sleeper implements AutoCloseable {

    private static final int SO_ERROR = 4;

    // struct pollfd: a descriptor, the events wanted, the events seen.
    private static final int POLL_BYTES = 8;
    private static final int WANTED = 4;
    private static final int SEEN = 6;
    private static final short POLLIN = 1;
    private static final short POLLERR = 8;

    private final LibC libc = LibC.get();
    private final List<Descriptor> sockets;
    private final Descriptor eventFd =
            new Descriptor(libc.eventfd(0, LibC.CLOEXEC | LibC.O_NONBLOCK), "open an eventfd");
    private final List<Descriptor> doorbells = new ArrayList<>();
    private final Struct timeout = new Struct(16);
    private final Struct one = new Struct(Long.BYTES);
    private final Struct scratch = new Struct(Long.BYTES);

    private Struct polls;

    public Sleeper(List<Descriptor> sockets) {
        this.sockets = new ArrayList<>(sockets);
        this.polls = layOutPolls();
        one.putLong(0, 1);
    }

    /** From now on a frame on this socket ends a sleep too. For the thread that sleeps. */
    public void watch(Descriptor socket) {
        sockets.add(socket);
        polls = layOutPolls();
    }

    /** From now on a datagram on this socket ends a sleep too. For the thread that sleeps. */
    public void listenTo(Descriptor doorbell) {
        doorbells.add(doorbell);
        polls = layOutPolls();
    }

    public void stopListeningTo(Descriptor doorbell) {
        doorbells.remove(doorbell);
        polls = layOutPolls();
    }

    /** The order is the sockets, the eventfd, and then the doorbells. */
    private Struct layOutPolls() {
        List<Descriptor> all = Stream.of(sockets, List.of(eventFd), doorbells)
                .flatMap(List::stream)
                .toList();
        Struct array = new Struct(all.size() * POLL_BYTES);
        for (int i = 0; i < all.size(); i++) {
            array.putInt(i * POLL_BYTES, all.get(i).fd());
            array.putShort(i * POLL_BYTES + WANTED, POLLIN);
        }
        return array;
    }

    public void await(long timeoutNs) {
        timeout.putLong(0, timeoutNs / Time.SECOND_NS);
        timeout.putLong(Long.BYTES, timeoutNs % Time.SECOND_NS);
        if (libc.ppoll(polls.address(), polls.capacity() / POLL_BYTES, timeout.address(), 0) <= 0) {
            return;
        }
        if (polls.getShort(sockets.size() * POLL_BYTES + SEEN) != 0) {
            libc.read(eventFd.fd(), scratch.address(), Long.BYTES);
        }
        for (int i = 0; i < doorbells.size(); i++) {
            if (polls.getShort((sockets.size() + 1 + i) * POLL_BYTES + SEEN) != 0) {
                libc.recv(doorbells.get(i).fd(), scratch.address(), Long.BYTES, LibC.MSG_DONTWAIT);
            }
        }
        for (int i = 0; i < sockets.size(); i++) {
            // Until an error is read, such as that the interface went down, every sleep would end at once.
            if ((polls.getShort(i * POLL_BYTES + SEEN) & POLLERR) != 0) {
                sockets.get(i).tryGet(LibC.SOL_SOCKET, SO_ERROR, scratch);
            }
        }
    }

    /** Synchronized with closing, so that it never writes to a descriptor whose number has been given out again. */
    public synchronized void wake() {
        libc.write(eventFd.fd(), one.address(), Long.BYTES);
    }

    @Override
    public synchronized void close() {
        eventFd.close();
    }
}
