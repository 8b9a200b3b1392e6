package org.jroce.verbs;

import java.nio.ByteBuffer;
import org.jroce.transport.memory.DirectMemory;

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
        Check.range("a region's length", bytes, 1, MemoryRegion.MAX_BYTES);
        try {
            return register(DirectMemory.allocate(bytes), access);
        } catch (OutOfMemoryError e) {
            throw new DeviceException(
                    "cannot allocate " + bytes + " bytes; see the JVM option -XX:MaxDirectMemorySize", e, false);
        }
    }

    /**
     * Registers the bytes between a direct buffer's position and its limit. The region keeps the buffer reachable; do
     * not pass one whose memory is freed by other means than garbage collection.
     */
    public MemoryRegion register(ByteBuffer buffer, Access... access) {
        if (!buffer.isDirect() || buffer.isReadOnly() || !buffer.hasRemaining()) {
            throw new IllegalArgumentException("a region needs a direct, writable buffer with bytes remaining");
        }
        return register(DirectMemory.of(buffer), access);
    }

    private MemoryRegion register(DirectMemory memory, Access... access) {
        int rights = Access.rightsOf(access);
        return adopt(() -> new MemoryRegion(
                this, memory, device.control(this, () -> device.engine.regions().register(id, rights, memory))));
    }

    /** A reliable-connection QP, in state {@link QueuePairState#RESET}. */
    public QueuePair createQueuePair(QueuePairOptions options) {
        return adopt(() -> new QueuePair(this, options));
    }

    @Override
    public void close() {
        closeWithChildren(() -> {});
    }
}
