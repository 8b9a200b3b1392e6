package org.jroce.net;

import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.agrona.CloseHelper;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.wire.PathMtu;
import org.jroce.linux.net.HostIdentity;
import org.jroce.linux.net.PrivateHost;
import org.jroce.linux.sys.Sysctl;
import org.jroce.linux.unix.SocketFolder;
import org.jroce.run.VerbsService;

/** One host: its namespaces, its cable to the switch, and its NIC. */
final class NetHost implements AutoCloseable {
    /** 198.18.0.1, from the range that is set aside for tests. */
    private static final int FIRST_ADDRESS = 0xC612_0001;

    private static final long FIRST_MAC = 0x0200_0000_0001L;
    private static final int ETHERNET_MTU_BYTES = 1500;

    /**
     * All namespaces share one ARP table, usually of 1,024 entries, and a large network would fill it for the real
     * machine too. Permanent entries do not count.
     */
    private static final int MOST_HOSTS_WITH_ARP = 16;

    final String name;
    final VerbsService service;
    final List<String> warnings;

    private final int number;
    private final PrivateHost machine = new PrivateHost();

    NetHost(int number, NetSettings settings, PrivateHost ofSwitch, SocketFolder network, Consumer<String> log) {
        this.number = number;
        this.name = nameOf(number);
        try {
            machine.run(() -> {
                // With these two an idle network sends nothing, and its IPv6 addresses work at once.
                Sysctl.trySet("net/ipv6/conf/default/router_solicitations", 0);
                Sysctl.trySet("net/ipv6/conf/default/accept_dad", 0);
            });
            int mtuBytes = Math.max(ETHERNET_MTU_BYTES, PathMtu.linkMtuWithExtension(settings.pathMtuBytes()));
            machine.plugInto(ofSwitch, name, macOf(number), addressOf(number), mtuBytes);
            if (settings.hosts() > MOST_HOSTS_WITH_ARP) {
                IntStream.range(0, settings.hosts())
                        .filter(other -> other != number)
                        .forEach(other -> machine.addNeighbour(addressOf(other), macOf(other)));
            }
            // The service's threads start on the host's thread, and so are in its network namespace.
            service = machine.call(() -> VerbsService.forHost(
                    name,
                    PrivateHost.INTERFACE,
                    settings.ofNics().get(number),
                    () -> network.newService(name),
                    warning -> log.accept(name + ": " + warning)));
            warnings = machine.call(() -> HostIdentity.assume(name, hostsLines(settings.hosts()), service.folder()));
        } catch (RuntimeException e) {
            machine.close();
            throw e;
        }
    }

    static String nameOf(int number) {
        return "h" + number;
    }

    private static Gid addressOf(int number) {
        return Gid.ofIpv4(FIRST_ADDRESS + number);
    }

    static MacAddress macOf(int number) {
        return new MacAddress(FIRST_MAC + number);
    }

    private static String hostsLines(int hosts) {
        return IntStream.range(0, hosts)
                .mapToObj(number -> addressOf(number) + " " + nameOf(number) + "\n")
                .collect(Collectors.joining());
    }

    void awaitCarrier() {
        machine.awaitCarrier();
    }

    NetStatus.HostStatus status() {
        return new NetStatus.HostStatus(
                name,
                addressOf(number).toString(),
                macOf(number).toString(),
                service.isPortUp() ? "up" : "down",
                service.programs(),
                service.device().counters());
    }

    @Override
    public void close() {
        CloseHelper.closeAll(service, machine);
    }
}
