package org.jroce.linux.unix;

import java.io.IOException;
import java.nio.channels.NotYetBoundException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import jnr.unixsocket.UnixServerSocketChannel;
import jnr.unixsocket.UnixSocketAddress;
import jnr.unixsocket.UnixSocketChannel;
import org.agrona.CloseHelper;
import org.jroce.core.units.Time;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.LinuxException;
import org.jroce.linux.sys.Threads;

/** A Unix socket, in a folder of its own, that takes calls from this user's processes alone. */
public final class ServiceSocket implements AutoCloseable {
    private static final String NAME = "socket";

    private final Path folder;
    private final UnixServerSocketChannel listener;
    private volatile boolean open = true;

    ServiceSocket(Path folder) throws IOException {
        this.folder = folder;
        this.listener = UnixServerSocketChannel.open();
        try {
            Path file = SocketFolder.requireShort(folder.resolve(NAME));
            listener.socket().bind(new UnixSocketAddress(file.toString()), 1024);
        } catch (IOException | LinuxException e) {
            CloseHelper.quietCloseAll(listener, this);
            throw e;
        }
    }

    public Path folder() {
        return folder;
    }

    /** Gives each caller a thread, until it is closed. */
    public void serve(Consumer<Caller> conversation) {
        Threads.startDaemon("jroce-service", () -> {
            while (open) {
                accept(conversation);
            }
            CloseHelper.quietClose(listener);
        });
    }

    private void accept(Consumer<Caller> conversation) {
        UnixSocketChannel channel = null;
        try {
            channel = listener.accept();
            Caller caller = new Caller(channel);
            // The folder's mode is not enough: root ignores it, and somebody may have changed it.
            if (caller.isOurUser()) {
                Threads.startDaemon("jroce-process-" + caller.pid(), () -> conversation.accept(caller));
            } else {
                caller.close();
            }
        } catch (IOException | NotYetBoundException | OutOfMemoryError e) {
            // Descriptors or threads have run out for the moment, or the listener has been shut down.
            CloseHelper.quietClose(channel);
            LockSupport.parkNanos(10 * Time.MILLISECOND_NS);
        }
    }

    /** Removes the folder with all that is in it, so that nobody else can call. */
    @Override
    public void close() {
        open = false;
        // This ends a blocked accept. At its exit the JVM would wait 300 ms for a thread that is in a system call.
        LibC.get().shutdown(listener.getFD(), Caller.SHUT_RDWR);
        CloseHelper.quietClose(() -> new SocketFolder(folder).deleteAllBut(List.of()));
    }
}
