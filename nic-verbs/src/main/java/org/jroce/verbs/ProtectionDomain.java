package org.jroce.verbs;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.List;
import org.jroce.transport.memory.DirectMemory;
import org.jroce.transport.qp.AddressVector;
import org.jroce.transport.queue.PostRecord;
import org.jroce.transport.queue.QueueShape;

/**
 * A group of regions and QPs. A QP, and so its peer, reaches only the regions of its own domain. Closing the domain
 * closes them all. As thread-safe as its device.
 */
public final class ProtectionDomain extends Resource {
    final Device device;
    final int id;

    ProtectionDomain(Device device, int id) {
        super(device, "protection domain");
        this.device = device;
        this.id = id;
    }

    /**
     * Allocates zeroed off-heap memory and registers it.
     *
     * @throws DeviceException if the JVM's limit on direct memory does not allow it
     */
    public MemoryRegion allocate(long bytes, Access... access) {
        Arguments.range("a region's length", bytes, 1, Limits.REGION_BYTES);
        return register(Platform.allocate(bytes + " bytes", () -> DirectMemory.allocate(bytes)), access);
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
        int rights = Access.rightsOf(access);
        return adopt(() -> new MemoryRegion(
                this, memory, device.control(this, () -> device.engine.regions().register(id, rights, memory))));
    }

    /** A queue of up to {@code depth} receive requests, each with up to {@code maxBuffers} buffers. */
    public SharedReceiveQueue createSharedReceiveQueue(int depth, int maxBuffers) {
        QueueShape shape = new QueueShape(
                Arguments.range("the receive depth", depth, 1, Limits.QUEUE_DEPTH),
                Arguments.range("the buffers per request", maxBuffers, 1, PostRecord.MAX_ENTRIES),
                0);
        return adopt(() -> new SharedReceiveQueue(this, shape));
    }

    /** The way to a host from {@link Device#addressFor}, with the default options. */
    public AddressHandle createAddressHandle(InetAddress host) {
        return createAddressHandle(device.addressFor(host), host, PathOptions.defaults());
    }

    /**
     * The way to a host from one of the device's addresses.
     *
     * @throws DeviceException if the host has no route, or its next hop does not answer
     */
    public AddressHandle createAddressHandle(InetAddress source, InetAddress host, PathOptions path) {
        requireOpen();
        AddressVector vector = new AddressVector(id, device.route(source, host, path), path.trafficClass);
        return adopt(() -> new AddressHandle(this, vector));
    }

    /** A QP in state {@link QueuePairState#RESET}. */
    public QueuePair createQueuePair(QueuePairOptions options) {
        return adopt(() -> Platform.allocate("a QP's queues", () -> new QueuePair(this, options)));
    }

    @Override
    public void close() {
        closeWithChildren(() -> {});
    }
}
