package org.jroce.run;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.link.LoopbackLink;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.PathMtu;
import org.jroce.core.wire.Route;
import org.jroce.linux.packet.QpnBlock;
import org.jroce.linux.packet.Sleeper;
import org.jroce.linux.packet.UnpluggedLink;
import org.jroce.linux.sys.LinuxException;
import org.jroce.transport.engine.QpnRange;
import org.jroce.verbs.internal.core.EventType;
import org.jroce.verbs.internal.device.LinkSettings;
import org.jroce.verbs.internal.device.LinuxPort;
import org.jroce.verbs.internal.device.Port;
import org.jspecify.annotations.Nullable;

/**
 * The port of {@code jroce run}. It uses a network interface if one was given. Frames between the NIC's own QPs are
 * looped back inside the process.
 */
final class ServicePort implements Port {
    private static final List<Gid> LOCALHOST = List.of(Gid.ofIpv4(0x7F00_0001), new Gid(0, 1));
    private static final int LOOPBACK_INDEX = 1;
    private static final MacAddress MADE_UP_MAC = new MacAddress(0x0200_0000_0001L);

    private final String namePrefix;
    private final @Nullable LinuxPort wire;
    private @Nullable Sleeper sleeper;
    private volatile Consumer<EventType> serviceListener = event -> {};

    ServicePort(@Nullable String interfaceName) {
        this("", interfaceName);
    }

    /** @param host tells the ports of a network apart, since their interfaces all have one name; otherwise empty */
    ServicePort(String host, @Nullable String interfaceName) {
        this.namePrefix = host.isEmpty() ? "" : host + ":";
        this.wire = interfaceName == null ? null : new LinuxPort(interfaceName);
    }

    /** May be called only after {@link #attach}. */
    Sleeper sleeper() {
        return requireNonNull(sleeper);
    }

    boolean hasInterface() {
        return wire != null;
    }

    /** The interface that has the port's addresses, which for a NIC in memory are the loopback's. */
    String interfaceName() {
        return wire == null ? "lo" : wire.name();
    }

    int interfaceIndex() {
        return wire == null ? LOOPBACK_INDEX : wire.hostInterface().index();
    }

    @Override
    public String name() {
        return wire == null ? "memory" : namePrefix + wire.name();
    }

    @Override
    public List<Gid> gids() {
        return wire == null ? LOCALHOST : wire.gids();
    }

    @Override
    public MacAddress mac() {
        return wire == null ? MADE_UP_MAC : wire.mac();
    }

    @Override
    public int linkMtuBytes() {
        return wire == null ? PathMtu.linkMtuWithExtension(PathMtu.MAX_BYTES) : wire.linkMtuBytes();
    }

    @Override
    public double speedBps() {
        return wire == null ? 0 : wire.speedBps();
    }

    @Override
    public Attachment attach(LinkSettings settings, RandomGenerator random) {
        if (wire == null) {
            UnpluggedLink unplugged = new UnpluggedLink();
            sleeper = unplugged.sleeper();
            return new Attachment(new LoopbackLink(unplugged), new QpnRange(QpnBlock.SIZE, QpnBlock.SIZE), List::of);
        }
        Attachment real = wire.attach(settings, random);
        sleeper = wire.sleeper();
        // On lo the kernel loops every frame back. We must not keep a frame from it, because another NIC on lo
        // has the same address and may be the receiver.
        return wire.hostInterface().isLoopback()
                ? real
                : new Attachment(new LoopbackLink(real.link()), real.qpns(), real.warnings());
    }

    @Override
    public String dataPath() {
        return wire == null ? Port.super.dataPath() : wire.dataPath();
    }

    boolean isUp() {
        return wire == null || wire.hostInterface().isUp();
    }

    /** The listener is called on the engine's thread. */
    void onEvent(Consumer<EventType> listener) {
        serviceListener = listener;
    }

    @Override
    public AutoCloseable watch(Executor engine, Consumer<EventType> listener) {
        return wire == null
                ? Port.super.watch(engine, listener)
                : wire.watch(engine, listener.andThen(event -> serviceListener.accept(event)));
    }

    @Override
    public Optional<Gid> sourceFor(Gid remote) {
        if (gids().contains(remote)) {
            return Optional.of(remote);
        }
        return wire == null ? Port.super.sourceFor(remote) : wire.sourceFor(remote);
    }

    @Override
    public Route route(Gid local, Gid remote, int vlanId) {
        return gids().contains(remote)
                ? loopback(local, remote)
                : wireTo(remote).route(local, remote, vlanId);
    }

    /** Returns null while the neighbour has not answered ARP yet. */
    @Nullable
    Route findRoute(Gid local, Gid remote, long waitedNs) {
        if (wire == null && remote.isMulticast()) {
            return Route.toGroup(mac(), local, remote);
        }
        return gids().contains(remote)
                ? loopback(local, remote)
                : wireTo(remote).findRoute(local, remote, waitedNs);
    }

    private Route loopback(Gid local, Gid remote) {
        return Route.roceV2(mac(), mac(), local, remote);
    }

    private LinuxPort wireTo(Gid remote) {
        if (wire == null) {
            throw new LinuxException("this NIC is in memory, and reaches only 127.0.0.1 and ::1. To reach " + remote
                    + ", give 'jroce run' an interface with -d");
        }
        return wire;
    }

    @Override
    public Route routeBack(Packet packet) {
        return wire == null ? packet.routeBack() : wire.routeBack(packet);
    }

    @Override
    public Route follow(Route back) {
        return wire == null ? back : wire.follow(back);
    }

    @Override
    public Optional<AutoCloseable> claimService(long serviceId) {
        return wire == null ? Port.super.claimService(serviceId) : wire.claimService(serviceId);
    }

    @Override
    public AutoCloseable joinGroup(Gid group) {
        return wire == null ? Port.super.joinGroup(group) : wire.joinGroup(group);
    }

    @Override
    public boolean isServiceClaimed(long serviceId) {
        return wire != null && wire.isServiceClaimed(serviceId);
    }

    @Override
    public boolean isQpnClaimed(int qpn) {
        return wire != null && wire.isQpnClaimed(qpn);
    }
}
