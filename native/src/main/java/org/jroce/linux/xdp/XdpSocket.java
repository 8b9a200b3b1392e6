package org.jroce.linux.xdp;

import com.kenai.jffi.MemoryIO;
import java.nio.ByteBuffer;
import java.util.concurrent.locks.LockSupport;
import org.agrona.CloseHelper;
import org.jroce.core.units.Time;
import org.jroce.linux.net.HostInterface;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.LinuxException;
import org.jroce.linux.sys.Resources;
import org.jroce.linux.sys.Struct;
import org.jspecify.annotations.Nullable;

/**
 * An AF_XDP socket on one queue of an interface. Its frames lie in the UMEM, which is memory of ours that the kernel
 * has pinned, cut into chunks. The chunks to send from come first.
 */
final class XdpSocket implements AutoCloseable {
    static final int SOL_XDP = 283;
    static final int CHUNK_BYTES = 4096;

    private static final int AF_XDP = 44;
    private static final int XDP_UMEM_REG = 4;
    private static final int XDP_OPTIONS = 8;
    private static final int XDP_OPTIONS_ZEROCOPY = 1;
    private static final int XDP_COPY = 1 << 1;
    private static final int XDP_USE_SG = 1 << 4;
    private static final int MAP_PRIVATE_ANONYMOUS = 0x22;

    /** The kernel frees a queue some time after its last socket was closed. */
    private static final long BIND_TIMEOUT_NS = Time.SECOND_NS;

    private final Resources resources = new Resources();
    final Descriptor descriptor;
    final @Nullable XdpSender sender;
    final XdpReceiver receiver;

    /** @param receiveChunks a power of two */
    XdpSocket(HostInterface own, int queue, int receiveChunks, boolean sends, boolean isNative) {
        try {
            descriptor = resources.own(open());
            int sendChunks = sends ? XdpSender.CHUNKS : 0;
            ByteBuffer umem = registerUmem(descriptor, sendChunks + receiveChunks, resources);
            // The kernel requires this ring even of a socket that only receives.
            XdpRing completions = resources.own(new XdpRing(descriptor, XdpRing.RingType.COMPLETION, XdpSender.CHUNKS));
            sender = sends
                    ? new XdpSender(
                            descriptor,
                            umem,
                            resources.own(new XdpRing(descriptor, XdpRing.RingType.TX, sendChunks)),
                            completions)
                    : null;
            receiver = new XdpReceiver(
                    descriptor,
                    umem,
                    resources.own(new XdpRing(descriptor, XdpRing.RingType.RX, receiveChunks)),
                    resources.own(new XdpRing(descriptor, XdpRing.RingType.FILL, receiveChunks)),
                    sendChunks,
                    receiveChunks);
            // Without XDP_COPY the kernel chooses zero-copy if the driver has it.
            bind(own, queue, (isNative ? 0 : XDP_COPY) | (XdpProgram.needsMultiBuffer(own) ? XDP_USE_SG : 0));
        } catch (RuntimeException e) {
            CloseHelper.quietClose(resources);
            throw e;
        }
    }

    /** Fails as a real socket would, if the process may not open one or lock its memory. */
    static void tryOpening(int chunks) {
        Resources memory = new Resources();
        try (Descriptor socket = open()) {
            registerUmem(socket, chunks, memory);
        } finally {
            CloseHelper.quietCloseAll(memory);
        }
    }

    private static Descriptor open() {
        return Descriptor.socket(AF_XDP, LibC.SOCK_RAW, 0, "open an AF_XDP socket");
    }

    private static ByteBuffer registerUmem(Descriptor descriptor, int chunks, Resources resources) {
        int bytes = chunks * CHUNK_BYTES;
        String action = "set up the memory of an AF_XDP socket";
        LibC libc = LibC.get();
        long address = Errno.check(libc.mmap(0, bytes, LibC.PROT_READ_WRITE, MAP_PRIVATE_ANONYMOUS, -1, 0, 0), action);
        resources.own(() -> libc.munmap(address, bytes));
        Struct region = new Struct(24); // struct xdp_umem_reg
        region.putLong(0, address);
        region.putLong(8, bytes);
        region.putInt(16, CHUNK_BYTES);
        if (!descriptor.trySet(SOL_XDP, XDP_UMEM_REG, region)) {
            throw Errno.last() == Errno.ENOBUFS
                    ? new LinuxException("AF_XDP locks its buffers in memory, which needs the capability"
                            + " CAP_IPC_LOCK or a higher 'ulimit -l'")
                    : LinuxException.of(Errno.last(), action);
        }
        return MemoryIO.getInstance().newDirectByteBuffer(address, bytes);
    }

    private void bind(HostInterface own, int queue, int flags) {
        Struct address = new Struct(16); // struct sockaddr_xdp
        address.putShort(0, (short) AF_XDP);
        address.putShort(2, (short) flags);
        address.putInt(4, own.index());
        address.putInt(8, queue);
        long giveUpNs = System.nanoTime() + BIND_TIMEOUT_NS;
        while (!descriptor.tryBind(address)) {
            if (Errno.last() != Errno.EBUSY) {
                throw LinuxException.of(Errno.last(), "bind an AF_XDP socket to queue " + queue + " of " + own.name());
            }
            if (System.nanoTime() > giveUpNs) {
                throw new LinuxException("another AF_XDP socket has queue " + queue + " of " + own.name());
            }
            LockSupport.parkNanos(Time.MILLISECOND_NS);
        }
    }

    boolean isZeroCopy() {
        Struct options = Struct.ofInts(0);
        return descriptor.tryGet(SOL_XDP, XDP_OPTIONS, options) && (options.getInt(0) & XDP_OPTIONS_ZEROCOPY) != 0;
    }

    @Override
    public void close() {
        resources.close();
    }
}
