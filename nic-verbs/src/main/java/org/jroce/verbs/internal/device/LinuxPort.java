package org.jroce.verbs.internal.device;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.wire.FirstHop;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Route;
import org.jroce.linux.net.HostInterface;
import org.jroce.linux.net.IpMulticast;
import org.jroce.linux.net.RdmaDevice;
import org.jroce.linux.packet.Claim;
import org.jroce.linux.packet.PacketLink;
import org.jroce.linux.packet.QpnBlock;
import org.jroce.linux.packet.Sleeper;
import org.jroce.linux.route.InterfaceWatcher;
import org.jroce.linux.route.RouteCache;
import org.jroce.linux.xdp.XdpLink;
import org.jroce.transport.engine.QpnRange;
import org.jroce.verbs.internal.core.EventType;
import org.jspecify.annotations.Nullable;

/** A network interface of this host. */
public final class LinuxPort implements Port {
    private final int receiveRoomBytes;
    private final RouteCache routes;

    // The interfaces as last reported to the engine. A change is found by comparing with these.
    private HostInterface reported;
    private List<HostInterface> reportedOtherPorts = List.of();

    private @Nullable PacketLink attached;
    private @Nullable XdpLink xdp;

    /** Kept, because asking the driver waits for the kernel's lock on all interfaces. */
    private volatile double speedBps;

    public LinuxPort(String interfaceName) {
        this(interfaceName, PacketLink.RECEIVE_ROOM_BYTES);
    }

    /** @param receiveRoomBytes how much payload may wait to be received */
    public LinuxPort(String interfaceName, int receiveRoomBytes) {
        this.receiveRoomBytes = receiveRoomBytes;
        this.reported = HostInterface.usable(interfaceName);
        this.routes = new RouteCache(reported);
        this.speedBps = reported.speedBps();
    }

    @Override
    public String name() {
        return hostInterface().name();
    }

    public HostInterface hostInterface() {
        return routes.hostInterface();
    }

    @Override
    public List<Gid> gids() {
        return hostInterface().addresses();
    }

    @Override
    public MacAddress mac() {
        return hostInterface().mac();
    }

    @Override
    public int linkMtuBytes() {
        return hostInterface().mtuBytes();
    }

    @Override
    public double speedBps() {
        return speedBps;
    }

    @Override
    public Attachment attach(LinkSettings settings, RandomGenerator random) {
        PacketLink link =
                new PacketLink(hostInterface(), receiveRoomBytes, settings.pathMtuBytes(), settings.offload(), random);
        attached = link;
        List<String> warnings = new ArrayList<>();
        List<Integer> queues = settings.xdp() ? xdpQueues(settings.xdpQueue(), warnings) : List.of();
        XdpLink xdpLink = queues.isEmpty() ? null : new XdpLink(link, hostInterface(), receiveRoomBytes, queues);
        xdp = xdpLink;
        if (link.sharesPortWithStranger()) {
            warnings.add("another program holds UDP port 4791; if it is Soft-RoCE, it sees our packets too");
        }
        for (RdmaDevice rival : RdmaDevice.behind(name(), RdmaDevice.SYSFS)) {
            warnings.add("the RDMA device " + rival.name() + " may take the RoCE frames of " + name()
                    + " for itself; 'jroce doctor' says what to do");
        }
        return new Attachment(
                xdpLink == null ? link : xdpLink,
                new QpnRange(link.qpns().firstQpn(), QpnBlock.SIZE),
                () -> Stream.of(
                                warnings.stream(),
                                link.offloadFailure().map(why -> "offload is off, since " + why).stream(),
                                link.otherPortInUse().map(this::describeDetour).stream())
                        .flatMap(each -> each)
                        .toList());
    }

    private List<Integer> xdpQueues(@Nullable Integer only, List<String> warnings) {
        int present = hostInterface().receiveQueues();
        int usable = Math.min(present, XdpLink.MAX_QUEUES);
        if (only != null && only >= usable) {
            warnings.add("AF_XDP can use " + usable + " of the queues of " + name()
                    + ", so further engines use AF_PACKET"
                    + (present < XdpLink.MAX_QUEUES ? "; 'ethtool -L' sets how many queues there are" : ""));
            return List.of();
        }
        if (present > usable) {
            warnings.add(name() + " has " + present + " receive queues, and AF_XDP takes the first " + usable
                    + " at most; for all frames to go its way: ethtool -L " + name() + " combined " + usable);
        }
        return only == null ? IntStream.range(0, usable).boxed().toList() : List.of(only);
    }

