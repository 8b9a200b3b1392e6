package org.jroce.perf.hostpair;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.agrona.CloseHelper;
import org.jroce.core.address.Gid;
import org.jroce.core.link.Link;
import org.jroce.linux.net.PrivateHost;
import org.jroce.linux.packet.PacketLink;
import org.jroce.linux.sys.LinuxException;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.internal.Devices;
import org.jroce.verbs.internal.device.LinuxPort;
import org.jroce.verbs.internal.device.MemoryPort;
import org.jroce.verbs.internal.device.Port;
import org.jroce.verbs.internal.device.Wiring;

/** Two connected hosts inside this process: private network namespaces on a veth pair, or a link in memory. */
public final class HostPair implements AutoCloseable {
    private static final int LINK_MTU_BYTES = 9000;

    private final List<PrivateHost> hosts;
    private final List<Port> ports;
    private final String description;

    private HostPair(List<PrivateHost> hosts, List<Port> ports, String description) {
        this.hosts = hosts;
        this.ports = ports;
        this.description = description;
    }

    /** @throws LinuxException if this process may not make namespaces or veth pairs */
    public static HostPair veth() {
        return veth(PacketLink.RECEIVE_ROOM_BYTES);
    }

    private static HostPair veth(int receiveRoomBytes) {
        List<PrivateHost> hosts = new ArrayList<>();
        try {
            hosts.add(new PrivateHost());
            hosts.add(new PrivateHost());
            hosts.get(0).cableTo(hosts.get(1), Gid.ofIpv4(0xC612_0001), Gid.ofIpv4(0xC612_0002), LINK_MTU_BYTES);
            List<Port> ports = hosts.stream()
                    .<Port>map(host -> host.call(() -> new LinuxPort(PrivateHost.INTERFACE, receiveRoomBytes)))
                    .toList();
            return new HostPair(hosts, ports, "AF_PACKET on a veth pair between two private network namespaces");
        } catch (RuntimeException e) {
            CloseHelper.closeAll(hosts);
            throw e;
        }
    }

    public static HostPair vethOrMemory() {
        return vethOrMemory(PacketLink.RECEIVE_ROOM_BYTES);
    }

    /** @param receiveRoomBytes how much payload may wait to be received. Less is quicker to set up */
    public static HostPair vethOrMemory(int receiveRoomBytes) {
        try {
            return veth(receiveRoomBytes);
        } catch (LinuxException e) {
            return memory(String.valueOf(e.getMessage()));
        }
    }

    /** @param reason why a veth pair is not used, worded to follow "because" */
    public static HostPair memory(String reason) {
        return new HostPair(List.of(), MemoryPort.pair(), "the in-memory link, because " + reason);
    }

    public String description() {
        return description;
    }

    public Device open(int side, DeviceOptions options, UnaryOperator<Link> linkWrapper) {
        return on(
                side, () -> Devices.open(ports.get(side), options, Wiring.real().wrapping(linkWrapper)));
    }

    /** Runs a task on one side's host. Connect a QP this way, because connecting looks up that host's routes. */
    public <T> T on(int side, Supplier<T> task) {
        return hosts.isEmpty() ? task.get() : hosts.get(side).call(task);
    }

    @Override
    public void close() {
        CloseHelper.closeAll(hosts);
    }
}
