package org.jroce.verbs;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.List;
import org.jroce.core.wire.Route;
import org.jroce.transport.memory.DirectMemory;
import org.jroce.transport.queue.PostRecord;
import org.jroce.transport.queue.QueueShape;
import org.jroce.verbs.internal.core.Ah;
import org.jroce.verbs.internal.core.Arguments;
import org.jroce.verbs.internal.core.Mr;
import org.jroce.verbs.internal.core.Mw;
import org.jroce.verbs.internal.core.Pd;
import org.jroce.verbs.internal.core.Qp;
import org.jroce.verbs.internal.core.Srq;

/**
 * A group of regions and QPs. A QP, and so its peer, reaches only the regions of its own domain. Closing the domain
 * closes them all. As thread-safe as its device.
 */
public final class ProtectionDomain extends Resource {
    private final Device device;
    private final Pd pd;

    ProtectionDomain(Device device, Pd pd) {
        super(device.driver, pd);
        this.device = device;
        this.pd = pd;
    }

    /**
     * Allocates zeroed off-heap memory and registers it.
     *
     * @throws DeviceException if the JVM's limit on direct memory does not allow it
     */
    public MemoryRegion allocate(long bytes, Access... access) {
        return register(newMemory(bytes), access);
    }

    /**
     * The same with an address and an R_Key of your choice, for a peer that cannot be told them, such as a core in an
     * FPGA. For atomics the address must be a multiple of 8.
     *
     * @throws IllegalArgumentException if the device has that key already
     */
    public MemoryRegion allocateAt(long address, int remoteKey, long bytes, Access... access) {
        if (bytes > 0 && Long.compareUnsigned(address + bytes - 1, address) < 0) {
            throw new IllegalArgumentException(String.format("%d bytes at 0x%x pass the last address", bytes, address));
        }
        DirectMemory memory = newMemory(bytes);
        return call(() ->
                new MemoryRegion(device, memory, new Mr(pd, Access.rightsOf(access), address, remoteKey, memory)));
    }

    private static DirectMemory newMemory(long bytes) {
        Arguments.range("a region's length", bytes, 1, Limits.REGION_BYTES);
        return Platform.allocate(bytes + " bytes", () -> DirectMemory.allocate(bytes));
    }

    /**
     * Registers the bytes between a direct buffer's position and its limit. The region keeps the buffer reachable; do
     * not pass one whose memory is freed by other means than garbage collection.
     */
    public MemoryRegion register(ByteBuffer buffer, Access... access) {
        if (!buffer.isDirect() || buffer.isReadOnly() || !buffer.hasRemaining()) {
            throw new IllegalArgumentException("a region needs a direct, writable buffer with bytes remaining");
        }
        if (List.of(access).contains(Access.REMOTE_ATOMIC)
                && buffer.alignmentOffset(buffer.position(), Long.BYTES) != 0) {
            throw new IllegalArgumentException("a region for atomics must start at a multiple of 8 bytes in memory");
        }
        return register(DirectMemory.of(buffer), access);
    }

    private MemoryRegion register(DirectMemory memory, Access... access) {
        return call(() -> new MemoryRegion(device, memory, new Mr(pd, Access.rightsOf(access), memory)));
    }

    /** A queue of up to {@code depth} receive requests, each with up to {@code maxBuffers} buffers. */
    public SharedReceiveQueue createSharedReceiveQueue(int depth, int maxBuffers) {
        QueueShape shape = receiveShape(depth, maxBuffers);
        return call(() -> new SharedReceiveQueue(device, new Srq(pd, shape)));
    }

    /** The same for XRC peers, whose requests reach this domain's regions by naming the queue. */
    public SharedReceiveQueue createSharedReceiveQueue(
            int depth, int maxBuffers, XrcDomain domain, CompletionQueue completions) {
        QueueShape shape = receiveShape(depth, maxBuffers);
        return call(() -> new SharedReceiveQueue(device, Srq.inXrcDomain(pd, shape, domain.xrcd, completions.cq)));
    }

    private static QueueShape receiveShape(int depth, int maxBuffers) {
        return new QueueShape(
                Arguments.range("the receive depth", depth, 1, Limits.QUEUE_DEPTH),
                Arguments.range("the buffers per request", maxBuffers, 1, PostRecord.MAX_ENTRIES),
                0);
    }

    /** A window that is not bound yet; see {@link SendRequest#bind}. */
    public MemoryWindow createWindow(MemoryWindow.WindowType type) {
        boolean isType2 = type.equals(MemoryWindow.WindowType.TYPE_2);
        return call(() -> new MemoryWindow(device, new Mw(pd, isType2)));
    }

    /**
     * What libibverbs calls a parent domain. Its QPs and regions work with this domain's, but closing it closes only
     * what was created from it.
     */
    public ProtectionDomain createParentDomain() {
        return call(() -> new ProtectionDomain(device, new Pd(pd)));
    }

    /** An address handle for a host, from {@link Device#addressFor}, with the default options. */
    public AddressHandle createAddressHandle(InetAddress host) {
        return createAddressHandle(device.addressFor(host), host, PathOptions.defaults());
    }

    /**
     * An address handle for a host, from one of the device's addresses.
     *
     * @throws DeviceException if the host has no route, or its next hop does not answer
     */
    public AddressHandle createAddressHandle(InetAddress source, InetAddress host, PathOptions path) {
        requireOpen();
        Route route = device.route(source, host, path);
        return call(() -> new AddressHandle(device, new Ah(pd, route, path.trafficClass)));
    }

    /** A QP in state {@link QueuePairState#RESET}. */
    public QueuePair createQueuePair(QueuePairOptions options) {
        InetAddress address = options.address == null ? device.defaultAddress() : options.address;
        device.requireOwn(address);
        Srq srq = options.sharedReceives == null ? null : options.sharedReceives.srq;
        if (srq != null && !srq.pd.sharesProtectionWith(pd)) {
            throw new IllegalArgumentException("the shared receive queue belongs to another protection domain");
        }
        Qp.InitAttributes init = new Qp.InitAttributes(
                options.service,
                options.sendCq.cq,
                options.receiveCq.cq,
                srq,
                options.sendShape,
                options.receiveShape,
                options.number);
        return call(() -> Platform.allocate(
                "a QP's queues",
                () -> new QueuePair(device, create(init), address, options.address != null, options.firstPsn)));
    }

    private Qp create(Qp.InitAttributes init) {
        Qp qp = new Qp(pd, init);
        if (init.qpn() != null) {
            try {
                qp.hold(Platform.ask(() -> device.port.claimQpn(qp.context.qpn())));
            } catch (RuntimeException e) {
                qp.close();
                throw e;
            }
        }
        return qp;
    }
}
