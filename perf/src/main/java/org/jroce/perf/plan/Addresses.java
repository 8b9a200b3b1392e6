package org.jroce.perf.plan;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Objects;
import org.jroce.verbs.Device;
import org.jspecify.annotations.Nullable;

/** Reads the addresses that a user gives, and chooses among a device's own. */
public final class Addresses {
    private Addresses() {}

    /** @throws IllegalArgumentException if it names no host */
    public static InetAddress resolve(String host) {
        return allOf(host).get(0);
    }

    /** The same, but an IPv6 address if the host has one. */
    public static InetAddress resolveIpv6(String host) {
        List<InetAddress> all = allOf(host);
        return all.stream().filter(Inet6Address.class::isInstance).findFirst().orElse(all.get(0));
    }

    private static List<InetAddress> allOf(String host) {
        try {
            if (!host.isBlank()) {
                return List.of(InetAddress.getAllByName(host));
            }
        } catch (UnknownHostException e) {
            // The exception says no more than the message below.
        }
        throw new IllegalArgumentException("cannot resolve the host name '" + host + "'");
    }

    /** @throws IllegalArgumentException if the device has no address of the kind asked for */
    public static void requireUsable(Device device, PathSettings path) {
        requireOwn(device, path.address());
        if (path.ipv6() && device.addresses().stream().noneMatch(Inet6Address.class::isInstance)) {
            throw new IllegalArgumentException("--ipv6: " + device.name() + " has no IPv6 address");
        }
    }

    /** @param address null if the user chose none */
    public static void requireOwn(Device device, @Nullable InetAddress address) {
        if (address != null && !device.addresses().contains(address)) {
            throw new IllegalArgumentException(address.getHostAddress() + " is not an address of " + device.name());
        }
    }

    public static InetAddress toReach(InetAddress host, Device device, PathSettings path) {
        return Objects.requireNonNullElseGet(path.address(), () -> device.addressFor(host));
    }

    /** Chooses the QPs' address. The handshake's own address is preferred, since it is known to reach the peer. */
    public static InetAddress forQps(InetAddress ofHandshake, Device device, PathSettings path) {
        if (path.address() != null) {
            return path.address();
        }
        if (path.ipv6() && !(ofHandshake instanceof Inet6Address)) {
            return device.addressFor(resolve("2001:db8::"));
        }
        return device.addresses().contains(ofHandshake) ? ofHandshake : device.addressFor(ofHandshake);
    }
}