    @Override
    public String dataPath() {
        if (xdp != null) {
            return "AF_XDP (" + xdp.mode() + ")";
        }
        return requireNonNull(attached).usesGso() ? "AF_PACKET with offload" : "AF_PACKET";
    }

    /** It comes after {@link #attach}. */
    public Sleeper sleeper() {
        return requireNonNull(attached).sleeper();
    }

    private String describeDetour(HostInterface other) {
        return "frames for " + name() + " come in by " + other.name()
                + ", which is in the same subnet and has answered ARP in its place. They are taken, but" + " to use "
                + name() + " alone: sysctl -w net.ipv4.conf.all.arp_ignore=1 net.ipv4.conf.all.arp_announce=2";
    }

    @Override
    public AutoCloseable watch(Executor engine, Consumer<EventType> listener) {
        PacketLink link = requireNonNull(attached);
        return new InterfaceWatcher(routes, (now, wentDown) -> {
            List<HostInterface> otherPorts = now.portsInSameSubnet();
            if (wentDown || !now.equals(reported) || !otherPorts.equals(reportedOtherPorts)) {
                List<EventType> events = eventsBetween(reported, now, wentDown);
                speedBps = now.speedBps();
                engine.execute(() -> {
                    if (now.isUp()) {
                        link.listenOn(now, otherPorts);
                    } else {
                        link.onDown(now);
                    }
                    if (xdp != null) {
                        xdp.follow(now);
                    }
                    events.forEach(listener);
                });
                reported = now;
                reportedOtherPorts = otherPorts;
            }
        });
    }

    private static List<EventType> eventsBetween(HostInterface before, HostInterface now, boolean wentDown) {
        List<EventType> events = new ArrayList<>();
        if (before.isUp() && (wentDown || !now.isUp())) {
            events.add(EventType.PORT_ERR);
        }
        if (!Set.copyOf(before.addresses()).equals(Set.copyOf(now.addresses()))) {
            events.add(EventType.GID_CHANGE);
        }
        if (now.isUp() && (wentDown || !before.isUp())) {
            events.add(EventType.PORT_ACTIVE);
        }
        return events;
    }

    @Override
    public Optional<AutoCloseable> claimService(long serviceId) {
        return Claim.tryTake(serviceName(serviceId)).map(AutoCloseable.class::cast);
    }

    @Override
    public AutoCloseable joinGroup(Gid group) {
        return IpMulticast.join(hostInterface(), group);
    }

    @Override
    public boolean isServiceClaimed(long serviceId) {
        return Claim.isTaken(serviceName(serviceId));
    }

    @Override
    public AutoCloseable claimQpn(int qpn) {
        return requireNonNull(attached).claimQpn(qpn);
    }

    @Override
    public boolean isQpnClaimed(int qpn) {
        return QpnBlock.isClaimed(qpn);
    }

    private String serviceName(long serviceId) {
        return "cm-service/" + hostInterface().index() + "/" + Long.toHexString(serviceId);
    }

    @Override
    public Optional<Gid> sourceFor(Gid remote) {
        return routes.sourceFor(remote);
    }

    @Override
    public Route route(Gid local, Gid remote, int vlanId) {
        return routes.route(local, remote, vlanId);
    }

    @Override
    public Route routeThrough(MacAddress nextHop, Gid local, Gid remote, int vlanId) {
        return routes.routeThrough(nextHop, local, remote, vlanId);
    }

    /** The same without blocking: see {@link RouteCache#findRoute}. */
    public @Nullable Route findRoute(Gid local, Gid remote, long waitedNs) {
        return routes.findRoute(local, remote, 0, waitedNs);
    }

    /** The packet may have come in by another port, whose MAC address is not ours to send from. */
    @Override
    public Route routeBack(Packet packet) {
        Route back = packet.routeBack();
        return back.isLoopback() ? back : back.through(new FirstHop(mac(), back.nextHopMac(), back.hopLimit()));
    }

    @Override
    public Route follow(Route back) {
        return back.isLoopback() ? back : routes.follow(back);
    }

    @Override
    public int hopLimitFor(Gid local, Gid remote) {
        return routes.hopLimitFor(local, remote);
    }

    @Override
    public void joinVlan(int vlanId) {
        routes.joinVlan(vlanId);
    }
}
