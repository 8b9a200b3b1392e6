package org.jroce.linux.xdp;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.agrona.CloseHelper;
import org.jroce.linux.net.HostInterface;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LinuxException;

/** The XDP program on one interface. An interface takes only one, so the devices of this process share it. */
final class XdpProgram implements AutoCloseable {
    /** Above about this MTU, a driver keeps a frame in several buffers, and takes only programs that expect so. */
    private static final int SINGLE_BUFFER_MTU_BYTES = 3000;

    private static final Map<Place, XdpProgram> ATTACHED = new HashMap<>();

    private record Place(Path namespace, int interfaceIndex) {}

    private final Place place;
    private final Descriptor map;
    private final Descriptor link;
    private final boolean isNative;
    private int users;

    private XdpProgram(Place place, Descriptor map, HostInterface own, boolean isNative) {
        this.place = place;
        this.map = map;
        this.isNative = isNative;
        try (Descriptor program = load(own, map, isNative)) {
            this.link = Bpf.linkXdpProgram(program, own.index(), isNative);
        }
    }

    static boolean needsMultiBuffer(HostInterface own) {
        return own.mtuBytes() > SINGLE_BUFFER_MTU_BYTES;
    }

    /** Has the kernel check the program, and attaches nothing. */
    static void tryLoading(HostInterface own) {
        try (Descriptor map = Bpf.createSocketMap(XdpFilter.MAP_ENTRIES)) {
            load(own, map, true).close();
        }
    }

    private static Descriptor load(HostInterface own, Descriptor map, boolean isNative) {
        return Bpf.loadXdpProgram(XdpFilter.assemble(own, map, isNative), needsMultiBuffer(own));
    }

    /** Each call needs its own {@link #close}. */
    static XdpProgram attachTo(HostInterface own) {
        synchronized (ATTACHED) {
            XdpProgram program =
                    ATTACHED.computeIfAbsent(new Place(namespaceOfThread(), own.index()), place -> attach(place, own));
            program.users++;
            return program;
        }
    }

    private static XdpProgram attach(Place place, HostInterface own) {
        Descriptor map = Bpf.createSocketMap(XdpFilter.MAP_ENTRIES);
        try {
            try {
                return new XdpProgram(place, map, own, true);
            } catch (LinuxException e) {
                // Drivers refuse with many different errors. Any other cause stops a generic program too.
                return new XdpProgram(place, map, own, false);
            }
        } catch (LinuxException e) {
            map.close();
            boolean isTaken = e.errno() == Errno.EBUSY || e.errno() == Errno.EEXIST;
            throw isTaken ? new LinuxException(XdpSupport.describeOtherProgram(own)) : e;
        }
    }

    private static Path namespaceOfThread() {
        try {
            return Files.readSymbolicLink(Path.of("/proc/thread-self/ns/net"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Whether the driver runs it. Otherwise the kernel does, later and at more cost, which is called generic. */
    boolean isNative() {
        return isNative;
    }

    /** Until the socket is closed, it gets the packets for a block of QP numbers that come in by its queue. */
    void redirect(int firstQpn, int queue, Descriptor socket) {
        Bpf.putSocket(map, XdpFilter.mapKey(firstQpn, queue), socket);
    }

    @Override
    public void close() {
        synchronized (ATTACHED) {
            if (--users == 0) {
                ATTACHED.remove(place);
                CloseHelper.closeAll(link, map);
            }
        }
    }
}
