package org.jroce.cli;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jroce.core.address.Gid;
import org.jroce.linux.net.HostInterface;
import org.jroce.linux.net.Ingress;
import org.jroce.linux.net.NextHop;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.LinuxException;
import org.jspecify.annotations.Nullable;

/** Chooses the interface of a traffic command. */
final class Interfaces {
    private static final String LOOPBACK = "lo";

    private Interfaces() {}

    /** Checks the value of {@code -d}. Commands copied from perftest guides name an RDMA device there. */
    static String named(String name) {
        return requireUsable(
                name,
                "",
                ". -d takes a network interface, not an RDMA device such as mlx5_0."
                        + " Leave it out, and jroce takes the one that leads to the peer");
    }

    /** @param source this end's address, if the user chose one */
    static String toServer(InetAddress server, @Nullable InetAddress source, boolean overCm) {
        String name = source == null ? routeTo(server) : owning(source);
        // RDMA CM names the server by a GID of its device, and lo has none but its own addresses.
        Flags.require(
                !overCm || !name.equals(LOOPBACK) || has(LOOPBACK, server),
                server.getHostAddress() + " is this host. For RDMA CM within one host, give the server -d lo and call"
                        + " 127.0.0.1. For two ports that are cabled together, give both ends -d");
        return requireEthernet(name, "the route to " + server.getHostAddress() + " leads through");
    }

    /** A client on this host uses lo, although the kernel reports the interface that owns the client's address. */
    static String ofClient(int port, InetSocketAddress client) {
        boolean isLocal = client.getAddress().isLoopbackAddress()
                || ownerOf(client.getAddress()).isPresent();
        String name =
                isLocal ? LOOPBACK : Ingress.interfaceOf(port, client).orElseGet(() -> routeTo(client.getAddress()));
        return requireEthernet(name, "the client " + client.getAddress().getHostAddress() + " came in by");
    }

    static String owning(InetAddress address) {
        return ownerOf(address)
                .orElseThrow(() ->
                        new IllegalArgumentException(address.getHostAddress() + " is not an address of this host"));
    }

    /** For a server of RDMA CM, whose device must be open before a client can ask. */
    static String onlyCandidate() {
        return onlyCandidate(
                "a server of RDMA CM must choose its interface before a client comes. Give -d one of these: ");
    }

    /** @param advice stands before the list of interfaces, if there are several */
    static String onlyCandidate(String advice) {
        List<HostInterface> usable = HostInterface.candidates().stream()
                .flatMap(Interfaces::ifUsable)
                .toList();
        // Prefer configured addresses: every bridge port and container veth has an automatic link-local one.
        List<HostInterface> configured = usable.stream()
                .filter(each -> each.addresses().stream()
                        .anyMatch(gid -> !gid.toInetAddress().isLinkLocalAddress()))
                .toList();
        List<HostInterface> candidates = configured.isEmpty() ? usable : configured;
        Flags.require(
                candidates.size() <= 1,
                advice
                        + candidates.stream()
                                .map(each ->
                                        each.name() + " (" + each.addresses().get(0) + ")")
                                .collect(Collectors.joining(", ")));
        return candidates.isEmpty() ? LOOPBACK : candidates.get(0).name();
    }

    /** Fails early without CAP_NET_RAW, for a server that opens its device only after a client has connected. */
    static void requirePrivilege() {
        try {
            Descriptor.socket(LibC.AF_PACKET, LibC.SOCK_RAW, 0, "open a packet socket")
                    .close();
        } catch (LinuxException e) {
            throw e.errno() == Errno.EPERM
                    ? new LinuxException("sending raw frames needs the capability CAP_NET_RAW", e.errno())
                    : e;
        }
    }

    /** Every interface has a route to a link-local address, so only the address's scope says which is meant. */
    private static String routeTo(InetAddress host) {
        try {
            NetworkInterface scope = host instanceof Inet6Address ipv6 && ipv6.isLinkLocalAddress()
                    ? NetworkInterface.getByIndex(ipv6.getScopeId())
                    : null;
            return scope == null ? NextHop.interfaceTo(Gid.of(host)) : scope.getName();
        } catch (SocketException e) {
            throw new LinuxException("cannot look up the scope of " + host.getHostAddress() + ": " + e.getMessage());
        }
    }

    private static String requireEthernet(String name, String howChosen) {
        return requireUsable(name, howChosen + " " + name + ", but ", ". Name the one for RoCE with -d");
    }

    private static String requireUsable(String name, String context, String advice) {
        try {
            return HostInterface.usable(name).name();
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(context + e.getMessage() + advice, e);
        }
    }

    private static Optional<String> ownerOf(InetAddress address) {
        return Stream.concat(HostInterface.candidates().stream(), Stream.of(LOOPBACK))
                .filter(name -> has(name, address))
                .findFirst();
    }

    private static boolean has(String name, InetAddress address) {
        return ifUsable(name).anyMatch(each -> each.addresses().contains(Gid.of(address)));
    }

    private static Stream<HostInterface> ifUsable(String name) {
        try {
            return Stream.of(HostInterface.usable(name));
        } catch (LinuxException | IllegalArgumentException e) {
            return Stream.empty(); // The interface has no carrier or no address, or was just removed.
        }
    }
}
