package org.jroce.linux.process;

import java.util.List;
import java.util.stream.IntStream;
import org.agrona.CloseHelper;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.Struct;

/** A pipe that carries 32-bit numbers to another process, and never makes its writer wait. */
public final class NumberPipe implements AutoCloseable {
    private static final int F_SETFL = 4;
    private static final int CAPACITY_BYTES = 1 << 16;

    /** One for all pipes, since a process may have thousands. */
    private static final ThreadLocal<Struct> UNREAD = ThreadLocal.withInitial(() -> new Struct(CAPACITY_BYTES));

    private final LibC libc = LibC.get();
    private final List<Descriptor> ends = Descriptor.pipe();
    private final Struct number = new Struct(Integer.BYTES);

    public NumberPipe() {
        libc.fcntl(ends.get(1).fd(), F_SETFL, LibC.O_NONBLOCK);
    }

    /** The caller passes this to the other process, and then closes it. */
    public Descriptor readingEnd() {
        return ends.get(0);
    }

    /** False if the pipe is full, or its reader has gone. */
    public boolean offer(int value) {
        number.putInt(0, value);
        return libc.write(ends.get(1).fd(), number.address(), Integer.BYTES) == Integer.BYTES;
    }

    /** Takes back each copy of a number that has not been read. Returns the others that it could not put back. */
    public List<Integer> withdraw(int value) {
        // Opened anew, since the reader decides whether its own end blocks.
        int fd = libc.open("/proc/self/fd/" + ends.get(1).fd(), LibC.O_NONBLOCK | LibC.CLOEXEC);
        if (fd < 0) {
            return List.of();
        }
        Struct unread = UNREAD.get();
        long unreadBytes = libc.read(fd, unread.address(), CAPACITY_BYTES);
        libc.close(fd);
        int keptBytes = 0;
        for (int at = 0; at < unreadBytes; at += Integer.BYTES) {
            if (unread.getInt(at) != value) {
                unread.putInt(keptBytes, unread.getInt(at));
                keptBytes += Integer.BYTES;
            }
        }
        int putBackBytes = (int) Math.max(0, libc.write(ends.get(1).fd(), unread.address(), keptBytes));
        return IntStream.range(putBackBytes / Integer.BYTES, keptBytes / Integer.BYTES)
                .mapToObj(i -> unread.getInt(i * Integer.BYTES))
                .toList();
    }

    @Override
    public void close() {
        CloseHelper.closeAll(ends);
    }
}
