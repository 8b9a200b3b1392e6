package org.jroce.linux.sys;

import jnr.ffi.LibraryLoader;
import jnr.ffi.Platform;

/**
 * The system calls that jroce makes. Pointers are passed as {@code long} addresses of {@link Struct}s, which costs no
 * allocation. Layouts and constants are those of 64-bit Linux on x86 and Arm.
 *
 * <p>No method has exactly six parameters: jnr-ffi's fast stubs for x86-64 pass garbage as the sixth. An unused seventh
 * makes it take its general path.
 */
public interface LibC {
    int AF_UNIX = 1;
    int AF_INET = 2;
    int AF_INET6 = 10;
    int AF_NETLINK = 16;
    int AF_PACKET = 17;
    int SOCK_STREAM = 1;
    int SOCK_DGRAM = 2;
    int SOCK_RAW = 3;
    int CLOEXEC = 0x80000;
    int SOL_SOCKET = 1;

    int MSG_DONTWAIT = 0x40;
    int MSG_NOSIGNAL = 0x4000;
    int O_NONBLOCK = 0x800;
    int PROT_READ_WRITE = 3;
    int MAP_SHARED = 1;

    int socket(int domain, int type, int protocol);

    int socketpair(int domain, int type, int protocol, long fds);

    int shutdown(int fd, int how);

    long sendmsg(int fd, long message, int flags);

    int pipe2(long fds, int flags);

    int fcntl(int fd, int command, long argument);

    int ftruncate(int fd, long length);

    int memfd_create(String name, int flags);

    int bind(int fd, long address, int length);

    int connect(int fd, long address, int length);

    int getsockname(int fd, long address, long length);

    int getpeername(int fd, long address, long length);

    int getuid();

    int getrlimit(int resource, long limits);

    int isatty(int fd);

    int sched_setaffinity(int threadId, long maskBytes, long mask);

    /** For a call that the C library has no function for. */
    long syscall(long number, long first, long second, long third);

    int setsockopt(int fd, int level, int name, long value, int length);

    int getsockopt(int fd, int level, int name, long value, long length);

    long sendto(int fd, long buffer, long length, int flags, long address, int addressLength, int unused);

    long send(int fd, long buffer, long length, int flags);

    int sendmmsg(int fd, long messages, int count, int flags);

    long recv(int fd, long buffer, long length, int flags);

    long read(int fd, long buffer, long length);

    long write(int fd, long buffer, long length);

    int ppoll(long fds, long count, long timeout, long signalMask);

    int eventfd(int initial, int flags);

    int ioctl(int fd, long request, long argument);

    long mmap(long address, long length, int protection, int flags, int fd, long offset, int unused);

    int munmap(long address, long length);

    int open(String path, int flags);

    int close(int fd);

    int dup2(int fd, int newFd);

    int unshare(int flags);

    int mount(String source, String target, String type, long flags, long data);

    int umount2(String target, int flags);

    int sethostname(String name, long length);

    String strerror(int errno);

    /** System calls have other numbers on x86 than on Arm. */
    static boolean isX86() {
        return Platform.getNativePlatform().getCPU() == Platform.CPU.X86_64;
    }

    /** The library, loaded on first use. */
    static LibC get() {
        if (Platform.getNativePlatform().getOS() != Platform.OS.LINUX
                || !Platform.getNativePlatform().is64Bit()) {
            throw new LinuxException(
                    "a real interface needs 64-bit Linux, and this is " + System.getProperty("os.name"));
        }
        return Loaded.INSTANCE;
    }

    /** Holds the library. */
    final class Loaded {
        private static final LibC INSTANCE = LibraryLoader.create(LibC.class)
                .load(Platform.getNativePlatform().getStandardCLibraryName());

        private Loaded() {}
    }
}
