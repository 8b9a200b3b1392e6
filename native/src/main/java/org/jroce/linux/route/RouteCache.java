package org.jroce.linux.route;

import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.agrona.CloseHelper;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.units.Time;
import org.jroce.core.wire.FirstHop;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Vlan;
import org.jroce.linux.net.HostInterface;
import org.jroce.linux.net.Neighbours;
import org.jroce.linux.net.NextHop;
import org.jroce.linux.packet.VlanNeighbours;
import org.jroce.linux.sys.LinuxException;
import org.jspecify.annotations.Nullable;

/**
 * The way to each peer of one interface. A route that it gives out stays current for as long as anything holds it,
 * provided that somebody calls {@link #refresh} after each change, as an {@link InterfaceWatcher} does. Thread-safe.
 */
public final class RouteCache implements AutoCloseable {
    public static final long POLL_NS = 10 * Time.MILLISECOND_NS;

    /** The kernel repeats an ARP request for this long. */
    private static final long ARP_TIMEOUT_NS = 3 * Time.SECOND_NS;

    /** After this long without an answer on the VLAN, one that came untagged will do. */
    private static final long TAGGED_ARP_TIMEOUT_NS = 300 * Time.MILLISECOND_NS;

    /** Long enough that thousands of QPs to one peer need few look-ups between them. */
    private static final long REUSE_NS = 100 * Time.MILLISECOND_NS;

    private final Map<Destination.Key, WeakReference<Destination>> destinations = new ConcurrentHashMap<>();
    private final Map<Integer, VlanNeighbours> vlans = new ConcurrentHashMap<>();
    private volatile HostInterface via;
    private volatile Runnable askForRefresh = () -> {};

    public RouteCache(HostInterface via) {
        this.via = via;
    }

    /** As of the last refresh. */
    public HostInterface hostInterface() {
        return via;
    }

    /** The address that the kernel would send from, or else the first of the peer's family and scope. */
    public Optional<Gid> sourceFor(Gid peer) {
        return NextHop.sourceFor(peer, via).or(() -> peer.bestSourceAmong(via.addresses()));
    }

    public int hopLimitFor(Gid local, Gid remote) {
        try {
            return NextHop.to(remote, via, local).hopLimit();
        } catch (LinuxException e) {
            return Route.DEFAULT_HOP_LIMIT; // A connection that a peer began keeps this where the kernel has no route.
        }
    }

    /** From now on it answers ARP on this VLAN, unless the kernel does. Id 0 names none. */
    public void joinVlan(int vlanId) {
        if (via.vlanId() != 0 && vlanId != 0 && vlanId != via.vlanId()) {
            throw new IllegalArgumentException(
                    via.name() + " is on VLAN " + via.vlanId() + ". For VLAN " + vlanId + ", use its parent interface");
        }
        if (ownVlan(vlanId) != 0) {
            vlans.computeIfAbsent(vlanId, id -> new VlanNeighbours(this::hostInterface, id, () -> askForRefresh.run()));
        }
    }

    private int ownVlan(int vlanId) {
        return vlanId == via.vlanId() || via.isLoopback() ? 0 : vlanId;
    }

    /** Waits for ARP if need be. */
    public Route route(Gid local, Gid remote, int vlanId) {
        long startNs = System.nanoTime();
        Route route;
        while ((route = findRoute(local, remote, vlanId, System.nanoTime() - startNs)) == null) {
            LockSupport.parkNanos(POLL_NS);
        }
        return route;
    }

    /**
     * Does not wait. Null means that the neighbour has been asked, and that the caller should come again.
     *
     * @throws LinuxException if there is no route, or the caller has waited long enough
     */
    public @Nullable Route findRoute(Gid local, Gid remote, int vlanId, long waitedNs) {
        joinVlan(vlanId);
        if (remote.isMulticast()) {
            return Route.toGroup(via.mac(), local, remote).onVlan(ownTag());
        }
        Destination.Key key = new Destination.Key(local, remote, ownVlan(vlanId));
        Destination known = lookUp(key);
        if (known != null && known.confirmedNs != Time.NEVER && System.nanoTime() - known.confirmedNs < REUSE_NS) {
            return routeOf(known);
        }
        NextHop next = NextHop.to(remote, via, local);
        Neighbours neighbours = new Neighbours(via);
        MacAddress mac = macOf(next, key, neighbours, waitedNs >= TAGGED_ARP_TIMEOUT_NS);
        if (mac != null) {
            Destination destination = add(key, new FirstHop(via.mac(), mac, next.hopLimit()));
            update(destination, next, mac, neighbours);
            return routeOf(destination);
        }
        if (waitedNs >= ARP_TIMEOUT_NS) {
            throw noAnswer(next.address(), key);
        }
        if (neighbours.needsProbe(next.address())) {
            Neighbours.probe(via, next.address());
        }
        vlanOf(key).ifPresent(vlan -> vlan.probe(local, next.address()));
        return null;
    }

    /** A route that follows none of the kernel's tables. */
    public Route routeThrough(MacAddress nextHop, Gid local, Gid remote, int vlanId) {
        joinVlan(vlanId);
        return Route.roceV2(via.mac(), nextHop, local, remote).onVlan(ownTag());
    }

