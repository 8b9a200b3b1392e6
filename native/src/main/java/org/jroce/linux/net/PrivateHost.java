package org.jroce.linux.net;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.jroce.core.address.Gid;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.LinuxException;

/**
 * A thread in a network namespace of its own, which it makes itself. Sockets opened on it belong to that namespace
 * wherever they are used later, and nothing done on it can reach the machine's real network.
 */
public final class PrivateHost implements AutoCloseable {
    public static final String INTERFACE = "wire0";

    private static final int CLONE_NEWNET = 0x4000_0000;

    private static final int IFLA_NET_NS_FD = 28;

    private static final int VETH_INFO_PEER = 1;
    private static final int PREFIX_BITS = 24;

    private final ExecutorService thread = Executors.newSingleThreadExecutor();
    private final Descriptor namespace;

    /** @throws LinuxException without CAP_SYS_ADMIN, which an ordinary user has inside a user namespace */
    public PrivateHost() {
        try {
            namespace = call(() -> {
                Errno.check(LibC.get().unshare(CLONE_NEWNET), "make a network namespace");
                return new Descriptor(LibC.get().open("/proc/thread-self/ns/net", LibC.CLOEXEC), "open the namespace");
            });
        } catch (RuntimeException e) {
            thread.shutdown();
            throw e;
        }
    }

    /** Joins two hosts with a veth pair, which is {@link #INTERFACE} on both. */
    public void cableTo(PrivateHost other, Gid ownAddress, Gid otherAddress, int mtuBytes) {
        NetlinkMessage otherEnd = vethEnd(mtuBytes).with(IFLA_NET_NS_FD, other.namespace.fd());
        NetlinkMessage veth = vethEnd(mtuBytes)
                .with(
                        Netlink.IFLA_LINKINFO,
                        new NetlinkMessage(0)
                                .with(Netlink.IFLA_INFO_KIND, "veth")
                                .with(Netlink.IFLA_INFO_DATA, new NetlinkMessage(0).with(VETH_INFO_PEER, otherEnd)));
        call(() -> Netlink.request(Netlink.RTM_NEWLINK, Netlink.CREATE, veth, "make a veth pair"));
        call(() -> bringUp(ownAddress));
        other.call(() -> bringUp(otherAddress));
    }

    /** Runs a task on this host and waits for it. */
    public <T> T call(Supplier<T> task) {
        try {
            return CompletableFuture.supplyAsync(task, thread).join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    public void run(Runnable task) {
        call(() -> {
            task.run();
            return this;
        });
    }

    @Override
    public void close() {
        namespace.close();
        thread.shutdown();
    }

    private static NetlinkMessage vethEnd(int mtuBytes) {
        return new NetlinkMessage(Netlink.LINK_LENGTH)
                .with(Netlink.IFLA_IFNAME, INTERFACE)
                .with(Netlink.IFLA_MTU, mtuBytes);
    }

    private static List<NetlinkMessage> bringUp(Gid address) {
        int index = HostInterface.link(INTERFACE).u32(Netlink.LINK_INDEX);
        NetlinkMessage addAddress = new NetlinkMessage(Netlink.ADDRESS_LENGTH)
                .u8(0, Descriptor.familyOf(address))
                .u8(Netlink.ADDRESS_PREFIX, PREFIX_BITS)
                .u32(Netlink.ADDRESS_INDEX, index)
                .with(Netlink.IFA_LOCAL, address.toInetAddress().getAddress());
        Netlink.request(Netlink.RTM_NEWADDR, Netlink.CREATE, addAddress, "add an address");
        NetlinkMessage up = new NetlinkMessage(Netlink.LINK_LENGTH)
                .u32(Netlink.LINK_INDEX, index)
                .u32(Netlink.LINK_FLAGS, Netlink.IFF_UP)
                .u32(Netlink.LINK_CHANGE, Netlink.IFF_UP);
        return Netlink.request(Netlink.RTM_NEWLINK, Netlink.ONE, up, "bring the veth up");
    }
}
