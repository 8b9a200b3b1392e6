package org.jroce.verbs.internal.device;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.link.Link;
import org.jroce.core.wire.Packet;
import org.jroce.core.wire.Route;
import org.jroce.transport.engine.QpnRange;
import org.jroce.verbs.internal.core.EventType;

/** The network port of a device: a Linux interface, or a port in memory. */
public interface Port {
    String name();

    /** Its addresses as they are now. The first is the default. */
    List<Gid> gids();

    MacAddress mac();

    int linkMtuBytes();

    /** 0 if unknown. */
    double speedBps();

    Attachment attach(LinkSettings settings, RandomGenerator random);

    /** What carries the frames, in words for a user. It comes after {@link #attach}. */
    default String dataPath() {
        return "memory";
    }

    /** The address to send to this peer from. Empty if it has none of that family. */
    default Optional<Gid> sourceFor(Gid remote) {
        return remote.bestSourceAmong(gids());
    }

    /**
     * May block while a neighbour is resolved. The route has a tag only if the interface is a VLAN's.
     *
     * @param vlanId that of the tag that the caller will add, or 0
     */
    Route route(Gid local, Gid remote, int vlanId);

    /** The same for a next hop whose MAC address is known. It does not block. */
    default Route routeThrough(MacAddress nextHop, Gid local, Gid remote, int vlanId) {
        return Route.roceV2(mac(), nextHop, local, remote);
    }

    /** It does not block. */
    default int hopLimitFor(Gid local, Gid remote) {
        return Route.DEFAULT_HOP_LIMIT;
    }

    /** The way to answer a packet. */
    default Route routeBack(Packet packet) {
        return packet.routeBack();
    }

    /** Has a route back follow the host's tables from now on. It does not block. */
    default Route follow(Route back) {
        return back;
    }

    /** From now on it answers ARP on this VLAN. */
    default void joinVlan(int vlanId) {}

    /**
     * Follows the host's changes until the result is closed. It comes after {@link #attach}.
     *
     * @param engine runs tasks on the engine's thread. The listener is called on that thread
     */
    default AutoCloseable watch(Executor engine, Consumer<EventType> listener) {
        return () -> {};
    }

    /** Has the port take a multicast group's frames until the result is closed. */
    default AutoCloseable joinGroup(Gid group) {
        return () -> {};
    }

    /** Takes a service for this device, among all on the interface. Empty if another has it. */
    default Optional<AutoCloseable> claimService(long serviceId) {
        return Optional.of(() -> {});
    }

    default boolean isServiceClaimed(long serviceId) {
        return false;
    }

    /** Has the port take the packets for this QP number until the result is closed. Call it on the engine's thread. */
    default AutoCloseable claimQpn(int qpn) {
        return () -> {};
    }

    default boolean isQpnClaimed(int qpn) {
        return false;
    }

    /** An open link, the QP numbers that reach it, and anything about it that a user should know. */
    record Attachment(Link link, QpnRange qpns, Supplier<List<String>> warnings) {
        public int firstQpn() {
            return qpns.first();
        }
    }
}
