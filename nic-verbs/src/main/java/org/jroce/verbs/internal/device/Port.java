package org.jroce.verbs.internal.device;

import java.util.List;
import java.util.random.RandomGenerator;
import org.jroce.core.address.Gid;
import org.jroce.core.link.Link;
import org.jroce.core.wire.Route;
import org.jroce.transport.engine.QpnRange;

/** Where a device meets the network. */
public interface Port {
    String name();

    /** Its addresses. The first is the default. */
    List<Gid> gids();

    int linkMtuBytes();

    /** 0 if unknown. */
    double speedBps();

    Attachment attach(int pathMtuBytes, RandomGenerator random);

    /** May block while a neighbour is resolved. */
    Route route(Gid local, Gid remote);

    /** An open link, the QP numbers that reach it, and anything about it that a user should know. */
    record Attachment(Link link, QpnRange qpns, List<String> warnings) {}
}
