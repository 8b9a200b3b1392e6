package org.jroce.verbs.internal.device;

import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.link.Link;
import org.jroce.core.wire.Route;
import org.jroce.transport.engine.QpnRange;

/** Where a device meets the network. */
public interface Port {
    String name();

    /** Its addresses. The first is the default. */
    List<Gid> gids();

    MacAddress mac();

    int linkMtuBytes();

    /** 0 if unknown. */
    double speedBps();

    Attachment attach(int pathMtuBytes, boolean offload, RandomGenerator random);

    /** May block while a neighbour is resolved. */
    Route route(Gid local, Gid remote);

    /** Takes a service for this device, among all on the interface. Empty if another has it. */
    default Optional<AutoCloseable> claimService(long serviceId) {
        return Optional.of(() -> {});
    }

    default boolean isServiceClaimed(long serviceId) {
        return false;
    }

    default boolean isQpnClaimed(int qpn) {
        return false;
    }

    /** An open link, the QP numbers that reach it, and anything about it that a user should know. */
    record Attachment(Link link, QpnRange qpns, Supplier<List<String>> warnings) {}
}
