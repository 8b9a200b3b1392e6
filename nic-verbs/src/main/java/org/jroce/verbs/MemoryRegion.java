package org.jroce.verbs;

import java.nio.ByteBuffer;
import java.util.Objects;
import org.jroce.transport.memory.DirectMemory;
import org.jroce.transport.memory.Region;
import org.jroce.verbs.internal.core.Mr;

/**
 * Registered memory. The device reads and writes it at any time from a post to its completion, and whenever a peer that
 * has the key asks. Once {@link #close} returns it never does again, and work that still needs the region fails. Views
 * stay valid even then. As thread-safe as its device.
 */
public final class MemoryRegion extends Resource {

    final Device device;
    private final DirectMemory memory;
    private final Region region;

    MemoryRegion(Device device, DirectMemory memory, Mr mr) {
        super(device.driver, mr);
        this.device = device;
        this.memory = memory;
        this.region = mr.region();
    }

    /** The address by which a peer names the first byte. It is not a pointer in this process. */
    public long address() {
        return region.address();
    }

    public long length() {
        return memory.lengthBytes();
    }

    /** The R_Key, which a peer needs to reach the region. */
    public int remoteKey() {
        return region.key();
    }

    /** A view of the whole region, which must be a registered buffer or at most 1 GiB. */
    public ByteBuffer buffer() {
        return buffer(0, (int) Math.min(length(), Integer.MAX_VALUE));
    }

    /** A view of a range. In allocated memory it must not cross a multiple of 1 GiB. */
    public ByteBuffer buffer(long offset, int length) {
        Objects.checkFromIndexSize(offset, length, length());
        return memory.view(offset, length);
    }

    int localKey() {
        return region.key();
    }

    @Override
    public String toString() {
        return String.format("MemoryRegion of %d bytes at 0x%x", length(), address());
    }
}
