package org.jroce.linux.net;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.units.Time;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.LinuxException;
import org.jspecify.annotations.Nullable;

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
    private static final int IFF_RUNNING = 0x40;
    private static final long CARRIER_TIMEOUT_NS = 10 * Time.SECOND_NS;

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
        makeVeth(vethEnd(INTERFACE, mtuBytes), other, vethEnd(INTERFACE, mtuBytes));
        run(() -> bringUp(INTERFACE, ownAddress));
        other.run(() -> bringUp(INTERFACE, otherAddress));
    }

    /** Joins this host's {@link #INTERFACE} to a port of a switch, which gets no address. */
    public void plugInto(PrivateHost ofSwitch, String port, MacAddress mac, Gid address, int mtuBytes) {
        makeVeth(
                vethEnd(INTERFACE, mtuBytes).with(Netlink.IFLA_ADDRESS, mac.toBytes()),
                ofSwitch,
                vethEnd(port, mtuBytes));
        run(() -> {
            bringUp("lo", null);
            bringUp(INTERFACE, address);
        });
        ofSwitch.run(() -> bringUp(port, null));
    }

    /** Tells this host a neighbour's MAC address for good. */
    public void addNeighbour(Gid address, MacAddress mac) {
        run(() -> Neighbours.addPermanent(HostInterface.link(INTERFACE).u32(Netlink.LINK_INDEX), address, mac));
    }

    /** The kernel takes up to a second to notice a carrier, and drops what is sent until then. */
    public void awaitCarrier() {
        long deadlineNs = System.nanoTime() + CARRIER_TIMEOUT_NS;
        while ((call(() -> HostInterface.link(INTERFACE)).u32(Netlink.LINK_FLAGS) & IFF_RUNNING) == 0) {
            if (System.nanoTime() > deadlineNs) {
                throw new LinuxException("a veth pair got no carrier");
            }
            LockSupport.parkNanos(5 * Time.MILLISECOND_NS);
        }
    }

    private void makeVeth(NetlinkMessage ownEnd, PrivateHost other, NetlinkMessage otherEnd) {
        NetlinkMessage peer =
                new NetlinkMessage(0).with(VETH_INFO_PEER, otherEnd.with(IFLA_NET_NS_FD, other.namespace.fd()));
        NetlinkMessage veth = ownEnd.with(
                Netlink.IFLA_LINKINFO,
                new NetlinkMessage(0).with(Netlink.IFLA_INFO_KIND, "veth").with(Netlink.IFLA_INFO_DATA, peer));
        call(() -> Netlink.request(Netlink.RTM_NEWLINK, Netlink.CREATE, veth, "make a veth pair"));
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

    private static NetlinkMessage vethEnd(String name, int mtuBytes) {
        return new NetlinkMessage(Netlink.LINK_LENGTH)
                .with(Netlink.IFLA_IFNAME, name)
                .with(Netlink.IFLA_MTU, mtuBytes);
    }

    private static void bringUp(String name, @Nullable Gid address) {
        int index = HostInterface.link(name).u32(Netlink.LINK_INDEX);
        if (address != null) {
            NetlinkMessage addAddress = new NetlinkMessage(Netlink.ADDRESS_LENGTH)
                    .u8(0, Descriptor.familyOf(address))
                    .u8(Netlink.ADDRESS_PREFIX, PREFIX_BITS)
                    .u32(Netlink.ADDRESS_INDEX, index)
                    .with(Netlink.IFA_LOCAL, address.toInetAddress().getAddress());
            Netlink.request(Netlink.RTM_NEWADDR, Netlink.CREATE, addAddress, "add an address");
        }
        NetlinkMessage up = new NetlinkMessage(Netlink.LINK_LENGTH)
                .u32(Netlink.LINK_INDEX, index)
                .u32(Netlink.LINK_FLAGS, Netlink.IFF_UP)
                .u32(Netlink.LINK_CHANGE, Netlink.IFF_UP);
        Netlink.request(Netlink.RTM_NEWLINK, Netlink.ONE, up, "bring " + name + " up");
    }
}