    /** Whether a neighbour has answered with the tag of a VLAN that the kernel does not know. */
    public boolean hasAnsweredOn(int vlanId, Gid neighbour) {
        VlanNeighbours vlan = vlans.get(vlanId);
        return vlan != null && vlan.macOf(neighbour).isPresent();
    }

    private LinuxException noAnswer(Gid neighbour, Destination.Key key) {
        String who = neighbour.equals(key.remote())
                ? neighbour.toString()
                : "the gateway " + neighbour + " to " + key.remote();
        return new LinuxException(who + " does not answer " + (neighbour.isIpv4() ? "ARP" : "neighbour discovery")
                + " on " + via.name() + (key.vlanId() == 0 ? "" : ", with or without the tag of VLAN " + key.vlanId())
                + ". Check that this is the interface that leads to it");
    }

    /**
     * Makes the reverse route of a received packet follow the kernel's tables from now on. This makes no netlink
     * request, so the engine may call it.
     */
    public Route follow(Route back) {
        Destination.Key key = new Destination.Key(back.localGid(), back.remoteGid(), ownVlan(back.vlanId()));
        if (key.vlanId() != 0 && vlanOf(key).isEmpty()) {
            return back;
        }
        Destination destination = add(key, back.firstHop().get());
        if (destination.confirmedNs == Time.NEVER) {
            destination.update(
                    back.localMac(), back.nextHopMac(), destination.get().hopLimit());
            destination.confirmedNs = Time.NEVER;
            askForRefresh.run();
        }
        return back.through(destination);
    }

    void onRefreshWanted(Runnable action) {
        askForRefresh = action;
    }

    /** Reads the interface and every route that is in use again. */
    void refresh() {
        via = via.reread();
        vlans.values().forEach(VlanNeighbours::followInterface);
        Neighbours neighbours = new Neighbours(via);
        for (Destination destination : live()) {
            try {
                NextHop next = NextHop.to(destination.key.remote(), via, destination.key.local());
                MacAddress mac = macOf(next, destination.key, neighbours, destination.key.vlanId() == 0);
                update(destination, next, mac, neighbours);
            } catch (LinuxException e) {
                destination.confirmedNs = Time.NEVER; // Its QPs keep the last way that was known.
            }
        }
    }

    /** Our frames bypass the kernel's stack, so without these probes it would never find that a neighbour has moved. */
    void probeNeighboursInUse() {
        for (Destination destination : live()) {
            Gid neighbour = destination.toProbe;
            if (neighbour != null && destination.isUsed) {
                destination.isUsed = false;
                vlanOf(destination.key)
                        .ifPresentOrElse(
                                vlan -> vlan.probe(destination.key.local(), neighbour),
                                () -> Neighbours.probe(via, neighbour));
            }
        }
    }

    private void update(Destination destination, NextHop next, @Nullable MacAddress mac, Neighbours neighbours) {
        Gid neighbour = next.address();
        boolean isFixed = next.ownPort() != null || neighbours.isPermanent(neighbour);
        destination.update(via.mac(), mac, next.hopLimit());
        destination.toProbe =
                !isFixed && (destination.key.vlanId() != 0 || neighbours.needsProbe(neighbour)) ? neighbour : null;
    }

    private @Nullable MacAddress macOf(
            NextHop next, Destination.Key key, Neighbours neighbours, boolean untaggedWillDo) {
        HostInterface ownPort = next.ownPort();
        if (ownPort != null) {
            return ownPort.mac();
        }
        Optional<MacAddress> untagged = neighbours.macOf(next.address());
        if (key.vlanId() == 0 || neighbours.isPermanent(next.address())) {
            return untagged.orElse(null);
        }
        return vlanOf(key)
                .flatMap(vlan -> vlan.macOf(next.address()))
                .or(() -> untagged.filter(mac -> untaggedWillDo))
                .orElse(null);
    }

    private Optional<VlanNeighbours> vlanOf(Destination.Key key) {
        return Optional.ofNullable(vlans.get(key.vlanId()));
    }

    private Route routeOf(Destination destination) {
        return Route.roceV2(destination, destination.key.local(), destination.key.remote())
                .onVlan(ownTag());
    }

    private @Nullable Vlan ownTag() {
        return via.vlanId() == 0 ? null : new Vlan(via.vlanId(), 0);
    }

    private @Nullable Destination lookUp(Destination.Key key) {
        WeakReference<Destination> reference = destinations.get(key);
        return reference == null ? null : reference.get();
    }

    private synchronized Destination add(Destination.Key key, FirstHop hop) {
        Destination destination = lookUp(key);
        if (destination == null) {
            destination = new Destination(key, hop);
            destinations.put(key, new WeakReference<>(destination));
        }
        return destination;
    }

    private List<Destination> live() {
        destinations.values().removeIf(reference -> reference.get() == null);
        return destinations.values().stream()
                .map(WeakReference::get)
                .filter(Objects::nonNull)
                .toList();
    }

    /** Leaves its VLANs. */
    @Override
    public void close() {
        CloseHelper.closeAll(vlans.values());
        vlans.clear();
    }
}
