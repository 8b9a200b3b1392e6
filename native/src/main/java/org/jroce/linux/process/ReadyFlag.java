package org.jroce.linux.process;

import java.util.List;
import org.agrona.CloseHelper;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.Struct;

/** A descriptor that is readable for just as long as the flag is raised, and reads as ended once this process has. */
public final class ReadyFlag implements AutoCloseable {
    private final LibC libc = LibC.get();
    private final List<Descriptor> ends = Descriptor.socketPair(LibC.SOCK_STREAM);
    private final Struct token = new Struct(1);
    private boolean isRaised;

    public Descriptor readingEnd() {
        return ends.get(0);
    }

    /** It never blocks, whatever the other process has done with its copy. */
    public void set(boolean raised) {
        if (raised && !isRaised) {
            libc.send(ends.get(1).fd(), token.address(), 1, LibC.MSG_DONTWAIT | LibC.MSG_NOSIGNAL);
        } else if (isRaised && !raised) {
            libc.recv(readingEnd().fd(), token.address(), 1, LibC.MSG_DONTWAIT);
        }
        isRaised = raised;
    }

    @Override
    public void close() {
        CloseHelper.closeAll(ends);
    }
}
