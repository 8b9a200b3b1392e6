package org.jroce.linux.process;

import org.agrona.concurrent.UnsafeBuffer;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.LinuxException;

/**
 * Zeroed memory that another process can map. Its size is sealed, so that process cannot truncate it, which would crash
 * ours.
 */
public final class SharedMemory implements AutoCloseable {
    private static final int MFD_CLOEXEC_AND_SEALING = 3;
    private static final int F_ADD_SEALS = 1033;
    private static final int SEAL_SEALS_AND_SIZE = 7;

    private final LibC libc = LibC.get();
    private final Descriptor file;
    private final UnsafeBuffer bytes;

    public SharedMemory(int lengthBytes) {
        String action = "make shared memory";
        file = new Descriptor(libc.memfd_create("jroce", MFD_CLOEXEC_AND_SEALING), action);
        try {
            Errno.check(libc.ftruncate(file.fd(), lengthBytes), action);
            Errno.check(libc.fcntl(file.fd(), F_ADD_SEALS, SEAL_SEALS_AND_SIZE), action);
            long address = libc.mmap(0, lengthBytes, LibC.PROT_READ_WRITE, LibC.MAP_SHARED, file.fd(), 0, 0);
            bytes = new UnsafeBuffer(Errno.check(address, action), lengthBytes);
        } catch (LinuxException e) {
            file.close();
            throw e;
        }
    }

    /** The descriptor to pass to the other process. Closing it leaves the memory mapped. */
    public Descriptor file() {
        return file;
    }

    /** Like every view made from it, this must not be used after {@link #close}. */
    public UnsafeBuffer bytes() {
        return bytes;
    }

    @Override
    public void close() {
        file.close();
        libc.munmap(bytes.addressOffset(), bytes.capacity());
    }
}
