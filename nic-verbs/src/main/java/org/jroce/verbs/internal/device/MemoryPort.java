package org.jroce.verbs.internal.device;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.link.Link;
import org.jroce.core.link.MemoryLink;
import org.jroce.core.wire.PathMtu;
import org.jroce.core.wire.Route;
import org.jroce.transport.engine.QpnRange;

/**
 * A port of a network in memory.
 *
 * @param neighbours the other hosts that it reaches now
 */
public record MemoryPort(String name, Link link, MacAddress mac, Gid gid, Supplier<Map<Gid, MacAddress>> neighbours)
        implements Port {
    private static final int MAX_PORTS = 254;
    private static final int QPNS = 1 << 16;
    private static final long FIRST_MAC = 0x0200_0000_0001L;
    /** 198.18.0.1, from the range that is set aside for tests. */
    private static final int FIRST_ADDRESS = 0xC612_0001;

    /** One end of a cable. */
    public MemoryPort(String name, Link link, Route toPeer) {
        this(name, link, toPeer.localMac(), toPeer.localGid(), () -> Map.of(toPeer.remoteGid(), toPeer.nextHopMac()));
    }

    public static List<Port> pair() {
        List<MemoryPort> network = new CopyOnWriteArrayList<>();
        return List.of(addTo(network), addTo(network));
    }

    /**
     * Adds the port with the next address, or when none is left, with that of a closed port. The engines' threads read
     * the list, so it must be thread-safe.
     */
    public static MemoryPort addTo(List<MemoryPort> network) {
        int number = network.size() < MAX_PORTS ? network.size() : firstClosedIn(network);
        MemoryLink link = new MemoryLink(
                mac -> {
                    // Two ports share a plain cable, which also carries frames for other addresses, such as pause
                    // frames.
                    long to = network.size() == 2 ? 1 - number : mac - FIRST_MAC;
                    return to >= 0 && to < network.size() ? (MemoryLink) network.get((int) to).link : null;
                },
                to -> to < network.size() ? (MemoryLink) network.get(to).link : null);
        Gid gid = Gid.ofIpv4(FIRST_ADDRESS + number);
        MemoryPort added = new MemoryPort(
                "memory" + number,
                link,
                new MacAddress(FIRST_MAC + number),
                gid,
                () -> network.stream()
                        .filter(port -> !port.gid.equals(gid))
                        .collect(Collectors.toMap(MemoryPort::gid, MemoryPort::mac)));
        if (number < network.size()) {
            network.set(number, added);
        } else {
            network.add(added);
        }
        return added;
    }

    private static int firstClosedIn(List<MemoryPort> network) {
        return IntStream.range(0, network.size())
                .filter(number -> ((MemoryLink) network.get(number).link).isClosed())
                .findFirst()
                .orElseThrow(() ->
                        new IllegalStateException("a network in memory takes " + MAX_PORTS + " devices at a time"));
    }

    @Override
    public List<Gid> gids() {
        return List.of(gid);
    }

    @Override
    public int linkMtuBytes() {
        return PathMtu.linkMtuWithExtension(PathMtu.MAX_BYTES);
    }

    @Override
    public double speedBps() {
        return 0;
    }

    @Override
    public Attachment attach(LinkSettings settings, RandomGenerator random) {
        return new Attachment(link, new QpnRange(QPNS, QPNS), List::of);
    }

    @Override
    public Route route(Gid local, Gid remote, int vlanId) {
        if (remote.isMulticast()) {
            return Route.toGroup(mac, gid, remote);
        }
        MacAddress nextHop = neighbours.get().get(remote);
        if (nextHop == null) {
            throw new IllegalArgumentException(
                    name + " reaches only the other devices of its network, and none has the address " + remote);
        }
        return Route.roceV2(mac, nextHop, gid, remote);
    }
}
