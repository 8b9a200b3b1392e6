package org.jroce.linux.unix;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import jnr.unixsocket.Credentials;
import jnr.unixsocket.UnixSocketChannel;
import jnr.unixsocket.UnixSocketOptions;
import org.agrona.CloseHelper;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.Struct;

/** A process that has connected to a {@link ServiceSocket}. One thread talks to it, and any may hang up. */
public final class Caller implements AutoCloseable {
    private static final int MAX_DESCRIPTORS = 4;
    static final int SHUT_RDWR = 2;
    private static final int SCM_RIGHTS = 1;

    // A struct msghdr, followed by its one iovec and its one cmsghdr.
    private static final int VECTORS = 16;
    private static final int VECTOR_COUNT = 24;
    private static final int CONTROL = 32;
    private static final int CONTROL_LENGTH = 40;
    private static final int VECTOR = 56;
    private static final int RIGHTS = 72;
    private static final int RIGHTS_HEADER_BYTES = 16;

    private final LibC libc = LibC.get();
    private final UnixSocketChannel channel;
    private final Credentials credentials;
    private final Struct header = new Struct(RIGHTS + RIGHTS_HEADER_BYTES + MAX_DESCRIPTORS * Integer.BYTES);
    private boolean closed;

    Caller(UnixSocketChannel channel) throws IOException {
        this.channel = channel;
        this.credentials = channel.getOption(UnixSocketOptions.SO_PEERCRED);
    }

    /** The process ID, as the kernel reports it. It is 0 for a process that our PID namespace cannot see. */
    public int pid() {
        return credentials.getPid();
    }

    boolean isOurUser() {
        return credentials.getUid() == libc.getuid();
    }

    /** Reads until the message is full. Returns false if the caller has gone. */
    public boolean receive(Struct message) {
        ByteBuffer into = message.byteBuffer().duplicate().clear();
        try {
            while (into.hasRemaining()) {
                if (channel.read(into) < 0) {
                    return false;
                }
            }
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    /** The caller gets copies of the descriptors. False if it has gone. */
    public boolean send(Struct message, List<Descriptor> descriptors) {
        int rightsBytes = RIGHTS_HEADER_BYTES + descriptors.size() * Integer.BYTES;
        header.putLong(VECTORS, header.address() + VECTOR);
        header.putLong(VECTOR_COUNT, 1);
        header.putLong(VECTOR, message.address());
        header.putLong(VECTOR + Long.BYTES, message.capacity());
        header.putLong(CONTROL, header.address() + RIGHTS);
        header.putLong(CONTROL_LENGTH, descriptors.isEmpty() ? 0 : rightsBytes);
        header.putLong(RIGHTS, rightsBytes);
        header.putInt(RIGHTS + Long.BYTES, LibC.SOL_SOCKET);
        header.putInt(RIGHTS + Long.BYTES + Integer.BYTES, SCM_RIGHTS);
        for (int i = 0; i < descriptors.size(); i++) {
            int at = RIGHTS + RIGHTS_HEADER_BYTES + i * Integer.BYTES;
            header.putInt(at, descriptors.get(i).fd());
        }
        long sent;
        do {
            sent = libc.sendmsg(channel.getFD(), header.address(), LibC.MSG_NOSIGNAL);
        } while (sent < 0 && Errno.last() == Errno.EINTR);
        return sent == message.capacity();
    }

    /** Ends a {@link #receive} or {@link #send} that is waiting. */
    public synchronized void hangUp() {
        if (!closed) {
            libc.shutdown(channel.getFD(), SHUT_RDWR);
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        CloseHelper.quietClose(channel);
    }
}
