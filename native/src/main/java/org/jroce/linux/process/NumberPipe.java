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
    private static final int CAPACITY = (1 << 16) / Integer.BYTES;

    private final LibC libc = LibC.get();
    private final List<Descriptor> ends = Descriptor.pipe();
    private final Struct number = new Struct(Integer.BYTES);

    public NumberPipe() {
        libc.fcntl(ends.get(1).fd(), F_SETFL, LibC.O_NONBLOCK);
    }

    /** To pass on, and then close. */
    public Descriptor readingEnd() {
        return ends.get(0);
    }

    /** False if the pipe is full, or its reader has gone. */
    public boolean offer(int value) {
        number.putInt(0, value);
        return libc.write(ends.get(1).fd(), number.address(), Integer.BYTES) == Integer.BYTES;
    }

    /** Takes back each copy of a number that has not been read. The others may change their order. */
    public void withdraw(int value) {
        // Opened anew, since the reader decides whether its own end blocks.
        int fd = libc.open("/proc/self/fd/" + ends.get(1).fd(), LibC.O_NONBLOCK | LibC.CLOEXEC);
        if (fd < 0) {
            return;
        }
        IntStream.Builder unread = IntStream.builder();
        for (int i = 0; i < CAPACITY && libc.read(fd, number.address(), Integer.BYTES) == Integer.BYTES; i++) {
            unread.add(number.getInt(0));
        }
        libc.close(fd);
        unread.build().filter(other -> other != value).forEach(this::offer);
    }

    @Override
    public void close() {
        CloseHelper.closeAll(ends);
    }
}
