package org.jroce.verbs.internal.device;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Route;
import org.jroce.linux.net.HostInterface;
import org.jroce.linux.net.NextHop;
import org.jroce.linux.net.RdmaDevice;
import org.jroce.linux.packet.Claim;
import org.jroce.linux.packet.PacketLink;
import org.jroce.linux.packet.QpnBlock;
import org.jroce.transport.engine.QpnRange;
import org.jspecify.annotations.Nullable;

/** A network interface of this host. */
public final class LinuxPort implements Port {
    /** Long enough that thousands of QPs to one peer need one look-up between them. */
    private static final long ROUTE_LIFETIME_NS = Time.SECOND_NS;

    private final HostInterface hostInterface;
    private volatile @Nullable Found last;

    private record Found(Route route, long timeNs) {}

    public LinuxPort(String interfaceName) {
        this.hostInterface = HostInterface.usable(interfaceName);
    }

    @Override
    public String name() {
        return hostInterface.name();
    }

    public HostInterface hostInterface() {
        return hostInterface;
    }

    @Override
    public List<Gid> gids() {
        return hostInterface.addresses();
    }

    @Override
    public MacAddress mac() {
        return hostInterface.mac();
    }

    @Override
    public int linkMtuBytes() {
        return hostInterface.mtuBytes();
    }

    @Override
    public double speedBps() {
        return hostInterface.speedBps();
    }

    @Override
    public Attachment attach(int pathMtuBytes, boolean offload, RandomGenerator random) {
        PacketLink link = new PacketLink(hostInterface, pathMtuBytes, offload, random);
        List<String> warnings = new ArrayList<>();
        if (link.sharesPortWithStranger()) {
            warnings.add("another program holds UDP port 4791; if it is Soft-RoCE, it sees our packets too");
        }
        for (RdmaDevice rival : RdmaDevice.behind(name(), RdmaDevice.SYSFS)) {
            warnings.add("the RDMA device " + rival.name() + " may take the RoCE frames of " + name()
                    + " for itself; 'jroce doctor' says what to do");
        }
        return new Attachment(
                link,
                new QpnRange(link.qpns().firstQpn(), QpnBlock.SIZE),
                () -> Stream.concat(
                                warnings.stream(),
                                link.offloadFailure().map(why -> "offload is off, since " + why).stream())
                        .toList());
    }

    @Override
    public Optional<AutoCloseable> claimService(long serviceId) {
        return Claim.tryTake(serviceName(serviceId)).map(AutoCloseable.class::cast);
    }

    @Override
    public boolean isServiceClaimed(long serviceId) {
        return Claim.isTaken(serviceName(serviceId));
    }

    @Override
    public boolean isQpnClaimed(int qpn) {
        return QpnBlock.isClaimed(qpn);
    }

    private String serviceName(long serviceId) {
        return "cm-service/" + hostInterface.index() + "/" + Long.toHexString(serviceId);
    }

    @Override
    public Route route(Gid local, Gid remote) {
        // No lock is held, so that a neighbour that does not answer keeps nobody else waiting.
        Found found = last;
        if (found == null
                || !found.route.localGid().equals(local)
                || !found.route.remoteGid().equals(remote)
                || System.nanoTime() - found.timeNs > ROUTE_LIFETIME_NS) {
            MacAddress nextHop = NextHop.resolve(hostInterface, local, remote);
            found = new Found(Route.roceV2(hostInterface.mac(), nextHop, local, remote), System.nanoTime());
            last = found;
        }
        return found.route;
    }
}
