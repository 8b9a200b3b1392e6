package org.jroce.linux.sys;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.ref.Reference;
import java.util.List;
import org.jroce.core.address.Gid;

/** An open file descriptor, with the socket calls that set-up code needs. */
public final class Descriptor implements AutoCloseable {
    private static final int SO_BINDTODEVICE = 25;

    private final LibC libc = LibC.get();
    private int fd;

    /** Takes a call's result, and throws if the call failed. */
    public Descriptor(int result, String action) {
        this.fd = (int) Errno.check(result, action);
    }

    public static Descriptor socket(int domain, int type, int protocol, String action) {
        return new Descriptor(LibC.get().socket(domain, type | LibC.CLOEXEC, protocol), action);
    }

    /** The two ends of a Unix socket that has no name. */
    public static List<Descriptor> socketPair(int type) {
        Struct fds = Struct.ofInts(0, 0);
        return pair(
                LibC.get().socketpair(LibC.AF_UNIX, type | LibC.CLOEXEC, 0, fds.address()), fds, "make a socket pair");
    }

    /** The reading end, and then the writing end. */
    public static List<Descriptor> pipe() {
        Struct fds = Struct.ofInts(0, 0);
        return pair(LibC.get().pipe2(fds.address(), LibC.CLOEXEC), fds, "make a pipe");
    }

    private static List<Descriptor> pair(int result, Struct fds, String action) {
        Errno.check(result, action);
        return List.of(new Descriptor(fds.getInt(0), action), new Descriptor(fds.getInt(Integer.BYTES), action));
    }

    public static int familyOf(Gid address) {
        return address.isIpv4() ? LibC.AF_INET : LibC.AF_INET6;
    }

    public int fd() {
        return fd;
    }

    /** Returns false, with {@link Errno#last} set, if the kernel refuses. So do the other {@code try} methods. */
    public boolean trySet(int level, int name, Struct value) {
        return succeeded(libc.setsockopt(fd, level, name, value.address(), value.capacity()), value);
    }

    public void set(int level, int name, Struct value, String action) {
        Errno.check(trySet(level, name, value) ? 0 : -1, action);
    }

    public boolean tryGet(int level, int name, Struct value) {
        Struct length = Struct.ofInts(value.capacity());
        return succeeded(libc.getsockopt(fd, level, name, value.address(), length.address()), List.of(value, length));
    }

    public boolean tryBind(Struct address) {
        return succeeded(libc.bind(fd, address.address(), address.capacity()), address);
    }

    public boolean tryConnect(Struct address) {
        return succeeded(libc.connect(fd, address.address(), address.capacity()), address);
    }

    /** Returns the length received, or -1. */
    public int tryReceive(Struct into) {
        long length = libc.recv(fd, into.address(), into.capacity(), 0);
        return succeeded(length, into) ? (int) length : -1;
    }

    public boolean tryBindToDevice(String interfaceName) {
        return trySet(LibC.SOL_SOCKET, SO_BINDTODEVICE, Struct.ofBytes((interfaceName + "\0").getBytes(UTF_8)));
    }

    public boolean trySend(Struct message, int length, Struct to) {
        long result = libc.sendto(fd, message.address(), length, 0, to.address(), to.capacity(), 0);
        return succeeded(result, List.of(message, to));
    }

    public boolean tryIoctl(long request, Struct argument) {
        return succeeded(libc.ioctl(fd, request, argument.address()), argument);
    }

    /** Returns the length received. */
    public int receive(Struct into, String action) {
        long length;
        do {
            length = libc.recv(fd, into.address(), into.capacity(), 0);
        } while (length < 0 && Errno.last() == Errno.EINTR);
        Reference.reachabilityFence(into);
        return (int) Errno.check(length, action);
    }

    @Override
    public void close() {
        if (fd >= 0) {
            libc.close(fd);
            fd = -1;
        }
    }

    private static boolean succeeded(long result, Object memoryInUse) {
        Reference.reachabilityFence(memoryInUse);
        return result >= 0;
    }
}
